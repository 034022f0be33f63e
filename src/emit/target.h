// What `emit` can write. A target is a file or a folder under targets/, and one line in target.cpp.
// It shows what the design holds, predicts nothing anew, and touches no disk.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"

namespace railyard {

struct Design;

struct EmittedFile {
  std::string path;  // within the target's folder; of a user's text, only a checked host name
  std::string content;
  bool executable = false;
};

using Emission = Result<std::vector<EmittedFile>>;

inline constexpr std::string_view kNotApplicable = "not-applicable";

// For a design that the target does not suit, which is no mistake in the input.
tl::unexpected<Findings> not_applicable(std::string why, std::string instead);

struct Target {
  std::string_view name;
  Emission (*emit)(const Design&);
  std::string_view purpose{};  // for a table's row
};

// In the order in which they are used.
std::span<const Target> all_targets();

}  // namespace railyard
