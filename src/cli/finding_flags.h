// `--ignore` and `--strict`, as `inspect`, `verify`, `audit` and `spend` take them.
#pragma once

#include <string>
#include <vector>

#include "check/finding_policy.h"
#include "cli/command.h"

namespace railyard {

Option ignore_option();
Option strict_option();

// Fails on a code that is not among `codes`.
Result<FindingPolicy> policy_of(const Arguments& arguments, const std::vector<std::string>& codes);

// For a command that only reports: leaves out what is ignored, says how much that was, and makes
// what remains a fault under `--strict`.
void apply_policy(const FindingPolicy& policy, Outcome& outcome);

// " Ignored: 2 findings.", to end a verdict; nothing for none.
std::string ignored_in_words(int64_t count);

// "2 errors and 1 warning"; nothing if there is neither.
std::string faults_in_words(const Findings& findings);

}  // namespace railyard
