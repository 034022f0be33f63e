#include <algorithm>
#include <cmath>
#include <map>

#include "base/digits.h"
#include "base/text.h"
#include "readers/benchmarks/storage/fio_json.h"

namespace railyard {
namespace {

constexpr std::string_view kJsonLandmark = "\"fio version\"";
constexpr std::string_view kSummary = "Run status group ";

// `85.1k` or `333MiB/s` at the start of the text, with `kilo` for a prefix that has no `i`.
std::optional<double> scaled(std::string_view text, double kilo) {
  const size_t end = std::min(text.find_first_not_of("0123456789."), text.size());
  const std::optional<double> number = log_number(text.substr(0, end));
  if (!number) return std::nullopt;
  const std::string unit = lower(text.substr(end, 2));
  const size_t power =
      unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
  if (power == std::string_view::npos || unit == "ms") return number;
  return *number * std::pow(unit.ends_with('i') ? 1024 : kilo, static_cast<double>(power + 1));
}

Seconds time_unit_of(std::string_view line) {
  if (mentions(line, "(nsec")) return kMicrosecond / 1000;
  return mentions(line, "(usec") ? kMicrosecond : kMillisecond;
}

int leading_integer(std::string_view text) {
  return parse_digits(text.substr(0, text.find_first_not_of("0123456789"))).value_or(0);
}

// The rates come from the summary of each group, and the rest from its jobs above.
class PlainReader {
 public:
  PlainReader(const TextStream& text, const std::string& host, IoBenchmark& benchmark)
      : text_(text), host_(host), benchmark_(benchmark), run_start_(benchmark.results.size()) {}

  Result<void> read(const LogTranscript& transcript) && {
    for (const auto& [line, number] : transcript.lines) {
      if (Result<void> taken = take(line, text_.at(number)); !taken) return taken;
    }
    if (jobs_.empty() && (!awaits_summary_ || !benchmark_.failures.empty())) return {};
    return log_cut_short(
        text_.at(transcript.lines.back().number),
        "the output is cut short before `Run status group` has summed up every job");
  }

 private:
  Result<void> take(std::string_view line, const Location& where) {
    const std::string_view label = trim(line.substr(0, line.find(':')));
    if (line.starts_with("fio-") && line.size() > 4 && is_digit(line[4])) {
      benchmark_.version = abbreviate(line);
    } else if (mentions(line, ": (g=")) {
      if (!awaits_summary_) run_start_ = benchmark_.results.size();
      awaits_summary_ = true;
      random_[label] = log_after(line, "rw=").starts_with("rand");
    } else if (mentions(line, ": (groupid=")) {
      begin_job(label, line, where);
    } else if ((label == "read" || label == "write") && mentions(lower(line), "iops=")) {
      add_job(label == "write", line);
    } else if (line.starts_with("lat (") && mentions(line, "avg=") && last_ && !last_->latency) {
      if (auto mean = scaled(log_after(line, "avg="), 1000))
        last_->latency = *mean * time_unit_of(line);
    } else if (mentions(line, kSummary)) {
      group_ = leading_integer(log_after(line, kSummary));
    } else if (label == "READ" || label == "WRITE") {
      return add_summary(label == "WRITE", line, where);
    } else if (line.starts_with("Disk stats")) {
      for (; run_start_ < benchmark_.results.size(); ++run_start_) {
        benchmark_.results[run_start_].on_block_device = true;
      }
    }
    return {};
  }

  void begin_job(std::string_view name, std::string_view line, const Location& where) {
    name_ = name;
    group_ = leading_integer(log_after(line, "groupid="));
    awaits_summary_ = true;
    if (leading_integer(log_after(line, "err=")) == 0) return;
    benchmark_.failures.push_back(
        {"the job ended with `" + abbreviate(line, 200) + '`', host_, where});
  }

  void add_job(bool writes, std::string_view line) {
    last_ = &jobs_[{group_, writes}];
    if (last_->name.empty()) {
      last_->name = abbreviate(name_);
      last_->random = random_[name_];
    }
    last_->iops =
        last_->iops.value_or(0) + scaled(log_after(lower(line), "iops="), 1000).value_or(0);
  }

  // Before fio 3 the rate was `aggrb`, and KB meant KiB.
  Result<void> add_summary(bool writes, std::string_view line, const Location& where) {
    const bool old = mentions(line, "aggrb=");
    if (!old && !mentions(line, "bw=")) return {};
    const std::string_view given = log_after(line, old ? "aggrb=" : "bw=");
    const size_t unit = given.find("B/s");
    if (unit == std::string_view::npos || !mentions(line, old ? "minb=" : "msec")) {
      return log_cut_short(where, "this summary is cut short");
    }
    const std::optional<double> rate =
        scaled(replace_all(std::string(given.substr(0, unit)), ",", ""), old ? 1024 : 1000);
    if (!rate) return log_damaged(where, "this summary has no figure for its bandwidth");
    IoResult result = std::move(jobs_[{group_, writes}]);
    jobs_.erase({group_, writes});
    last_ = nullptr;
    awaits_summary_ = false;
    result.writes = writes;
    result.rate = *rate * kByte / kSecond;
    result.duration = kMillisecond * leading_integer(old ? log_after(line, "maxt=")
                                                         : log_after(log_after(line, "run="), "-"));
    result.host = host_;
    result.location = where;
    benchmark_.results.push_back(std::move(result));
    return {};
  }

  const TextStream& text_;
  const std::string& host_;
  IoBenchmark& benchmark_;
  size_t run_start_;
  std::map<std::string_view, bool> random_;
  std::map<std::pair<int, bool>, IoResult> jobs_;  // that are not yet summed up
  IoResult* last_ = nullptr;
  std::string_view name_;
  int group_ = 0;
  bool awaits_summary_ = false;
};

// Older reports do not hold their options. Both figures are rounded, so it is nearly a power of 2.
Bytes request_of(const IoResult& result) {
  if (result.iops.value_or(0) < 1 || result.rate <= BytesPerSecond()) return {};
  const double bytes = result.rate * kSecond / kByte / result.iops.value_or(1);
  const double power = std::exp2(std::round(std::log2(bytes)));
  return (std::abs(bytes / power - 1) < 0.1 ? power : std::round(bytes)) * kByte;
}

}  // namespace

bool is_fio_output(std::string_view head) {
  return mentions(head, kJsonLandmark) || mentions(head, kSummary) ||
         mentions(head, ": (groupid=") || mentions(head, ": (g=0): rw=");
}

Result<IoBenchmark> read_fio(TextStream& text) {
  const auto transcripts = read_log_transcripts(text, {kJsonLandmark, kSummary});
  if (!transcripts) return fail(transcripts.error());
  IoBenchmark benchmark;
  const bool json =
      !transcripts->empty() && mentions(transcripts->front().owner->text, kJsonLandmark);
  int last_line = 0;
  for (const LogTranscript& transcript : *transcripts) {
    last_line = std::max(last_line, transcript.lines.back().number);
    // A job that fails before it starts has no other trace.
    for (const auto& [line, number] : transcript.lines) {
      if (!line.starts_with("fio: ") || !mentions(line, "err=")) continue;
      benchmark.failures.push_back(
          {"it says `" + abbreviate(line, 200) + '`', transcript.host, text.at(number)});
    }
    const Result<void> read = json ? read_fio_json(transcript, text, benchmark)
                                   : PlainReader(text, transcript.host, benchmark).read(transcript);
    if (!read) return fail(read.error());
  }
  if (benchmark.results.empty() && benchmark.failures.empty()) {
    return log_cut_short(text.at(last_line),
                         "the file ends with no result of a read or a write by fio");
  }
  for (IoResult& result : benchmark.results) result.request = request_of(result);
  return benchmark;
}

}  // namespace railyard
