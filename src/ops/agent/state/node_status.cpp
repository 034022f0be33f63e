#include "ops/agent/state/node_status.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/text.h"
#include "base/timestamp.h"
#include "base/version.h"
#include "ops/agent/agent_identity.h"

namespace railyard {
namespace {

template <typename T>
Value known(const std::optional<T>& number) {
  return number && std::isfinite(*number) ? Value(*number) : Value();
}

template <typename Q>
std::optional<double> in(const std::optional<Q>& amount, Q unit) {
  return amount ? std::optional(*amount / unit) : std::nullopt;
}

Value job_to_value(const JobStatus& status) {
  const JobPace pace = status.pace.value_or(JobPace());
  return Value::map(
      {{"id", status.job.id},
       {"name", status.job.name},
       {"user", status.job.user},
       {"started_at", status.job.started.empty() ? Value() : Value(status.job.started)},
       {"gpus", Value::list({status.job.gpus.begin(), status.job.gpus.end()})},
       {"hung", status.hung},
       {"step", known(pace.step)},
       {"total_steps", known(pace.total_steps)},
       {"step_time_s", known(in(pace.step_time, kSecond))},
       {"loss", known(pace.loss)},
       {"silent_s", status.pace ? Value(pace.silent_for / kSecond) : Value()},
       {"finish_at", status.finish ? Value(format_timestamp(*status.finish)) : Value()}});
}

using Labels = std::vector<std::pair<std::string_view, std::string>>;

// One byte that is not UTF-8 would make Prometheus refuse the whole page.
std::string label_value(std::string_view bytes) {
  const Result<Source> text = decode_source("", printable(bytes));
  return replace_all(replace_all(text ? (*text)->text : "?", "\\", "\\\\"), "\"", "\\\"");
}

std::string sample_value(double value) {
  if (std::isnan(value)) return "NaN";
  if (std::isinf(value)) return value > 0 ? "+Inf" : "-Inf";
  return fmt::format("{}", value);
}

// Each family's samples must be added together.
class Exposition {
 public:
  void family(std::string_view name, std::string_view help) {
    name_ = name;
    heading_ = fmt::format("# HELP {0} {1}\n# TYPE {0} {2}\n", name, help,
                           name.ends_with("_total") ? "counter" : "gauge");
  }

  void add(std::optional<double> value, const Labels& labels = {}) {
    if (!value) return;
    std::vector<std::string> pairs;
    for (const auto& [label, text] : labels) {
      pairs.push_back(fmt::format("{}=\"{}\"", label, label_value(text)));
    }
    text_ += fmt::format("{}{}{} {}\n", std::exchange(heading_, ""), name_,
                         pairs.empty() ? "" : '{' + join(pairs, ",") + '}', sample_value(*value));
  }

  const std::string& text() const { return text_; }

 private:
  std::string_view name_;
  std::string heading_;
  std::string text_;
};

void expose_node(const NodeStatus& status, Exposition& out) {
  out.family(kAgentInfoMetric, "1, with the names of the node and of its design's cluster.");
  out.add(1, {{kNodeNameLabel, status.node},
              {kClusterNameLabel, status.cluster},
              {"version", std::string(tool_version())}});
  out.family(kNodeStateMetric, "1 for the node's state, and 0 for the others.");
  for (const auto& [state, name] : names_of(NodeState{})) {
    out.add(state == status.verdict.state, {{kNodeStateLabel, std::string(name)}});
  }
  out.family(kNodeIdleMetric, "For how long every GPU has been seen to be quiet.");
  out.add(status.verdict.idle_for / kSecond);
  out.family(kGpuSampleAgeMetric, "The age of the newest sample of the GPUs.");
  out.add(in(status.sample_age, kSecond));
  out.family(kNodeGpusMetric, "The GPUs in the newest sample; 0 once it is stale.");
  out.add(status.evidence.gpus ? status.evidence.gpus->size() : 0);
  out.family(kNodeExpectedGpusMetric, "The design's GPUs, or the most that have been seen.");
  if (status.expected_gpus > 0) out.add(status.expected_gpus);
  out.family(kNodeFaultMetric, "1 for each kind of fault that the node has.");
  for (const std::string& code : node_fault_codes()) {
    if (std::ranges::count(status.faults, code, &Finding::code) > 0) {
      out.add(1, {{kFaultCodeLabel, code}});
    }
  }
  out.family(kSourceUpMetric, "Whether the source's last reading is good and fresh.");
  for (const SourceStatus& source : status.sources) {
    out.add(source.trouble.empty(), {{kSourceLabel, std::string(name_of(source.source))}});
  }
}

void expose_hardware(const NodeReadings& evidence, Exposition& out) {
  const GpuSample gpus = evidence.gpus.value_or(GpuSample());
  out.family("railyard_gpu_busy_ratio", "The share of the time in which a kernel ran.");
  for (const GpuActivity& gpu : gpus) {
    if (!gpu.mig) out.add(gpu.busy, {{"gpu", std::to_string(gpu.index)}});
  }
  out.family("railyard_gpu_tensor_ratio",
             "The share of the time in which the tensor cores worked.");
  for (const GpuActivity& gpu : gpus) out.add(gpu.tensor, {{"gpu", std::to_string(gpu.index)}});
  out.family("railyard_gpu_xids_total", "Xid lines in the kernel's log.");
  for (const SeenXid& xid : evidence.xids) {
    out.add(xid.count, {{"pci", xid.gpu}, {"xid", std::to_string(xid.code)}});
  }
  const RdmaPortStates ports = evidence.ports.value_or(RdmaPortStates());
  out.family("railyard_port_up", "Whether the RDMA port is active.");
  for (const RdmaPortState& port : ports) {
    out.add(port.active, {{"device", port.device}, {"port", port.port}});
  }
  out.family("railyard_port_errors_total", "The RDMA port's error counters, by their own names.");
  for (const RdmaPortState& port : ports) {
    for (const auto& [counter, count] : port.errors) {
      out.add(count, {{"device", port.device}, {"port", port.port}, {"kind", counter}});
    }
  }
}

Labels job_labels(const std::string& id, const std::string& name, const std::string& user) {
  return {{kJobIdLabel, id}, {kJobNameLabel, name}, {kJobUserLabel, user}};
}

void expose_idleness(const NodeStatus& status, Exposition& out) {
  const auto each_account = [&](double scale) {
    for (const IdleAccount& account : status.idle_accounts) {
      out.add(scale * (account.gpu_time / kSecond),
              job_labels(account.job_id, account.job_name, account.user));
    }
  };
  out.family("railyard_idle_gpu_seconds_total", "The time in which GPUs were quiet, by holder.");
  each_account(1);
  out.family(kIdleCostMetric, "The cost in US dollars of the time in which GPUs were quiet.");
  if (status.gpu_price) each_account(*status.gpu_price * kSecond / kUsd);
}

void expose_jobs(const std::vector<JobStatus>& jobs, Exposition& out) {
  const auto each_job = [&](std::string_view name, std::string_view help, auto figure) {
    out.family(name, help);
    for (const JobStatus& status : jobs) {
      if (!status.pace) continue;
      out.add(figure(*status.pace, status),
              job_labels(status.job.id, status.job.name, status.job.user));
    }
  };
  each_job(kJobStepMetric, "The median time of the job's recent steps.",
           [](const JobPace& pace, auto&) { return in(pace.step_time, kSecond); });
  each_job("railyard_job_last_step", "The last step in the job's log.",
           [](const JobPace& pace, auto&) { return pace.step; });
  each_job(kJobLossMetric, "The last loss in the job's log.",
           [](const JobPace& pace, auto&) { return pace.loss; });
  each_job("railyard_job_silent_seconds", "The time since the job's log last showed progress.",
           [](const JobPace& pace, auto&) { return pace.silent_for / kSecond; });
  each_job(kJobFinishMetric, "When the job will end at its recent pace.",
           [](auto&, const JobStatus& status) { return in(status.finish, kSecond); });
}

}  // namespace

Value status_to_value(const NodeStatus& status) {
  Value gpus = Value::list();
  for (const GpuActivity& gpu : status.evidence.gpus.value_or(GpuSample())) {
    gpus.push(Value::map({{"index", gpu.index},
                          {"busy", known(gpu.busy)},
                          {"tensor", known(gpu.tensor)},
                          {"memory_traffic", known(gpu.memory)},
                          {"mig", gpu.mig}}));
  }
  Value ports = Value::list();
  for (const RdmaPortState& port : status.evidence.ports.value_or(RdmaPortStates())) {
    ports.push(Value::map({{"device", port.device},
                           {"port", port.port},
                           {"active", port.active},
                           {"rate_gbps", known(in(port.rate, kGbps))}}));
  }
  Value jobs = Value::list();
  for (const JobStatus& job : status.jobs) jobs.push(job_to_value(job));
  Value sources = Value::list();
  for (const SourceStatus& source : status.sources) {
    sources.push(Value::map({{"name", name_of(source.source)},
                             {"up", source.trouble.empty()},
                             {"trouble", source.trouble}}));
  }
  return Value::map({{"kind", "agent"},
                     {"node", status.node},
                     {"cluster", status.cluster.empty() ? Value() : Value(status.cluster)},
                     {"state", name_of(status.verdict.state)},
                     {"reason", status.verdict.reason},
                     {"idle_s", status.verdict.idle_for / kSecond},
                     {"sample_age_s", known(in(status.sample_age, kSecond))},
                     {"expected_gpus", status.expected_gpus},
                     {"usd_per_gpu_hour", known(in(status.gpu_price, kUsd / kHour))},
                     {"gpus", gpus},
                     {"ports", ports},
                     {"jobs", jobs},
                     {"sources", sources}});
}

std::string status_to_metrics(const NodeStatus& status) {
  Exposition out;
  expose_node(status, out);
  expose_hardware(status.evidence, out);
  expose_idleness(status, out);
  expose_jobs(status.jobs, out);
  return out.text();
}

}  // namespace railyard
