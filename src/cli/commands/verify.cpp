#include "check/verify/verify.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/files.h"
#include "base/suggest.h"
#include "base/text.h"
#include "check/collectives/collective_run.h"
#include "check/finding_codes.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/finding_flags.h"
#include "cli/output_file.h"
#include "cli/reading_hints.h"
#include "cli/views/verify_view.h"

namespace railyard {
namespace {

std::vector<std::string> check_names() {
  std::vector<std::string> names;
  for (const Check& check : all_checks()) names.emplace_back(check.name);
  return names;
}

Result<std::vector<std::string>> required_checks(const Arguments& arguments) {
  std::vector<std::string> known = check_names();
  known.emplace_back("all");
  std::vector<std::string> required = listed(arguments, "--require");
  for (const std::string& name : required) {
    if (std::ranges::count(known, name) > 0) continue;
    return fail({.code = "usage",
                 .subject = "--require",
                 .message = fmt::format("there is no check `{}`", abbreviate(name)),
                 .remedy = suggest(name, known)});
  }
  if (std::ranges::count(required, "all") == 0) return required;
  for (const Check& check : all_checks()) {
    if (!check.only_if_given) required.emplace_back(check.name);
  }
  return required;
}

Result<VerifyOptions> options_of(const Arguments& arguments) {
  const ReadingHints hints = hints_of(arguments);
  if (const auto collective = hinted_collective(hints); !collective)
    return fail(collective.error());
  const Result<FindingPolicy> policy = policy_of(arguments, cluster_codes());
  if (!policy) return fail(policy.error());
  return required_checks(arguments).map([&](const std::vector<std::string>& required) {
    return VerifyOptions{hints, *policy, required};
  });
}

// A damaged file that was named itself is bad input. Within a folder it is one more fault.
ExitCode exit_code_of(const Verification& verification, const std::vector<std::string>& paths) {
  if (verification.passed) return ExitCode::kSuccess;
  std::error_code ignored;
  const auto is_folder = [&](const std::string& path) {
    return std::filesystem::is_directory(path, ignored);
  };
  return verification.damaged_input && std::ranges::none_of(paths, is_folder) ? ExitCode::kBadInput
                                                                              : ExitCode::kFault;
}

Outcome run_verify(const Arguments& arguments) {
  const std::vector<std::string> paths = arguments.all("FILE");
  std::vector<std::string> inputs = paths;
  inputs.push_back(*arguments.one("DESIGN"));
  const auto options =
      check_output(arguments, inputs, "--junit").and_then([&] { return options_of(arguments); });
  if (!options) return failure(options.error());
  Findings on_the_plan;  // which say nothing of the built cluster
  const DesignOrOutcome design = open_design(inputs.back(), on_the_plan);
  if (!design) return design.error();
  const Result<Gathered> evidence = gather_evidence(paths);
  if (!evidence) return failure(evidence.error());

  const Verification verification = verify(*design, *evidence, *options);
  if (const std::optional<std::string> path = arguments.one("--junit")) {
    const Result<void> saved = write_atomically(*path, junit_xml(verification, design->spec.name));
    if (!saved) return failure(saved.error(), verification.findings());
  }
  return {exit_code_of(verification, paths), verify_view(verification),
          verification_to_value(verification), verification.findings()};
}

}  // namespace

Command verify_command() {
  return {.name = "verify",
          .summary = "Check a built cluster against its design, and sign off each node",
          .example =
              "railyard verify design.json acceptance-1234/ --require all\n"
              "railyard verify design.json ibnetdiscover.txt all_reduce.log",
          .options = {design_option(),
                      {"FILE", "", "the acceptance job's folder, or files that `inspect` reads",
                       true, true},
                      {"--require", "NAME",
                       "a check that fails without evidence: all, " +
                           list_in_words(check_names(), "or"),
                       false, true},
                      ignore_option(),
                      strict_option(),
                      {"--junit", "FILE", "also save the result as JUnit XML"},
                      collective_option()},
          .run = run_verify};
}

}  // namespace railyard
