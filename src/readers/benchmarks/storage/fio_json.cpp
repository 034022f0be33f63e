#include "readers/benchmarks/storage/fio_json.h"

#include <algorithm>
#include <map>
#include <set>
#include <system_error>
#include <tuple>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr size_t kDeepest = 32;

// Gathers one document. fio repeats keys, which `parse_json` refuses, so repeats get a suffix.
class DocumentScanner {
 public:
  bool is_open() const { return !keys_.empty(); }
  int line_of(int own) const { return numbers_[std::clamp<size_t>(own, 1, numbers_.size()) - 1]; }
  const std::string& text() const { return text_; }

  void add(const LogTranscript::Line& line) {
    numbers_.push_back(line.number);
    for (size_t at = 0; at < line.text.size(); ++at) {
      const char c = line.text[at];
      if (c == '"') {
        at = add_string(line.text, at);
        continue;
      }
      text_ += c;
      if (c == '{') keys_.emplace_back();
      if (c == '}') keys_.pop_back();
      if (keys_.size() > kDeepest) keys_.clear();  // no report, as parsing will say
      if (keys_.empty()) return;
    }
    text_ += '\n';
  }

 private:
  // Returns the place of its closing quote.
  size_t add_string(std::string_view line, size_t start) {
    size_t end = start + 1;
    while (end < line.size() && line[end] != '"') end += line[end] == '\\' ? 2 : 1;
    const std::string_view opened = line.substr(start, end - start);
    text_ += opened;
    if (end >= line.size()) return end;
    const size_t next = line.find_first_not_of(' ', end + 1);
    const bool is_key = next != std::string_view::npos && line[next] == ':';
    if (is_key && !keys_.back().insert(opened).second) text_ += fmt::format("#{}", ++repeats_);
    text_ += '"';
    return end;
  }

  std::string text_;
  std::vector<int> numbers_;
  std::vector<std::set<std::string_view>> keys_;  // of each map that is open
  int64_t repeats_ = 0;
};

double amount(const Value& map, std::string_view key) {
  const double number = value_under(map, key).number();
  return number > 0 && number < 1e19 ? number : 0;
}

std::string words(const Value& map, std::string_view key) {
  return value_under(map, key).is_text()
             ? abbreviate(value_under(map, key).text(), kLongestIoTarget)
             : "";
}

// As in fio's own summary, a group's rate is all its bytes over its longest job's time.
void add_job(const Value& figures, BytesPerSecond rate, IoResult& group) {
  const Seconds duration = std::max(amount(figures, "runtime"), 1.0) * kMillisecond;
  const Seconds longest = std::max(group.duration, duration);
  const double before = group.iops.value_or(0) * (group.duration / kSecond);
  const double requests = amount(figures, "iops") * (duration / kSecond);
  const Seconds latency = figures.find("lat_ns")
                              ? amount(value_under(figures, "lat_ns"), "mean") * 1e-9 * kSecond
                              : amount(value_under(figures, "lat"), "mean") * kMicrosecond;
  if (requests > 0 && latency > Seconds()) {
    group.latency =
        (group.latency.value_or(latency) * before + latency * requests) / (before + requests);
  }
  group.rate = (group.rate * group.duration + rate * duration) / longest;
  if (before + requests > 0) group.iops = (before + requests) / (longest / kSecond);
  group.duration = longest;
}

class ReportReader {
 public:
  ReportReader(const Value& report, const DocumentScanner& lines, const TextStream& text,
               IoBenchmark& benchmark)
      : report_(report), lines_(lines), text_(text), benchmark_(benchmark) {}

  Result<void> read(const std::string& host) && {
    benchmark_.version = words(report_, "fio version");
    for (const char* key : {"rw", "readwrite", "directory", "filename"}) {
      global_options_[key] = words(value_under(report_, "global options"), key);
    }
    on_block_device_ = !value_under(report_, "disk_util").items().empty();
    if (const double time = amount(report_, "timestamp"); time > 0) finished_ = time * kSecond;
    for (const char* list : {"jobs", "client_stats"}) {
      for (const Value& job : value_under(report_, list).items()) {
        if (words(job, "jobname") == "All clients") continue;
        const std::string client = words(job, "hostname");
        if (auto read = read_job(job, client.empty() ? host : client); !read) return read;
      }
    }
    return {};
  }

 private:
  std::string option(const Value& job, std::string_view key) const {
    const std::string own = words(value_under(job, "job options"), key);
    return own.empty() ? global_options_.at(key) : own;
  }

  Result<void> read_job(const Value& job, const std::string& host) {
    const Location where = text_.at(lines_.line_of(value_under(job, "jobname").location().line));
    const std::string name = abbreviate(words(job, "jobname"));
    if (const double error = std::min(amount(job, "error"), 1e6); error > 0) {
      benchmark_.failures.push_back(
          {fmt::format("the job `{}` ended with error {} ({})", name, error,
                       lower(std::generic_category().message(static_cast<int>(error)))),
           host, where});
    }
    if (!job.find("read") && !job.find("write") && !job.find("mixed")) {
      return log_damaged(where, "this job has neither `read` nor `write`");
    }
    for (const bool writes : {false, true}) {
      const Value& figures = value_under(job, writes ? "write" : "read");
      if (figures.is_null()) continue;
      const bool exact = figures.find("bw_bytes") != nullptr;
      const Value& given = value_under(figures, exact ? "bw_bytes" : "bw");
      if (!given.is_number() || given.number() < 0) {
        return log_damaged(where, fmt::format("the job `{}` has no figure for `bw`", name));
      }
      const Bytes moved =
          exact ? amount(figures, "bw_bytes") * kByte : amount(figures, "bw") * kKiB;
      if (moved > Bytes()) add_job(figures, moved / kSecond, group_of(job, host, writes, where));
    }
    return {};
  }

  IoResult& group_of(const Value& job, const std::string& host, bool writes,
                     const Location& where) {
    std::vector<IoResult>& results = benchmark_.results;
    const auto [entry, is_new] =
        groups_.try_emplace({host, amount(job, "groupid"), writes}, results.size());
    if (is_new) {
      const std::string name = abbreviate(words(job, "jobname"));
      const std::string pattern = option(job, "rw") + option(job, "readwrite");
      const std::string folder = option(job, "directory");
      results.push_back({.name = name,
                         .writes = writes,
                         .random = (pattern.empty() ? name : pattern).starts_with("rand"),
                         .finished = finished_,
                         .host = host,
                         .target = folder.empty() ? option(job, "filename") : folder,
                         .on_block_device = on_block_device_,
                         .location = where});
    }
    return results[entry->second];
  }

  const Value& report_;
  const DocumentScanner& lines_;
  const TextStream& text_;
  IoBenchmark& benchmark_;
  std::map<std::string_view, std::string> global_options_;
  bool on_block_device_ = false;
  std::optional<Seconds> finished_;
  std::map<std::tuple<std::string, double, bool>, size_t> groups_;
};

}  // namespace

Result<void> read_fio_json(const LogTranscript& transcript, const TextStream& text,
                           IoBenchmark& benchmark) {
  DocumentScanner scanner;
  for (const LogTranscript::Line& line : transcript.lines) {
    if (scanner.is_open() ? line.text.starts_with("fio: ") : !line.text.starts_with('{')) continue;
    scanner.add(line);
    if (scanner.is_open()) continue;
    if (mentions(scanner.text(), "\"fio version\"")) {
      const Result<Value> report = parse_json(make_source(text.name(), scanner.text()));
      if (!report) {
        const Finding& first = report.error().front();
        return log_damaged(text.at(scanner.line_of(first.location.line)), first.message);
      }
      if (auto read = ReportReader(*report, scanner, text, benchmark).read(transcript.host);
          !read) {
        return read;
      }
    }
    scanner = {};
  }
  if (!scanner.is_open()) return {};
  return log_cut_short(text.at(transcript.lines.back().number),
                       fmt::format("the file is cut short within the report that begins at line {}",
                                   scanner.line_of(1)));
}

}  // namespace railyard
