#include "base/format_version.h"

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "base/version.h"

namespace railyard {

std::optional<FormatVersion> parse_format_version(std::string_view text) {
  const size_t point = text.find('.');
  if (point == std::string_view::npos) return std::nullopt;
  const std::optional<int> major = parse_digits(text.substr(0, point));
  const std::optional<int> minor = parse_digits(text.substr(point + 1));
  if (!major || !minor) return std::nullopt;
  return FormatVersion{*major, *minor};
}

int major_of(std::string_view version) {
  return parse_digits(version.substr(0, version.find('.'))).value_or(0);
}

Finding unreadable_format(std::string_view what, std::string_view theirs, std::string_view ours) {
  return {.code = kNewerFormat,
          .message = fmt::format("{} has format {}, and railyard {} reads format {}.x", what,
                                 abbreviate(theirs), tool_version(), major_of(ours)),
          .remedy = major_of(theirs) > major_of(ours)
                        ? "use a newer railyard, such as the one that wrote it"
                        : "no release wrote that format: make the file again"};
}

}  // namespace railyard
