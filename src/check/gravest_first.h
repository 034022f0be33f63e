#pragma once

#include "base/finding.h"

namespace railyard {

// Errors, warnings, then the rest, each in the order given.
inline Findings gravest_first(const Findings& findings) {
  Findings sorted;
  for (const Severity severity : {Severity::kError, Severity::kWarning, Severity::kInfo}) {
    for (const Finding& finding : findings) {
      if (finding.severity == severity) sorted.push_back(finding);
    }
  }
  return sorted;
}

}  // namespace railyard
