#include "cli/finding_flags.h"

#include <fmt/core.h>

#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/reading_hints.h"
#include "cli/views/page.h"

namespace railyard {

Option ignore_option() {
  return {"--ignore", "CODE", "leave out the findings with this code, and count them", false, true};
}

Option strict_option() { return {"--strict", "", "exit 4 on any warning or error"}; }

Result<FindingPolicy> policy_of(const Arguments& arguments, const std::vector<std::string>& codes) {
  FindingPolicy policy{listed(arguments, "--ignore"), arguments.has("--strict")};
  for (const std::string& code : policy.ignored) {
    if (std::ranges::count(codes, code) > 0) continue;
    const std::optional<std::string> close = closest_name(code, codes);
    return fail({.code = "usage",
                 .subject = "--ignore",
                 .message = fmt::format("`{}` is not a code that this command can ignore",
                                        abbreviate(code)),
                 .remedy = close ? fmt::format("did you mean `{}`?", *close)
                                 : "give a finding's code, as in its brackets; a damaged file "
                                   "cannot be ignored, so leave it out"});
  }
  return policy;
}

void apply_policy(const FindingPolicy& policy, Outcome& outcome) {
  const int64_t ignored = policy.remove_ignored(outcome.findings);
  outcome.json.set("ignored_findings", ignored);
  if (ignored > 0) outcome.text += '\n' + paragraph(trim(ignored_in_words(ignored)));
  if (policy.strict && policy.fails(outcome.findings)) outcome.code = ExitCode::kFault;
}

std::string ignored_in_words(int64_t count) {
  return count > 0 ? fmt::format(" Ignored: {}.", counted(count, "finding")) : "";
}

std::string faults_in_words(const Findings& findings) {
  std::vector<std::string> counts;
  for (const Severity severity : {Severity::kError, Severity::kWarning}) {
    const int64_t count = std::ranges::count(findings, severity, &Finding::severity);
    if (count > 0) counts.push_back(counted(count, name_of(severity)));
  }
  return join(counts, " and ");
}

}  // namespace railyard
