// The check `steps`: what the acceptance job could not do.
#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/node_evidence.h"
#include "readers/node/acceptance_records.h"
#include "readers/node/dcgm_diag.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr std::string_view kSteps = "acceptance-steps";

// A step's path without its host, so that the same step of many nodes reads the same.
struct StepPlace {
  std::string step;
  std::string_view host{};  // of a pair, both with `-` between
};

StepPlace place_of(std::string_view path) {
  for (const auto& [start, end] : {std::pair<std::string_view, std::string_view>{"nodes/", "/"},
                                   {"logs/", "/"},
                                   {"collectives/node-", "-all_"},
                                   {"collectives/pair-", "-all_"},
                                   {"storage/fio-read-", ".json"},
                                   {"storage/fio-write-", ".json"}}) {
    if (!path.starts_with(start)) continue;
    const std::string_view rest = path.substr(start.size());
    const std::string_view host = rest.substr(0, rest.rfind(end));
    return {fmt::format("{}*{}", start, rest.substr(host.size())), host};
  }
  return {std::string(path)};
}

Finding finding_of(const AcceptanceStep& step, const StepPlace& place) {
  const bool skipped = step.outcome.starts_with("missing ") || step.outcome.starts_with("not run");
  Finding finding{
      .severity = skipped ? Severity::kWarning : Severity::kError,
      .code = skipped ? "step-skipped" : "step-failed",
      .subject = place.step,
      .message = fmt::format("the step `{}`: {}", place.step, step.outcome),
      .remedy = skipped ? "install the tool or add its folder to TOOL_PATH, and run the job again"
                        : "read what the tool said, under `logs`, and run the job again",
      .location = step.location};
  if (step.outcome.starts_with("not run")) finding.remedy = "do this test yourself";
  if (step.outcome == "went down") {
    finding.code = "node-down";
    finding.message = "Slurm lost the node during the acceptance job";
    finding.remedy = "read its console and its BMC's log, repair it, and run the job again";
  }
  return finding;
}

// These tools fail when they find a fault, which another check tells from their output.
bool is_told_elsewhere(const AcceptanceStep& step, const EvidenceFile& file) {
  const bool counters =
      step.path.starts_with("fabric/ibqueryerrors") && step.outcome.ends_with("code 1");
  if ((!counters && !step.path.ends_with("/dcgmi-diag.json")) || mentions(step.path, ".."))
    return false;
  const std::string path = std::filesystem::path(file.path).parent_path() / step.path;
  std::error_code ignored;
  if (step.path.starts_with('/') || !std::filesystem::is_regular_file(path, ignored)) return false;
  if (counters) return true;
  const auto diagnoses = TextStream::open(path, kLargestEvidence).and_then([](TextStream text) {
    return read_dcgm_diag(text);
  });
  return !diagnoses || std::ranges::count(diagnoses->front().results, DiagnosisStatus::kFail,
                                          &DiagnosisResult::status) > 0;
}

std::vector<int> nodes_in(std::string_view hosts, const Roster& roster) {
  if (const std::optional<int> node = roster.find(hosts)) return {*node};
  for (size_t dash = hosts.find('-'); dash != hosts.npos; dash = hosts.find('-', dash + 1)) {
    const std::optional<int> first = roster.find(hosts.substr(0, dash));
    const std::optional<int> second = roster.find(hosts.substr(dash + 1));
    if (first && second) return {*first, *second};
  }
  return {};
}

Inspection inspection_of(const std::vector<AcceptanceStep>& steps) {
  HostFindings findings;
  Value failed = Value::list();
  for (const AcceptanceStep& step : steps) {
    if (step.succeeded()) continue;
    const StepPlace place = place_of(step.path);
    findings.add(std::string(place.host), -1, {finding_of(step, place)});
    failed.push(Value::map({{"path", step.path}, {"outcome", step.outcome}}));
  }
  return {fmt::format("{} of the acceptance job's {} succeeded.",
                      format_integer(std::ssize(steps) - std::ssize(failed.items())),
                      counted(std::ssize(steps), "step")),
          {},
          Value::map({{"steps", steps.size()}, {"failed_steps", failed}}),
          std::move(findings).findings()};
}

void add_step(const AcceptanceStep& step, const Roster& roster, HostFindings& findings) {
  const StepPlace place = place_of(step.path);
  const std::vector<int> nodes = nodes_in(place.host, roster);
  if (nodes.empty()) findings.add(std::string(place.host), -1, {finding_of(step, place)});
  for (const int node : nodes) findings.add(roster.seen_as(node), node, {finding_of(step, place)});
}

CheckResult check_steps(Examination& examination, std::span<const EvidenceFile> files) {
  CheckResult result;
  HostFindings findings;
  int64_t count = 0;
  for (const EvidenceFile& file : files) {
    const auto steps =
        file.open().and_then([](TextStream text) { return read_acceptance_steps(text); });
    if (!steps) {
      append(result.unreadable, steps.error());
      continue;
    }
    result.covers_all = true;
    count += std::ssize(*steps);
    for (const AcceptanceStep& step : *steps) {
      if (!step.succeeded() && !is_told_elsewhere(step, file))
        add_step(step, examination.roster, findings);
    }
  }
  result.summary = counted(count, "step") + " of the acceptance job";
  result.faults = std::move(findings).faults();
  return result;
}

}  // namespace

Format acceptance_steps_format() {
  const auto inspect = [](TextStream& text, const ReadingHints& /*hints*/) {
    return read_acceptance_steps(text).map(inspection_of);
  };
  return {kSteps, is_acceptance_steps, inspect, {"steps.tsv"}};
}

Check steps_check() {
  return {.name = "steps",
          .formats = {kSteps},
          .evidence = "`steps.tsv`",
          .run = check_steps,
          .only_if_given = true};
}

}  // namespace railyard
