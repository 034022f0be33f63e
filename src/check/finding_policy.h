// What `--ignore` and `--strict` mean, in every command that checks something.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "base/finding.h"

namespace railyard {

struct FindingPolicy {
  std::vector<std::string> ignored{};  // codes
  bool strict = false;                 // a warning fails, as an error does

  bool ignores(const Finding& finding) const {
    return std::ranges::count(ignored, finding.code) > 0;
  }
  bool fails(const Finding& finding) const {
    return finding.severity == Severity::kError ||
           (strict && finding.severity == Severity::kWarning);
  }
  bool fails(const Findings& findings) const {
    return std::ranges::any_of(findings, [&](const Finding& each) { return fails(each); });
  }

  // Returns how many it removed.
  int64_t remove_ignored(Findings& findings) const {
    return static_cast<int64_t>(
        std::erase_if(findings, [&](const Finding& each) { return ignores(each); }));
  }
};

}  // namespace railyard
