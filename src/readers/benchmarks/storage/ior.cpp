#include <algorithm>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "readers/benchmarks/log_words.h"
#include "readers/benchmarks/storage/io_benchmarks.h"

namespace railyard {
namespace {

constexpr std::string_view kBanner = "MPI Coordinated Test of Parallel I/O";
constexpr std::string_view kRateColumn = "bw(MiB/s)";

// One invocation of IOR.
struct Invocation {
  bool begun = false;
  bool asks_for_reads = false;
  bool summed_up = false;
  bool failed = false;
  int repetitions = 1;
  int per_node = 0;
  int reads = 0;
  int writes = 0;
  IoResult common{.nodes = 0};
  LogWords heading{};
};

// With neither `-w` nor `-r` it does both, unless a script says otherwise.
bool asks_for_reads(std::string_view command) {
  std::string flags;
  for (const std::string_view word : split(command, ' ')) {
    if (word.size() > 1 && word[0] == '-' && word[1] != '-') flags += word.substr(1, 1);
  }
  return mentions(flags, "r") || flags.find_first_of("wWRf") == std::string::npos;
}

class IorReader {
 public:
  IorReader(const TextStream& text, IoBenchmark& benchmark) : text_(text), benchmark_(benchmark) {}

  Result<void> read(const LogTranscript& transcript) && {
    for (const auto& [line, number] : transcript.lines) {
      where_ = text_.at(number);
      if (Result<void> taken = take(line); !taken) return taken;
    }
    return finish();
  }

 private:
  // IO500 runs it without the closing summary, so the rows themselves must tell.
  Result<void> finish() const {
    if (!run_.begun || run_.failed || run_.summed_up) return {};
    if ((run_.asks_for_reads ? run_.reads : std::max(run_.reads, run_.writes)) >=
        run_.repetitions) {
      return {};
    }
    return log_cut_short(where_, "the output is cut short before IOR has given all its results");
  }

  Result<void> take(std::string_view line) {
    const LogWords words = log_words(line);
    if (words.empty()) return {};
    if (mentions(line, kBanner)) {
      if (Result<void> whole = finish(); !whole) return whole;
      run_ = {.begun = true};
      benchmark_.version = abbreviate(line.substr(0, line.find(':')));
    } else if (words[0] == "access" && mentions(line, kRateColumn)) {
      run_.begun = true;
      run_.heading = words;
    } else if ((words[0] == "write" || words[0] == "read") && !run_.heading.empty()) {
      return take_row(words);
    } else if (line.starts_with("Max Write:") || line.starts_with("Max Read:")) {
      return take_maximum(words);
    } else if (line.starts_with("Summary of all tests") || words[0] == "Operation") {
      run_.heading.clear();
    } else if (line.starts_with("ERROR") || line.starts_with("ior ERROR") ||
               mentions(lower(line), "incorrect data on")) {
      run_.failed = true;
      benchmark_.failures.push_back({"it says `" + abbreviate(line, 200) + '`', "", where_});
    } else if (const size_t sign = line.find_first_of(":="); sign != std::string_view::npos) {
      take_option(trim(line.substr(0, sign)), trim(line.substr(sign + 1)));
    }
    return {};
  }

  void take_option(std::string_view key, std::string_view value) {
    const auto count = [](std::string_view text) {
      return parse_digits(text.substr(0, text.find(' '))).value_or(0);
    };
    if (key.starts_with("Command line")) run_.asks_for_reads = asks_for_reads(value);
    if (key == "api") run_.common.name = abbreviate(value);
    if (key == "test filename") run_.common.target = abbreviate(value, kLongestIoTarget);
    if (key == "ordering in a file") run_.common.random = value.starts_with("random");
    if (key == "repetitions") run_.repetitions = std::max(count(value), 1);
    if (key == "nodes") run_.common.nodes = count(value);
    if (key == "tasks" || key == "clients") run_.common.workers = count(value);
    if (key == "clients") run_.per_node = count(log_after(value, "("));
    if (key == "clients per node") run_.per_node = count(value);
  }

  void add(IoResult result, bool writes, double mib_per_second) {
    if (result.nodes == 0 && run_.per_node > 0) result.nodes = result.workers / run_.per_node;
    result.writes = writes;
    result.rate = mib_per_second * kMiB / kSecond;
    result.location = where_;
    ++(writes ? run_.writes : run_.reads);
    benchmark_.results.push_back(std::move(result));
  }

  Result<void> take_row(const LogWords& words) {
    if (words.size() < run_.heading.size()) {
      return log_cut_short(where_, fmt::format("this row is cut short: it has {} of {} columns",
                                               words.size(), run_.heading.size()));
    }
    const auto cell = [&](std::string_view name) -> std::optional<double> {
      const auto found = std::ranges::find(run_.heading, name);
      if (found == run_.heading.end()) return std::nullopt;
      return log_number(words[found - run_.heading.begin()]);
    };
    const std::optional<double> rate = cell(kRateColumn);
    if (!rate) return log_damaged(where_, "this row has no figure for its bandwidth");
    IoResult result = run_.common;
    result.request = cell("xfer(KiB)").value_or(0) * kKiB;
    result.duration = cell("total(s)").value_or(0) * kSecond;
    result.iops = cell("IOPS");
    if (const std::optional<double> latency = cell("Latency(s)"))
      result.latency = *latency * kSecond;
    add(std::move(result), words[0] == "write", *rate);
    return {};
  }

  // IOR 2 prints no rows unless it is asked to.
  Result<void> take_maximum(const LogWords& words) {
    const std::optional<double> rate = words.size() > 3 ? log_number(words[2]) : std::nullopt;
    if (!rate || words[3] != "MiB/sec") return log_cut_short(where_, "this line is cut short");
    const bool writes = words[1] == "Write:";
    if ((writes ? run_.writes : run_.reads) == 0) add(run_.common, writes, *rate);
    run_.summed_up = !writes || !run_.asks_for_reads;
    return {};
  }

  const TextStream& text_;
  IoBenchmark& benchmark_;
  Invocation run_;
  Location where_;
};

}  // namespace

bool is_ior_output(std::string_view head) {
  return mentions(head, kBanner) || (mentions(head, kRateColumn) && mentions(head, "xfer(KiB)"));
}

Result<IoBenchmark> read_ior(TextStream& text) {
  const auto transcripts = read_log_transcripts(text, {kRateColumn});
  if (!transcripts) return fail(transcripts.error());
  IoBenchmark benchmark;
  for (const LogTranscript& transcript : *transcripts) {
    if (auto read = IorReader(text, benchmark).read(transcript); !read) return fail(read.error());
  }
  if (benchmark.results.empty() && benchmark.failures.empty()) {
    return log_damaged(text.at(1), "there is no result of IOR in this file");
  }
  return benchmark;
}

}  // namespace railyard
