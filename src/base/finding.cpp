#include "base/finding.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/characters.h"
#include "base/text.h"

namespace railyard {
namespace {

// A minified file is one long line; show only this many bytes on each side of the fault.
constexpr size_t kContextBytes = 80;

std::string_view line_at(const Location& location) {
  std::string_view rest = location.source->text;
  for (int line = 1; line < location.line; ++line) {
    const size_t end = rest.find('\n');
    if (end == std::string_view::npos) return {};
    rest.remove_prefix(end + 1);
  }
  return rest.substr(0, rest.find('\n'));
}

size_t offset_in(std::string_view line, const Location& location) {
  return std::min<size_t>(std::max(location.column, 1) - 1, line.size());
}

std::string excerpt(const Finding& finding, const std::string& gutter) {
  const std::string_view line = line_at(finding.location);
  const size_t start = offset_in(line, finding.location);
  const size_t from = start > kContextBytes ? character_start(line, start - kContextBytes) : 0;
  const std::string before = (from > 0 ? "..." : "") + printable(line.substr(from, start - from));
  const std::string_view rest = line.substr(start);
  const std::string_view marked =
      rest.substr(0, std::min<size_t>(finding.location.length, kContextBytes));
  return fmt::format("{0} |\n{1} | {2}{3}\n{0} | {4}{5}{6}{7}\n", gutter, finding.location.line,
                     before, abbreviate(rest, kContextBytes),
                     std::string(display_width(before), ' '),
                     std::string(std::max(display_width(marked), 1), '^'),
                     finding.label.empty() ? "" : " ", printable(finding.label));
}

}  // namespace

tl::unexpected<Findings> fail(Finding finding) { return fail(Findings{std::move(finding)}); }

tl::unexpected<Findings> fail(Findings findings) {
  return tl::unexpected<Findings>(std::move(findings));
}

bool has_errors(const Findings& findings) {
  return std::ranges::any_of(findings,
                             [](const Finding& f) { return f.severity == Severity::kError; });
}

void append(Findings& findings, Findings more) {
  std::ranges::move(more, std::back_inserter(findings));
}

std::string_view name_of(Severity severity) {
  if (severity == Severity::kError) return "error";
  return severity == Severity::kWarning ? "warning" : "info";
}

int display_column(const Location& location) {
  const bool has_text = location.source && !location.source->text.empty();
  if (!has_text || location.column == 0) return location.column;
  const std::string_view line = line_at(location);
  return character_count(line.substr(0, offset_in(line, location))) + 1;
}

std::string render(const Finding& finding, bool colour) {
  std::string head = fmt::format("{}[{}]", name_of(finding.severity), finding.code);
  if (colour) {
    head = fmt::format("\x1b[1;{}m{}\x1b[0m", finding.severity == Severity::kError ? 31 : 33, head);
  }
  std::string out = fmt::format("{}: {}\n", head, printable(finding.message));
  const Location& at = finding.location;
  const std::string gutter(std::to_string(at.line).size(), ' ');
  if (at.source && at.line > 0) {
    out += fmt::format("{}--> {}:{}:{}\n", gutter, printable(at.source->name), at.line,
                       std::max(display_column(at), 1));
    // A file that was streamed has kept no text.
    if (!at.source->text.empty()) out += excerpt(finding, gutter);
  } else if (at.source) {
    out += fmt::format("{}--> {}\n", gutter, printable(at.source->name));
  }
  if (!finding.remedy.empty()) {
    out += fmt::format("{} = help: {}\n", gutter, printable(finding.remedy));
  }
  return out;
}

}  // namespace railyard
