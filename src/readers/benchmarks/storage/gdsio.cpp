#include <algorithm>
#include <array>

#include "base/digits.h"
#include "base/text.h"
#include "readers/benchmarks/log_words.h"
#include "readers/benchmarks/storage/io_benchmarks.h"

namespace railyard {
namespace {

constexpr std::string_view kResult = "IoType:";

bool tells_of_failure(std::string_view line) {
  constexpr std::array kSigns{"file register error", "driver open error", "buffer register failed",
                              "io failed",           "IO failed",         "Verification failed"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return mentions(line, sign); });
}

std::string_view field(std::string_view line, std::string_view label) {
  const std::string_view rest = log_after(line, label);
  return rest.substr(0, rest.find_first_of(" \t,("));
}

// A line that was wrapped when it was pasted lacks its total time, and so does one that was cut.
Result<IoResult> read_result(std::string_view line, bool is_last, const Location& where) {
  const std::string_view total = log_after(line, "total_time");
  if (!mentions(line, "Latency") || (is_last && !mentions(total, "secs"))) {
    return log_cut_short(where, "this result is cut short");
  }
  const LogWords throughput = log_words(log_after(line, "Throughput:"));
  const std::optional<double> rate =
      throughput.size() > 1 ? log_number(throughput[0]) : std::nullopt;
  // Early releases called the same figure GB/sec.
  if (!rate || !throughput[1].starts_with('G')) {
    return log_damaged(where, "this result has no throughput in GiB/sec");
  }
  const std::string_view kind = field(line, kResult);
  IoResult result{.name = abbreviate(field(line, "XferType:")),
                  .writes = kind.ends_with("WRITE"),
                  .random = kind.starts_with("RAND"),
                  .request = log_number(field(line, "IOSize:")).value_or(0) * kKiB,
                  .rate = *rate * kGiB / kSecond,
                  .duration = log_number(field(line, "total_time")).value_or(0) *
                              (mentions(total, "usecs") ? kMicrosecond : kSecond),
                  .workers = parse_digits(field(line, "Threads:")).value_or(0),
                  .location = where};
  if (const auto mean = log_number(field(line, "Latency:"))) result.latency = *mean * kMicrosecond;
  if (result.request >= kByte) result.iops = result.rate * kSecond / result.request;
  return result;
}

}  // namespace

bool is_gdsio_output(std::string_view head) {
  return mentions(head, kResult) && mentions(head, "XferType:");
}

Result<IoBenchmark> read_gdsio(TextStream& text) {
  const auto transcripts = read_log_transcripts(text, {kResult});
  if (!transcripts) return fail(transcripts.error());
  IoBenchmark benchmark;
  for (const LogTranscript& transcript : *transcripts) {
    std::string target;  // only the command tells it
    for (const auto& [line, number] : transcript.lines) {
      const bool is_last = number == transcript.lines.back().number;
      if (mentions(line, kResult) || (is_last && !line.empty() && kResult.starts_with(line))) {
        Result<IoResult> result = read_result(line, is_last, text.at(number));
        if (!result) return fail(result.error());
        result->host = transcript.host;
        result->target = target;
        benchmark.results.push_back(std::move(*result));
      } else if (tells_of_failure(line)) {
        benchmark.failures.push_back(
            {"it says `" + abbreviate(line, 200) + '`', transcript.host, text.at(number)});
      } else if (mentions(line, "gdsio ")) {
        target =
            abbreviate(field(line, mentions(line, " -D ") ? " -D " : " -f "), kLongestIoTarget);
      }
    }
  }
  if (benchmark.results.empty() && benchmark.failures.empty()) {
    return log_damaged(text.at(1), "there is no result of gdsio in this file");
  }
  return benchmark;
}

}  // namespace railyard
