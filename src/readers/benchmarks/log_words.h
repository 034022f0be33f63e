// What the readers of benchmarks' output share.
#pragma once

#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/text_stream.h"

namespace railyard {

using LogWords = std::vector<std::string_view>;

// The first 64, which is more than any table has columns.
LogWords log_words(std::string_view line);

// The whole word, from 0 to 1e19.
std::optional<double> log_number(std::string_view word);

constexpr bool mentions(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

// Text that was copied from a web page has no-break spaces.
std::string with_plain_spaces(std::string_view text);

// What follows `label`, trimmed; empty without it.
std::string_view log_after(std::string_view line, std::string_view label);

tl::unexpected<Findings> log_cut_short(const Location& where, std::string message);
tl::unexpected<Findings> log_damaged(const Location& where, std::string message);

// What one process printed.
struct LogTranscript {
  struct Line {
    std::string_view text;
    int number;
  };
  Source owner;  // of the lines' text
  std::string host;
  std::vector<Line> lines{};
};

// The whole as one, or one for each tag if the first line with a landmark has a tag before it.
Result<std::vector<LogTranscript>> read_log_transcripts(
    TextStream& text, std::initializer_list<std::string_view> landmarks);

}  // namespace railyard
