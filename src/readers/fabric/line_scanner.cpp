#include "readers/fabric/line_scanner.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr uint64_t kLargestNumber = 1'000'000;
constexpr std::string_view kNoBreakSpace = "\u00A0";
constexpr size_t kNone = std::string_view::npos;

std::string whole_output_of(std::string_view tool) {
  return fmt::format("run `{}` again, and give its whole output", tool);
}

}  // namespace

std::string_view LineScanner::rest() {
  while (!rest_.empty() && (rest_.front() == ' ' || rest_.front() == '\t')) rest_.remove_prefix(1);
  return rest_;
}

bool LineScanner::take(std::string_view literal) {
  if (!rest().starts_with(literal)) return false;
  rest_.remove_prefix(literal.size());
  return true;
}

std::optional<uint64_t> LineScanner::digits(int base) {
  const std::string_view text = rest();
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value, base);
  if (error != std::errc()) return std::nullopt;
  rest_.remove_prefix(end - text.data());
  return value;
}

std::optional<uint64_t> LineScanner::count() { return digits(10); }

std::optional<int> LineScanner::number() {
  const std::string_view before = rest_;
  if (const auto value = count(); value && *value <= kLargestNumber)
    return static_cast<int>(*value);
  rest_ = before;
  return std::nullopt;
}

std::optional<uint64_t> LineScanner::hexadecimal() {
  const std::string_view before = rest_;
  take("0x");
  const std::optional<uint64_t> value = digits(16);
  if (!value) rest_ = before;
  return value;
}

std::optional<std::string_view> LineScanner::until(std::string_view end) {
  const size_t at = rest().find(end);
  if (at == kNone) return std::nullopt;
  const std::string_view text = rest_.substr(0, at);
  rest_.remove_prefix(at + end.size());
  return text;
}

std::optional<std::string_view> LineScanner::between(std::string_view start, std::string_view end) {
  const std::string_view before = rest_;
  const std::optional<std::string_view> text = take(start) ? until(end) : std::nullopt;
  if (!text) rest_ = before;
  return text;
}

std::optional<std::string_view> LineScanner::outermost_quote() {
  const size_t first = rest_.find('"');
  const size_t last = rest_.rfind('"');
  if (first == last) return std::nullopt;
  const std::string_view text = rest_.substr(first + 1, last - first - 1);
  rest_.remove_prefix(last + 1);
  return trim(text);
}

std::string_view LineScanner::word() {
  const size_t length = rest().find_first_of(" \t");
  const std::string_view text = rest_.substr(0, length);
  rest_.remove_prefix(text.size());
  return text;
}

HostLine LineCleaner::operator()(std::string_view line) {
  if (line.find(kNoBreakSpace) != kNone) {
    spaced_ = replace_all(std::string(line), kNoBreakSpace, " ");
    line = spaced_;
  }
  const auto [label, text, indented] = split_label(line);
  // The tools' own keys, such as `State:`, have a capital and no digit.
  const bool is_key = !label.empty() && label[0] < 'a' && std::ranges::none_of(label, is_digit);
  return is_key ? HostLine{{}, trim(without_time_stamp(line))} : HostLine{label, trim(text)};
}

bool has_line(std::string_view head, std::string_view sign, bool (*test)(std::string_view line)) {
  LineCleaner clean;
  for (size_t at = head.find(sign); at != kNone; at = head.find(sign, at)) {
    const size_t start = head.rfind('\n', at) + 1;
    at = std::min(head.find('\n', at), head.size());
    if (test(clean(head.substr(start, at - start)).text)) return true;
  }
  return false;
}

Finding malformed_line(const TextStream& text, std::string_view tool, std::string_view line) {
  if (text.line_is_unfinished()) return ends_early(text.here(), tool, "it ends within a line");
  return {.code = "bad-line",
          .subject = text.name(),
          .message = fmt::format("line {} is not as `{}` writes it: `{}`", text.line_number(), tool,
                                 abbreviate(line)),
          .remedy = whole_output_of(tool),
          .location = text.here()};
}

Finding ends_early(Location where, std::string_view tool, const std::string& cause) {
  return {.code = "cut-short",
          .subject = where.source->name,
          .message = fmt::format("the output of `{}` is cut short: {}", tool, cause),
          .remedy = whole_output_of(tool),
          .location = std::move(where)};
}

}  // namespace railyard
