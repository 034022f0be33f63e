#include "readers/benchmarks/nccl_tests.h"

#include <algorithm>
#include <array>
#include <map>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "readers/benchmarks/nccl_table.h"
#include "readers/over_limit.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr int64_t kMostEntries = 2'000'000;  // rows and ranks
constexpr int64_t kMostRuns = 200'000;
constexpr int kMostRanks = 10'000'000;
constexpr size_t kLongestRemark = 200;

// The parts of a run, in the order in which they are printed.
enum class Part { kNothing, kVersion, kName, kSettings, kRanks, kTable, kFooter };

// Other lines with `error` in them, such as PMIx's, are often harmless.
bool tells_of_failure(std::string_view line) {
  constexpr std::array kSigns{
      "Test NCCL failure", "Test CUDA failure",          "Test HIP failure",  "Test failure",
      "Test timeout",      "Segmentation fault",         "DUE TO TIME LIMIT", "DUE TO NODE FAILURE",
      "exited on signal",  "exited with non-zero status"};
  return std::ranges::any_of(kSigns, [&](const char* sign) { return mentions(line, sign); });
}

std::string_view word_after(const LogWords& words, std::string_view label) {
  const auto found = std::ranges::find(words, label);
  return words.end() - found < 2 ? std::string_view() : found[1];
}

std::string_view first_word(std::string_view text) { return text.substr(0, text.find(' ')); }

// The last line of a table's heading, or the words of something else.
bool ends_of_itself(std::string_view line) {
  return line.ends_with("(GB/s)") || (!line.empty() && line[0] != '#' && !is_digit(line[0]));
}

// One process's output: `pdsh` mixes those of many.
struct Speaker {
  size_t run = 0;
  Part part = Part::kNothing;
  std::optional<NcclColumns> columns{};
  std::vector<std::string> cells{};  // of a row that is not yet whole
  std::set<std::string, std::less<>> hosts{};
  std::set<int> groups{};
};

class NcclReader {
 public:
  explicit NcclReader(TextStream& text) : text_(text) {}

  Result<std::vector<NcclRun>> read() && {
    for (std::string_view line; text_.next_line(line);) {
      if (const Result<void> taken = take(with_plain_spaces(line)); !taken)
        return fail(taken.error());
      if (entries_ > kMostEntries) return over_limit(text_.here(), kMostEntries, "rows and ranks");
      if (std::ssize(runs_) > kMostRuns) return over_limit(text_.here(), kMostRuns, "runs");
    }
    if (const Result<void> whole = text_.status(); !whole) return fail(whole.error());
    if (runs_.empty())
      return log_damaged(text_.here(), "there is no run of nccl-tests in this file");
    return std::move(runs_);
  }

 private:
  // A part that does not follow the last one begins another run.
  NcclRun& enter(std::string_view tag, Part part) {
    speaker_ = &speakers_[std::string(tag)];
    const bool repeats = part == speaker_->part && part != Part::kRanks;
    if (speaker_->part == Part::kNothing || part < speaker_->part || repeats) {
      *speaker_ = {.run = runs_.size()};
      runs_.push_back({.start = text_.here(), .command = std::exchange(command_, "")});
    }
    speaker_->part = part;
    NcclRun& run = runs_[speaker_->run];
    run.has_opening = run.has_opening || part < Part::kTable;
    run.last_line = text_.line_number();
    return run;
  }

  Result<void> take(std::string_view whole) {
    const auto [tag, line, indented] = split_label(whole);
    // A line of another rank, or of the launcher, is about the latest run.
    if (const auto own = speakers_.find(tag); own != speakers_.end()) speaker_ = &own->second;
    if (mentions(line, "#") && take_opening(tag, line)) return refuse_if_cut(line);
    if (speaker_ && speaker_->columns) {
      if (mentions(line, "Out of bounds values")) return take_footer(line);
      if (const Result<void> row = take_row(line); !row) return row;
    }
    take_remark(tag, without_time_stamp(whole));
    return refuse_if_cut(line);
  }

  // A last line without its end is sound after a footer, in a whole row, and where a test hung.
  Result<void> refuse_if_cut(std::string_view line) const {
    if (!text_.line_is_unfinished() || !speaker_) return {};
    const NcclRun& run = runs_[speaker_->run];
    const std::string_view rest = trim(line);
    const bool sound =
        speaker_->part == Part::kFooter
            ? !rest.starts_with("# ") || mentions(rest, ": ")
            : run.failure || (!run.rows.empty() && run.rows.back().line == text_.line_number()) ||
                  (!speaker_->cells.empty() && speaker_->cells.size() <= 5) ||
                  (run.has_opening ? ends_of_itself(rest) : rest.ends_with('$'));
    if (sound) return {};
    return log_cut_short(text_.here(), "the log is cut short in the middle of this line");
  }

  bool take_opening(std::string_view tag, std::string_view line) {
    const LogWords words = log_words(line);
    if (mentions(line, "nccl-tests version")) {
      enter(tag, Part::kVersion);
    } else if (mentions(line, "Collective test starting:")) {
      enter(tag, Part::kName).program = abbreviate(word_after(words, "starting:"));
    } else if (mentions(line, "nThread") && mentions(line, "nGpus")) {
      enter(tag, Part::kSettings).largest_planned =
          log_number(word_after(words, "maxBytes")).value_or(0) * kByte;
    } else if (mentions(line, "Reducing maxBytes") && speaker_) {
      runs_[speaker_->run].largest_planned =
          log_number(word_after(words, "to")).value_or(0) * kByte;
    } else if (const std::optional<NcclColumns> columns = nccl_columns_of(words)) {
      enter(tag, Part::kTable).has_redop_column = columns->redop;
      speaker_->columns = columns;
    } else {
      return take_rank(tag, line, words);
    }
    return true;
  }

  bool take_rank(std::string_view tag, std::string_view line, const LogWords& words) {
    const std::optional<int> rank = parse_digits(word_after(words, "Rank"));
    const std::string_view host = word_after(words, "on");
    if (!rank || *rank > kMostRanks || host.empty() || !mentions(line, " Pid ")) return false;
    NcclRun& run = enter(tag, Part::kRanks);
    ++entries_;
    ++run.rank_lines;
    run.last_rank = std::max(run.last_rank, *rank);
    if (speaker_->hosts.emplace(host).second) run.hosts.push_back(abbreviate(host, 253));
    speaker_->groups.insert(parse_digits(word_after(words, "Group")).value_or(0));
    run.groups = static_cast<int>(speaker_->groups.size());
    if (run.device.empty()) run.device = abbreviate(log_after(log_after(line, " device "), "]"));
    return true;
  }

  Result<void> take_row(std::string_view line) {
    std::vector<std::string>& cells = speaker_->cells;
    NcclRun& run = runs_[speaker_->run];
    std::vector<std::string> more = nccl_row_start(line);
    if (!more.empty() && !cells.empty()) {
      return log_damaged(text_.at(run.last_line), "this row lacks some of its figures");
    }
    if (more.empty() && !cells.empty()) more = nccl_row_rest(line);
    if (more.empty()) return {};
    std::ranges::move(more, std::back_inserter(cells));
    run.last_line = text_.line_number();
    NcclRow row;
    const NcclRowState state = read_nccl_row(cells, *speaker_->columns, row);
    // A failure is printed straight after the start of the row that it ends.
    if (state == NcclRowState::kPartial || tells_of_failure(line)) {
      run.stopped_at = row.size;
      return {};
    }
    if (state == NcclRowState::kDamaged) {
      return log_damaged(text_.here(), "this row has something else where a figure should be");
    }
    row.line = text_.line_number();
    run.rows.push_back(std::move(row));
    run.stopped_at.reset();
    cells.clear();
    ++entries_;
    return {};
  }

  Result<void> take_footer(std::string_view line) {
    NcclRun& run = runs_[speaker_->run];
    if (!speaker_->cells.empty() && !run.failure) {
      return log_damaged(text_.at(run.last_line), "this row lacks some of its figures");
    }
    const LogWords words = log_words(log_after(log_after(line, "Out of bounds values"), ":"));
    const bool failed = words.size() > 1 && words[1].starts_with("FAILED");
    if (!failed && (words.size() < 2 || !words[1].starts_with("OK"))) {
      return log_cut_short(text_.here(), "the run's verdict is missing from this line");
    }
    run.out_of_bounds = std::max(log_number(words[0]).value_or(0), failed ? 1.0 : 0.0);
    run.has_footer = true;
    run.last_line = text_.line_number();
    speaker_->part = Part::kFooter;
    speaker_->columns.reset();
    return {};
  }

  void take_remark(std::string_view tag, std::string_view line) {
    const auto remark = [&](std::string_view words) {
      return NcclRemark{abbreviate(trim(words), kLongestRemark), text_.line_number()};
    };
    const bool failure = tells_of_failure(line);
    if (!speaker_ && mentions(line, "Test ") && failure) enter(tag, Part::kVersion);
    const bool concludes = mentions(line, "Collective test concluded:");
    if (mentions(line, "_perf") && !concludes && !failure) command_ = abbreviate(line, 4096);
    if (!speaker_) return;
    NcclRun& run = runs_[speaker_->run];
    if (failure && !run.failure) {
      run.failure = remark(line);
    } else if (concludes && run.program.empty()) {
      run.program = abbreviate(log_after(line, "concluded:"));
    } else if (mentions(line, "Avg bus bandwidth")) {
      const auto average = log_number(first_word(log_after(log_after(line, "bandwidth"), ":")));
      if (average) run.average_bus = *average * kGBPerSecond;
    } else if (mentions(line, "NCCL WARN") && !run.warning) {
      run.warning = remark(log_after(line, "NCCL WARN"));
    } else if (mentions(line, " network timeouts") && !mentions(line, " 0 network timeouts")) {
      run.timeouts = remark(line);
    } else if (mentions(line, "Selected Provider is tcp") ||
               mentions(line, "Selected provider is tcp")) {
      run.transport = "Socket";
    } else if (mentions(line, "NCCL INFO Using network ") && run.transport != "Socket") {
      run.transport = abbreviate(log_after(line, "Using network "));
    }
  }

  TextStream& text_;
  std::vector<NcclRun> runs_;
  std::map<std::string, Speaker, std::less<>> speakers_;
  Speaker* speaker_ = nullptr;
  std::string command_;
  int64_t entries_ = 0;
};

}  // namespace

bool is_nccl_tests_log(std::string_view start) {
  const std::string head = with_plain_spaces(start);
  return (mentions(head, " algbw ") && mentions(head, " busbw ") && mentions(head, " count ")) ||
         (mentions(head, "nThread ") && mentions(head, " minBytes ")) ||
         (mentions(head, "# Using devices") && mentions(head, " Rank ")) ||
         mentions(head, "# nccl-tests version") || mentions(head, "# Collective test starting:") ||
         mentions(head, "Test NCCL failure") || mentions(head, "Test CUDA failure");
}

Result<std::vector<NcclRun>> read_nccl_tests(TextStream& text) { return NcclReader(text).read(); }

}  // namespace railyard
