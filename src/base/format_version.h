// The "major.minor" of a stored file. A new key raises the minor number, and a reader refuses a
// major number that is not its own.
#pragma once

#include <optional>
#include <string_view>

#include "base/finding.h"

namespace railyard {

inline constexpr const char* kNewerFormat = "format-version";

struct FormatVersion {
  int major = 0;
  int minor = 0;
};

std::optional<FormatVersion> parse_format_version(std::string_view text);

// Whatever follows it; 0 if there is none.
int major_of(std::string_view version);

// `what` is "this design", or a path in backquotes. The caller gives the subject and the place.
Finding unreadable_format(std::string_view what, std::string_view theirs, std::string_view ours);

}  // namespace railyard
