// The check `kernel`: what the GPUs' and NVSwitches' drivers have logged.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/gpu_faults.h"
#include "check/nodes/node_evidence.h"
#include "readers/node/kernel_log.h"

namespace railyard {
namespace {

constexpr std::string_view kKernel = "kernel-log";
constexpr std::string_view kManager = "fabric-manager-log";

std::string code_of(const GpuEvent& event) {
  if (event.kind == GpuEventKind::kDriver) return "";
  return fmt::format("{} {}", event.kind == GpuEventKind::kXid ? "Xid" : "SXid", event.code);
}

XidAction action_of(const LoggedGpuEvent* logged) { return logged->first.meaning.action; }

// One fault sets off several codes, so a device has one finding, which leads with the cause.
std::optional<Finding> device_finding(const std::vector<const LoggedGpuEvent*>& events) {
  const XidAction action = action_of(std::ranges::max(events, {}, action_of));
  if (action == XidAction::kIgnore) return std::nullopt;
  const LoggedGpuEvent* cause = std::ranges::max(events, {}, [&](const LoggedGpuEvent* each) {
    return std::tuple(needs_drain(action_of(each)), !each->first.meaning.follows_another,
                      action_of(each), each->first.code != 0);
  });
  const GpuEvent& event = cause->first;
  std::vector<std::string> others;
  for (const LoggedGpuEvent* each : events) {
    const std::string code = code_of(each->first);
    if (others.size() < 8 && !code.empty() && code != code_of(event) &&
        std::ranges::count(others, code) == 0)
      others.push_back(code);
  }
  Finding finding = finding_for(action);
  const bool of_switch = event.kind == GpuEventKind::kSwitchXid || event.bus_id.empty();
  if (of_switch && !needs_drain(action))
    finding.remedy = "jobs can go on; if it recurs, give the log to the node's supplier";
  finding.subject = "the driver";
  if (!event.bus_id.empty()) finding.subject = (of_switch ? "NVSwitch " : "GPU ") + event.bus_id;
  finding.message =
      fmt::format("{}: {} ({}{}){}", finding.subject, event.meaning.words,
                  event.code == 0 ? '`' + abbreviate(event.detail, 100) + '`' : code_of(event),
                  cause->lines > 1 ? ", on " + counted(cause->lines, "line") : "",
                  others.empty() ? "" : ", with " + list_in_words(others, "and"));
  finding.location = cause->location;
  return finding;
}

Findings faults_in(const KernelLog& log) {
  std::map<std::string_view, std::vector<const LoggedGpuEvent*>> by_device;
  for (const LoggedGpuEvent& logged : log.events) by_device[logged.first.bus_id].push_back(&logged);
  Findings findings;
  for (const auto& [device, events] : by_device) {
    if (std::optional<Finding> finding = device_finding(events)) findings.push_back(*finding);
  }
  if (log.unfinished.source && !has_errors(findings)) {
    findings.push_back({.severity = Severity::kWarning,
                        .code = "open-ending",
                        .message = "the log ends with no line end, so it may be cut short",
                        .remedy = "check that the file is whole",
                        .location = log.unfinished});
  }
  return findings;
}

std::string headline_of(int64_t lines, int64_t events, XidAction worst) {
  if (lines == 0) return "The log is empty, so it shows no fault.";
  if (events == 0)
    return fmt::format("No error of a GPU or an NVSwitch in {}.", counted(lines, "line"));
  const char* verdict = "None is a sign of bad hardware.";
  if (worst == XidAction::kWatch) verdict = "Jobs can go on, but the hardware needs watching.";
  if (needs_drain(worst)) verdict = "The hardware needs attention before another job.";
  return fmt::format("{} in {}. {}", counted(events, "error message"), counted(lines, "line"),
                     verdict);
}

Inspection inspection_of(const std::vector<KernelLog>& logs) {
  SummaryTable table{"Events", "llrll", {{"Device", "Code", "Lines", "Action", "Meaning"}}};
  HostFindings findings;
  Value events = Value::list();
  int64_t lines = 0;
  int64_t event_lines = 0;
  XidAction worst = XidAction::kIgnore;
  for (const KernelLog& log : logs) {
    lines += log.lines;
    findings.add(log.host, -1, faults_in(log));
    for (const auto& [event, location, count] : log.events) {
      const auto& [words, action, follows] = event.meaning;
      event_lines += count;
      worst = std::max(worst, action);
      table.rows.push_back({std::string(trim(abbreviate(log.host, 20) + ' ' + event.bus_id)),
                            code_of(event), format_integer(count), std::string(name_of(action)),
                            std::string(words)});
      events.push(Value::map({{"host", text_or_null(log.host)},
                              {"bus_id", event.bus_id},
                              {"kind", name_of(event.kind)},
                              {"code", event.code == 0 ? Value() : Value(event.code)},
                              {"meaning", words},
                              {"action", name_of(action)},
                              {"count", count},
                              {"first_line", location.line},
                              {"process", text_or_null(event.process)},
                              {"detail", event.detail}}));
    }
  }
  return {headline_of(lines, event_lines, worst),
          {table},
          Value::map({{"lines", lines}, {"events", events}}),
          std::move(findings).findings()};
}

Result<Inspection> inspect(TextStream& text, const ReadingHints& /*hints*/) {
  return read_kernel_logs(text).map(inspection_of);
}

CheckResult check_kernel(Examination& examination, std::span<const EvidenceFile> files) {
  NodeEvidence evidence(examination);
  for (const EvidenceFile& file : files) {
    evidence.read(file, read_kernel_logs, [&](int node, const KernelLog& log) {
      // The fabric manager does not hear of a GPU's Xids.
      if (file.format == kKernel) evidence.cover(node);
      evidence.add(node, faults_in(log));
    });
  }
  CheckResult result = std::move(evidence).finish();
  if (!result.seen.empty())
    result.summary = "the kernel's log of " + counted(std::ssize(result.seen), "node");
  return result;
}

}  // namespace

std::vector<Format> kernel_log_formats() {
  return {{kManager, is_fabric_manager_log, inspect},
          {kKernel, is_kernel_log, inspect, {"dmesg.txt"}}};
}

Check kernel_check() {
  return {"kernel", {kKernel, kManager}, "the output of `dmesg`", check_kernel};
}

}  // namespace railyard
