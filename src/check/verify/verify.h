// Runs every check for which there is evidence, and signs each node off or not.
#pragma once

#include <string>
#include <vector>

#include "base/document/value.h"
#include "base/names.h"
#include "check/finding_policy.h"
#include "check/verify/check.h"

namespace railyard {

// From best to worst. A node is held if it has no error of its own, but the cluster as a whole has.
enum class Mark { kIrrelevant, kUnchecked, kPass, kWarning, kHeld, kMissing, kFail };

constexpr auto names_of(Mark /*tag*/) {
  return std::to_array<Named<Mark>>({{Mark::kIrrelevant, "not-applicable"},
                                     {Mark::kUnchecked, "unchecked"},
                                     {Mark::kPass, "pass"},
                                     {Mark::kWarning, "warning"},
                                     {Mark::kHeld, "held"},
                                     {Mark::kMissing, "missing"},
                                     {Mark::kFail, "fail"}});
}

struct VerifyOptions {
  ReadingHints hints{};
  FindingPolicy policy{};
  std::vector<std::string> required{};  // checks' names
};

struct Judged {
  std::string check;
  Mark mark = Mark::kUnchecked;
  bool unchecked = false;  // it applies and has no evidence, though it may have findings
  std::string summary{};
  std::vector<Fault> faults{};
  std::vector<Mark> nodes{};  // one for each of the design's
};

struct Verification {
  std::vector<std::string> nodes;  // as the evidence names them
  std::vector<std::string> design_nodes;
  std::vector<Mark> verdicts;  // of each node, over all checks
  std::vector<Judged> checks;
  Findings others;  // of files, and so of no one check
  int64_t ignored = 0;
  bool passed = true;
  bool damaged_input = false;
  bool matched_by_count = false;  // the evidence has its own names, and no cabling placed them

  Findings findings() const;
};

Verification verify(const Design& design, const Gathered& evidence, const VerifyOptions& options);

Value verification_to_value(const Verification& verification);

// A suite for each check, with a case for the whole and one for each node.
std::string junit_xml(const Verification& verification, const std::string& name);

}  // namespace railyard
