#include "fuzz_target.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"

namespace railyard {

FuzzTargets all_fuzz_targets() {
  FuzzTargets targets;
  for (const auto group : {text_targets, design_targets, evidence_targets, operations_targets})
    std::ranges::move(group(), std::back_inserter(targets));
  return targets;
}

void promise(bool kept, std::string_view what) {
  if (kept) return;
  fmt::print(stderr, "broken promise: {}\n", what);
  std::abort();
}

void show_findings(const Findings& findings) {
  for (const Finding& finding : findings) {
    promise(!finding.code.empty() && !finding.message.empty(), "a finding has a code and a cause");
    promise(render(finding).find('\x1b') == std::string::npos,
            "a file's text cannot drive the terminal");
  }
  write_json(findings_to_value(findings));
}

FuzzTarget of_text(std::string name, std::function<void(const Source&)> run) {
  return {std::move(name), [run = std::move(run)](std::string_view bytes) {
            if (const Result<Source> source = decode_source("input", bytes)) run(*source);
          }};
}

}  // namespace railyard
