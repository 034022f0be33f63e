#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"
#include "base/units.h"

namespace railyard {

// A file's decoded text, gzip or not; "-" is standard input. Reading stops at `limit`.
Result<Source> read_source(const std::string& path, Bytes limit);

// Replaces the file in one step, so that after any failure or crash it holds either all of its
// old content or all of the new. Keeps its permissions, and writes through a symbolic link.
Result<void> write_atomically(const std::string& path, std::string_view content);

}  // namespace railyard
