#include "cli/agent/agent_view.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

std::string share(const std::optional<double>& fraction) {
  return fraction ? fmt::format("{:.0f}%", 100 * *fraction) : "?";
}

std::string gpu_table(const NodeStatus& status) {
  if (!status.evidence.gpus || status.evidence.gpus->empty()) return "";
  TextTable table("rrrrl");
  table.add({"GPU", "Busy", "Tensor", "Memory traffic", ""});
  for (const GpuActivity& gpu : *status.evidence.gpus) {
    const char* note = gpu.mig ? "MIG" : "";
    table.add({std::to_string(gpu.index), share(gpu.busy), share(gpu.tensor), share(gpu.memory),
               gpu.lost ? "lost" : note});
  }
  return '\n' + table.render();
}

std::string job_line(const JobStatus& status) {
  const NodeJob& job = status.job;
  std::string text =
      fmt::format("{} {}{}, with {}", job.id, job.name, job.user.empty() ? "" : " of " + job.user,
                  counted(std::ssize(job.gpus), "GPU"));
  const JobPace pace = status.pace.value_or(JobPace());
  if (pace.step) text += "; step " + format_integer(*pace.step);
  if (pace.step && pace.total_steps) text += " of " + format_integer(*pace.total_steps);
  if (pace.step_time) text += ", " + format_duration(*pace.step_time) + " each";
  if (pace.loss) text += fmt::format(", loss {:.4g}", *pace.loss);
  if (status.finish) text += ", to end on " + format_date(*status.finish);
  return labelled("Job", text);
}

std::string details(const NodeStatus& status, bool with_troubles) {
  std::string text;
  if (const auto& ports = status.evidence.ports; ports && !ports->empty()) {
    text += labelled("Ports", fmt::format("{} of {} active",
                                          std::ranges::count(*ports, true, &RdmaPortState::active),
                                          ports->size()));
  }
  for (const JobStatus& job : status.jobs) text += job_line(job);
  if (status.gpu_price && status.expected_gpus > 0) {
    text += labelled("Cost", format_usd(*status.gpu_price * kHour * status.expected_gpus) +
                                 " for each hour of this node");
  }
  std::vector<std::string> read;
  std::string unread;
  for (const auto& [source, trouble] : status.sources) {
    if (trouble.empty()) {
      read.emplace_back(name_of(source));
    } else if (with_troubles) {
      unread += labelled("Not read", fmt::format("{}: {}", name_of(source), trouble));
    }
  }
  return '\n' + text + labelled("Read", join(read, ", ")) + unread;
}

std::string action_in_words(const CheckReport& report, const CheckOptions& options) {
  if (!options.asks_slurm) {
    return "Slurm was not told: that takes SLURMD_NODENAME or `--node`, and the source `slurm`.";
  }
  switch (report.decision.action) {
    case CheckAction::kDrain:
      return fmt::format("{} with the reason \"{}\".",
                         options.dry_run ? "It would be drained" : "It was drained", report.reason);
    case CheckAction::kResume:
      return options.dry_run ? "It would be returned to service." : "It was returned to service.";
    case CheckAction::kNone:
      break;
  }
  return report.decision.note.empty() ? "" : capitalised(report.decision.note) + '.';
}

}  // namespace

std::string agent_view(const NodeStatus& status) {
  return paragraph(fmt::format("{} is {}: {}.", status.node, name_of(status.verdict.state),
                               status.verdict.reason)) +
         gpu_table(status) + details(status, true);
}

std::string check_view(const CheckReport& report, const CheckOptions& options) {
  const NodeStatus& status = report.status;
  const bool unchecked = std::ranges::count(report.warnings, "unchecked", &Finding::code) > 0;
  std::string text =
      fmt::format("{} has {}{}. {}", status.node,
                  status.faults.empty() ? "no fault" : counted(std::ssize(status.faults), "fault"),
                  unchecked ? " in what could be read" : "", action_in_words(report, options));
  for (const std::string& job : report.requeued) {
    text += fmt::format(" Job {} has hung, and {} requeued.", job,
                        options.dry_run ? "would be" : "was");
  }
  return paragraph(trim(text)) + details(status, false);
}

}  // namespace railyard
