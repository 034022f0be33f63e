// The version of the files that one release leaves on a cluster for later ones to read.
#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"
#include "base/format_version.h"

namespace railyard {

// Readers pass over keys that they do not know.
inline constexpr std::string_view kStoredFormat = "1.0";

// Whether it has our major number.
bool is_our_format(std::string_view version);

// Fails with `kNewerFormat` for a higher major number. Ask this before anything else of a file: one
// that fails is not damaged, and must be neither removed nor written over.
Result<void> check_not_newer(std::string_view version, const std::string& path);

}  // namespace railyard
