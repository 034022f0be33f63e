// A tool's output as it is gathered from many nodes: after a prompt, between warnings, and behind
// the labels of pdsh, clush, `srun --label` and `mpirun --tag-output`.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/document/value.h"
#include "base/text_stream.h"
#include "readers/benchmarks/log_words.h"

namespace railyard {

inline constexpr Bytes kLargestNodeReport = 512 * kMB;

struct LineOfHost {
  std::string_view host;  // a name, a task's number, or empty
  std::string_view text;
};

// Any `word: ` looks like a label, so a reader heeds only those that come with its own lines.
LineOfHost split_host(std::string_view line);

// Those between spaces and tabs.
std::vector<std::string_view> blank_separated(std::string_view line);

// Text that was pasted from a web page has these; see `with_plain_spaces`.
inline constexpr std::string_view kNoBreakSpace = "\xC2\xA0";

// What follows the first `marker`, or nothing.
std::string_view text_after(std::string_view text, std::string_view marker);

// Whether some line of `head`, less its label and indent, passes `test`.
bool any_line(std::string_view head, bool (*test)(std::string_view line));

Finding report_cut_short(const Location& location, std::string_view what);
Finding report_damaged(const Location& location, std::string message);
// For a file with nothing of `tool`'s in it.
Finding report_absent(const TextStream& text, std::string_view tool);

// The lines that bear one label, without it.
struct HostOutput {
  std::string host{};
  std::string text{};
  std::vector<Location> lines{};
  bool unfinished = false;

  // Of a line of `text`, from 0.
  const Location& at(size_t line) const { return lines[std::min(line, lines.size() - 1)]; }
};

// Those that pass `wanted`, in the order in which they begin.
Result<std::vector<HostOutput>> read_host_outputs(TextStream& text,
                                                  bool (*wanted)(std::string_view text));

struct HostJson {
  const HostOutput& output;
  size_t first_line = 0;
  Value root{};

  const Location& at(const Value& part) const {
    return output.at(first_line + std::max(part.location().line, 1) - 1);
  }
};

// Visits every JSON document that begins a line of a wanted output.
Result<void> for_each_host_json(TextStream& text, bool (*wanted)(std::string_view text),
                                const std::function<Result<void>(const HostJson&)>& visit);

// The value at a path such as `limit/max_power`, or null.
const Value& value_under(const Value& root, std::string_view path);

}  // namespace railyard
