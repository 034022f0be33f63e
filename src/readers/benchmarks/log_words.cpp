#include "readers/benchmarks/log_words.h"

#include <algorithm>
#include <charconv>
#include <map>

#include "base/digits.h"
#include "base/encoding.h"
#include "base/text.h"
#include "readers/over_limit.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr size_t kMostWords = 64;
constexpr int kMostLines = 2'000'000;

constexpr Bytes kLargestTranscript = 64 * kMB;
constexpr std::string_view kBlanks = " \t";

bool is_tagged(const std::vector<std::string_view>& lines,
               std::initializer_list<std::string_view> landmarks) {
  for (const std::string_view line : lines) {
    for (const std::string_view landmark : landmarks) {
      if (!mentions(line, landmark)) continue;
      const LabelledLine parts = split_label(line);
      return !parts.label.empty() && mentions(parts.text, landmark);
    }
  }
  return false;
}

}  // namespace

LogWords log_words(std::string_view line) {
  LogWords words;
  size_t start = line.find_first_not_of(kBlanks);
  while (start != std::string_view::npos && words.size() < kMostWords) {
    const size_t end = line.find_first_of(kBlanks, start);
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(kBlanks, end);
  }
  return words;
}

std::optional<double> log_number(std::string_view word) {
  if (word.empty() || !is_digit(word.front())) return std::nullopt;
  double number = 0;
  const char* first = &word.front();
  const char* last = first + word.size();
  const auto [end, error] = std::from_chars(first, last, number);
  if (error != std::errc() || end != last || number > 1e19) return std::nullopt;
  return number;
}

std::string with_plain_spaces(std::string_view text) {
  std::string plain;
  plain.reserve(text.size());
  for (size_t at = 0; at < text.size(); ++at) {
    const bool no_break = text[at] == '\xc2' && at + 1 < text.size() && text[at + 1] == '\xa0';
    plain += no_break ? ' ' : text[at];
    if (no_break) ++at;
  }
  return plain;
}

std::string_view log_after(std::string_view line, std::string_view label) {
  const size_t at = line.find(label);
  return at == std::string_view::npos ? std::string_view() : trim(line.substr(at + label.size()));
}

tl::unexpected<Findings> log_cut_short(const Location& where, std::string message) {
  return fail({.code = "cut-short",
               .subject = where.source->name,
               .message = std::move(message),
               .remedy = "copy the whole file; if this is all of it, run the test again",
               .location = where});
}

tl::unexpected<Findings> log_damaged(const Location& where, std::string message) {
  return fail({.code = "bad-line",
               .subject = where.source->name,
               .message = std::move(message),
               .remedy = "give the tool's output as it printed it",
               .location = where});
}

Result<std::vector<LogTranscript>> read_log_transcripts(
    TextStream& text, std::initializer_list<std::string_view> landmarks) {
  const Result<Source> whole = text.rest(kLargestTranscript);
  if (!whole) return fail(whole.error());
  if (std::ranges::count((*whole)->text, '\n') > kMostLines)
    return over_limit(text.at(kMostLines + 1), kMostLines, "lines");
  const Source plain = make_source(text.name(), with_plain_spaces((*whole)->text));
  std::vector<std::string_view> lines = split(plain->text, '\n');
  if (!lines.empty() && lines.back().empty()) lines.pop_back();
  const bool tagged = is_tagged(lines, landmarks);
  std::vector<LogTranscript> transcripts;
  std::map<std::string_view, size_t> by_tag;
  int number = 0;
  for (const std::string_view line : lines) {
    const LabelledLine parts =
        tagged ? split_label(line) : LabelledLine{"", without_time_stamp(line)};
    const auto [entry, is_new] = by_tag.emplace(parts.label, transcripts.size());
    // A rank is no host's name.
    if (is_new)
      transcripts.push_back({plain, parse_digits(parts.label) ? "" : std::string(parts.label)});
    transcripts[entry->second].lines.push_back({trim(parts.text), ++number});
  }
  return transcripts;
}

}  // namespace railyard
