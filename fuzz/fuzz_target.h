// One target for each parser. A target takes any bytes, and aborts if the parser breaks a promise.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"

namespace railyard {

struct FuzzTarget {
  std::string name;  // also its folder under fuzz/seeds
  std::function<void(std::string_view bytes)> run;
};
using FuzzTargets = std::vector<FuzzTarget>;

FuzzTargets all_fuzz_targets();

FuzzTargets text_targets();
FuzzTargets design_targets();
FuzzTargets evidence_targets();
FuzzTargets operations_targets();

void promise(bool kept, std::string_view what);

// Each finding can be printed, and given as JSON.
void show_findings(const Findings& findings);

// Whether `result` holds a value. A refusal must say why.
template <typename T>
bool accepted(const Result<T>& result) {
  if (result) return true;
  promise(has_errors(result.error()), "a refusal holds an error");
  show_findings(result.error());
  return false;
}

// A target whose parser is given the bytes as `read_source` would decode them.
FuzzTarget of_text(std::string name, std::function<void(const Source&)> run);

}  // namespace railyard
