#include "readers/sacct.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/text.h"
#include "readers/open_ending.h"
#include "readers/over_limit.h"
#include "readers/sacct_records.h"

namespace railyard {
namespace {

constexpr int64_t kMostJobGpus = 1 << 24;
constexpr Seconds kLongestJob = 200 * kYear;
constexpr size_t kMostJobs = 20'000'000;
constexpr int kMostClusters = 64;  // in which one job's id and start can recur
// Columns whose values still make sense when they are cut short.
constexpr auto kReadWhenCut = std::to_array<std::string_view>(
    {"alloctres", "allocgres", "elapsed", "elapsedraw", "state", "user", "account", "jobid"});
constexpr auto kSignsOfSacct =
    std::to_array<std::string_view>({"|COMPLETED", "|RUNNING", "|CANCELLED", "|FAILED", "|TIMEOUT",
                                     "|PENDING", "|billing=", "|cpu=", "gres/gpu"});

std::optional<int64_t> whole_number(std::string_view text) {
  int64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  const bool read = error == std::errc() && end == text.data() + text.size() && value >= 0;
  return read ? std::optional(value) : std::nullopt;
}

// Seconds, or [DD-[HH:]]MM:SS.
std::optional<Seconds> read_elapsed(std::string_view text) {
  const size_t dash = text.find('-');
  const bool has_days = dash != std::string_view::npos;
  const std::optional<int64_t> days = has_days ? whole_number(text.substr(0, dash)) : 0;
  if (!days) return std::nullopt;
  double seconds = 0;
  for (const std::string_view part : split(has_days ? text.substr(dash + 1) : text, ':')) {
    const size_t point = std::min(part.find('.'), part.size());
    const std::optional<int64_t> count = whole_number(part.substr(0, point));
    // Only a clock has fractions: a spreadsheet's 18.000 or 1.8E+04 is not 18 seconds, or one.
    if (!count || (part.size() == text.size() && part.size() - point > 2)) return std::nullopt;
    seconds = seconds * 60 + static_cast<double>(*count);
  }
  const Seconds time = static_cast<double>(*days) * kDay + seconds * kSecond;
  return time <= kLongestJob ? std::optional(time) : std::nullopt;
}

std::string state_of(std::string_view text) {
  std::string state(text.substr(0, text.find_first_of(" +")));
  for (char& c : state) {
    if (c >= 'a' && c <= 'z') c = static_cast<char>(c - 'a' + 'A');
  }
  return state;
}

class JobReader {
 public:
  JobReader(Source source, const SacctTable& table, SacctExports& exports)
      : source_(std::move(source)),
        exports_(exports),
        id_(table.column({"jobid", "jobidraw"})),
        cluster_(table.column({"cluster"})),
        name_(table.column({"jobname"})),
        user_(table.column({"user"})),
        account_(table.column({"account"})),
        state_(table.column({"state"})),
        submit_(table.column({"submit"})),
        start_(table.column({"start"})),
        end_(table.column({"end"})),
        elapsed_(table.column({"elapsedraw", "elapsed"})),
        tres_(table.column({"alloctres"})),
        gres_(table.column({"allocgres"})) {}

  Findings missing_columns() const {
    Findings findings;
    const auto need = [&](bool there, std::string_view column) {
      if (there) return;
      findings.push_back({.code = "missing-column",
                          .subject = std::string(column),
                          .message = fmt::format("the export has no `{}` column", column),
                          .remedy = "add it to sacct's `--format`",
                          .location = {source_}});
    };
    need(id_.has_value(), "JobID");
    need(elapsed_ || (start_ && end_), "ElapsedRaw");
    need(tres_ || gres_, "AllocTRES");
    return findings;
  }

  Result<void> read(const std::vector<std::string_view>& fields, int line) {
    fields_ = &fields;
    line_ = line;
    exports_.add_record();
    const std::string_view id = field(id_);
    if (id.empty() || !is_digit(id.front())) reject(id, "JobID", "a job's number");
    if (errors_.empty() && id.find('.') == std::string_view::npos) exports_.add(read_job());
    if (!errors_.empty()) return fail(std::move(errors_));
    if (exports_.log().jobs.size() > kMostJobs)
      return over_limit({source_, line}, kMostJobs, "jobs");
    return {};
  }

 private:
  using Column = std::optional<size_t>;

  std::string_view field(Column column) const { return column ? (*fields_)[*column] : ""; }

  void reject(std::string_view text, std::string_view column, std::string_view expected) {
    errors_.push_back(
        {.code = "bad-value",
         .subject = std::string(column),
         .message =
             fmt::format("`{}` is `{}`, which is not {}", column, abbreviate(text), expected),
         .remedy =
             "export with `--parsable2`, which cuts nothing, and check the order of the columns",
         .location = {source_, line_, 1}});
  }

  // SLURM_TIME_FORMAT=%s gives seconds since 1970. A small number is a spreadsheet's count of days,
  // which has lost the time of day.
  std::optional<Seconds> moment(Column column, std::string_view name) {
    const std::string_view text = field(column);
    if (text.empty() || text == "Unknown" || text == "None") return std::nullopt;
    if (const std::optional<int64_t> epoch = whole_number(text);
        epoch > 100'000'000 && epoch < 10'000'000'000)
      return static_cast<double>(*epoch) * kSecond;
    const Parsed<Seconds> parsed = parse_moment(text);
    if (parsed) return *parsed;
    reject(text, name, "a time such as 2027-03-01T14:06:12");
    errors_.back().remedy = parsed.error() + "; export with `SLURM_TIME_FORMAT=standard`";
    return std::nullopt;
  }

  Seconds elapsed(std::optional<Seconds> start) {
    if (!elapsed_) {
      const std::optional<Seconds> end = moment(end_, "End");
      return start && end ? std::max(*end - *start, Seconds()) : Seconds();
    }
    const std::optional<Seconds> time = read_elapsed(field(elapsed_));
    if (!time) reject(field(elapsed_), "Elapsed", "a length of time");
    return time.value_or(Seconds());
  }

  SacctJob read_job() {
    SacctJob job{.id = std::string(field(id_)),
                 .cluster = std::string(field(cluster_)),
                 .name = std::string(field(name_)),
                 .user = std::string(field(user_)),
                 .account = std::string(field(account_)),
                 .state = state_of(field(state_)),
                 .submit = moment(submit_, "Submit"),
                 .start = moment(start_, "Start")};
    job.elapsed = elapsed(job.start);
    std::optional<int> gpus = gpus_in_resources(field(tres_));
    if (gpus == 0) gpus = gpus_in_resources(field(gres_));
    if (!gpus) reject(field(tres_ ? tres_ : gres_), "AllocTRES", "a whole list of resources");
    job.gpus = gpus.value_or(0);
    return job;
  }

  Source source_;
  SacctExports& exports_;
  Column id_, cluster_, name_, user_, account_, state_, submit_, start_, end_, elapsed_, tres_,
      gres_;
  const std::vector<std::string_view>* fields_ = nullptr;
  int line_ = 0;
  Findings errors_;
};

Result<void> read_jobs(const Source& source, const SacctTable& table, const SacctLines& next_line,
                       SacctExports& exports) {
  JobReader reader(source, table, exports);
  if (Findings missing = reader.missing_columns(); !missing.empty())
    return fail(std::move(missing));
  return for_each_sacct_record(source, table, next_line, [&](const auto& fields, int line) {
    return reader.read(fields, line);
  });
}

// An export need not name its cluster.
bool is_same_run(const SacctJob& a, const SacctJob& b) {
  return a.id == b.id && a.start == b.start &&
         (a.cluster == b.cluster || a.cluster.empty() || b.cluster.empty());
}

}  // namespace

// `gres/gpu=8` is the total, and `gres/gpu:a100=8` repeats a part of it. Before Slurm 20.11,
// AllocGRES said `gpu:8` or `gpu:a100:8`.
std::optional<int> gpus_in_resources(std::string_view resources) {
  if (resources.ends_with('+')) return std::nullopt;  // cut to the column's width
  int64_t typed = 0;
  for (const std::string_view item : split(resources, ',')) {
    const bool total = item.starts_with("gres/gpu=");
    if (!total && !item.starts_with("gres/gpu:") && !item.starts_with("gpu:")) continue;
    const std::optional<int64_t> count = whole_number(item.substr(item.find_last_of("=:") + 1));
    if (!count || *count > kMostJobGpus) return std::nullopt;
    if (total) return static_cast<int>(*count);
    typed += *count;
  }
  return static_cast<int>(std::min(typed, kMostJobGpus));
}

Seconds SacctLog::gpu_time() const {
  Seconds total;
  for (const SacctJob& job : jobs) total += job.elapsed * job.gpus;
  return total;
}

// Of a job's rows in overlapping exports, the longest is the latest.
void SacctExports::add(SacctJob job) {
  const size_t hash = std::hash<std::string>()(job.id) ^
                      std::hash<double>()(job.start.value_or(Seconds()) / kSecond);
  auto [each, end] = index_.equal_range(hash);
  int tried = 0;
  for (; each != end; ++each, ++tried) {
    SacctJob& known = log_.jobs[each->second];
    if (!is_same_run(known, job)) continue;
    if (job.elapsed > known.elapsed || (job.elapsed == known.elapsed && job.state != "RUNNING"))
      known = std::move(job);
    return;
  }
  if (tried < kMostClusters) index_.emplace(hash, log_.jobs.size());
  log_.jobs.push_back(std::move(job));
}

Result<void> SacctExports::read(TextStream& text, const std::vector<std::string>& columns,
                                Findings& warnings) {
  const Source source = text.here().source;
  Result<SacctTable> table = find_sacct_table(source, text.peek(), columns);
  if (!table)
    table.error().front().remedy = "name its columns in order, with `--columns JobID,User,...`";
  Result<void> read = table.and_then([&](const SacctTable& found) {
    return read_jobs(
        source, found, [&](std::string_view& line) { return text.next_line(line); }, *this);
  });
  if (!text.status()) return text.status();
  if (read && text.line_is_unfinished() &&
      std::ranges::count(kReadWhenCut, table->columns.back()) > 0)
    warnings.push_back(open_ending(text.here(), table->columns.back()));
  return read;
}

Result<SacctLog> read_sacct(const Source& source, const std::vector<std::string>& columns) {
  std::string_view rest = source->text;
  const auto next_line = [&](std::string_view& line) {
    if (rest.empty()) return false;
    line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    return true;
  };
  SacctExports exports;
  return find_sacct_table(source, source->text, columns)
      .and_then(
          [&](const SacctTable& table) { return read_jobs(source, table, next_line, exports); })
      .map([&] { return std::move(exports).log(); });
}

bool is_sacct(std::string_view head) {
  if (find_sacct_header(head)) return true;
  const size_t bar = head.find('|');
  if (bar == std::string_view::npos) return false;
  const std::string_view line = head.substr(bar, head.find('\n', bar) - bar);
  return std::ranges::any_of(kSignsOfSacct, [&](std::string_view sign) {
    return line.find(sign) != std::string_view::npos;
  });
}

}  // namespace railyard
