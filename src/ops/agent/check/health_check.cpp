#include "ops/agent/check/health_check.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "http/http_client.h"
#include "ops/stored_format.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr Seconds kLongestCommand = 7 * kSecond;
constexpr Seconds kLongestRequest = 3 * kSecond;

void warn_of(Findings findings, Findings& warnings) {
  for (Finding& finding : findings) finding.severity = Severity::kWarning;
  append(warnings, std::move(findings));
}

NodeStatus read_once(AgentOptions options, const AgentHooks& hooks) {
  std::erase_if(options.watch.sources,
                [](AgentSource source) { return source >= AgentSource::kSlurm; });
  options.state_file.clear();  // the check has the last word on what is forgiven
  const NodeAgent agent(options, {hooks.now, [](const std::string&) {}});
  agent.await_readings();
  return agent.status();
}

class Check {
 public:
  Check(const AgentOptions& agent, const CheckOptions& options, const AgentHooks& hooks)
      : agent_(agent),
        options_(options),
        hooks_(hooks),
        slurm_(agent.places.slurm, agent.watch.node, kLongestCommand) {}

  CheckReport run() && {
    report_.status = read_once(agent_, hooks_);
    load();
    // Asked last, so that little time is left for a person to act in between.
    std::optional<SlurmNodeView> node;
    if (options_.asks_slurm) {
      const Result<SlurmNodeView> shown = slurm_.node();
      if (shown) node = *shown;
      if (!shown) append(report_.errors, shown.error());
    }
    if (node) notice_return(*node, record_);
    const bool complete = find_faults();
    if (node) {
      report_.decision =
          decide_drain(*node, report_.status.faults, complete, hooks_.now().wall, record_);
      if (report_.decision.action == CheckAction::kDrain) report_.reason = record_.reason;
    }
    save();
    if (!options_.dry_run) act();
    if (node && options_.requeue_hung) requeue_a_hung_job();
    return std::move(report_);
  }

 private:
  // Without its record it can still drain, and only never returns the node.
  void load() {
    const Result<CheckRecord> loaded = load_check_record(agent_.state_file);
    if (!loaded) warn_of(loaded.error(), report_.warnings);
    const std::string trouble = loaded ? "" : loaded.error().front().code;
    may_save_ = options_.asks_slurm && !options_.dry_run && trouble != kNewerFormat &&
                trouble != kNotACheckRecord;
    record_ = loaded.value_or(CheckRecord());
    record_.note_boot(read_boot_id(agent_.places.procfs));
  }

  void save() {
    if (!may_save_) return;
    const Result<void> saved = save_check_record(agent_.state_file, record_);
    may_save_ = saved.has_value();
    if (!saved) warn_of(saved.error(), report_.warnings);
  }

  // Gives whether every source was read.
  bool find_faults() {
    NodeStatus& status = report_.status;
    status.evidence.xids = record_.reckon(status.evidence.xids);
    record_.remember(status.evidence.xids);
    status.faults = node_faults(agent_.watch.baseline, status.evidence);
    bool complete = true;
    bool gpus_unread = false;
    for (const auto& [source, trouble] : status.sources) {
      if (trouble.empty() || (reads_gpus(source) && status.evidence.gpus)) continue;
      complete = false;
      report_.warnings.push_back({.severity = Severity::kWarning,
                                  .code = "unchecked",
                                  .subject = std::string(name_of(source)),
                                  .message = fmt::format("{}: {}", name_of(source), trouble),
                                  .remedy = "mend it, or leave it out of `--sources`"});
      gpus_unread = gpus_unread || reads_gpus(source);
    }
    if (gpus_unread && agent_.watch.baseline.gpus > 0) {
      status.faults.push_back({.code = std::string(kGpusUnreadable),
                               .subject = "GPUs",
                               .message = "the GPUs cannot be read",
                               .remedy = "see whether the driver is loaded and answers; reboot"});
    }
    std::erase_if(status.faults, [&](const Finding& fault) {
      return std::ranges::count(agent_.watch.ignored, fault.code) > 0;
    });
    return complete;
  }

  void act() {
    const CheckAction action = report_.decision.action;
    if (action == CheckAction::kNone) return;
    const bool drains = action == CheckAction::kDrain;
    hooks_.log(drains ? fmt::format("draining {}: {}", agent_.watch.node, record_.reason)
                      : fmt::format("returning {}, which has passed again", agent_.watch.node));
    if (const Result<void> done = drains ? slurm_.drain(record_.reason) : slurm_.resume(); !done) {
      append(report_.errors, done.error());
      report_.decision = {};
      return;
    }
    record_.seen_drained = drains;
    record_.passes = 0;
    if (drains) record_.drains.push_back(hooks_.now().wall / kSecond);
    if (!drains) record_.reason.clear();
    save();
  }

  // Only the node that reads the job's log decides, so that one node does, and progress can veto
  // it.
  bool is_hung_here(const Value& job) const {
    if (!value_under(job, "hung").boolean() || !value_under(job, "silent_s").is_number())
      return false;
    const GpuSample gpus = report_.status.evidence.gpus.value_or(GpuSample());
    return std::ranges::any_of(value_under(job, "gpus").items(), [&](const Value& held) {
      const auto gpu = std::ranges::find(gpus, held.number(), &GpuActivity::slurm_index);
      return gpu != gpus.end() && is_spinning(*gpu);
    });
  }

  void requeue_a_hung_job() {
    const Result<Value> status =
        fetch_http({.url = options_.agent_url}, {.timeout = kLongestRequest})
            .and_then([](std::string body) {
              return parse_json(make_source("/status", std::move(body)));
            });
    if (!status) return warn_of(status.error(), report_.warnings);
    const std::vector<Value>& jobs = value_under(*status, "jobs").items();
    const auto hung =
        std::ranges::find_if(jobs, [&](const Value& job) { return is_hung_here(job); });
    if (hung == jobs.end()) return;
    // It may have been requeued already, and be running again under the same id.
    const NodeJob job{value_under(*hung, "id").text(), value_under(*hung, "started_at").text()};
    const Result<NodeJobs> running = slurm_.running_jobs();
    if (!running) return append(report_.errors, running.error());
    if (std::ranges::count(*running, job.key(), &NodeJob::key) == 0) return;
    if (!options_.dry_run) {
      hooks_.log(fmt::format("requeueing job {}, which has hung", job.id));
      const Result<void> done = slurm_.requeue(job.id);
      if (!done) return append(report_.errors, done.error());
    }
    report_.requeued.push_back(job.id);
  }

  const AgentOptions& agent_;
  const CheckOptions& options_;
  const AgentHooks& hooks_;
  SlurmNodeClient slurm_;
  CheckRecord record_;
  bool may_save_ = false;
  CheckReport report_;
};

}  // namespace

CheckReport check_node(AgentOptions agent, const CheckOptions& options, const AgentHooks& hooks) {
  agent.once = true;
  return Check(agent, options, hooks).run();
}

}  // namespace railyard
