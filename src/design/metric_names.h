// The metrics that railyard defines, and where a node serves them. Rules, dashboards and whatever
// serves them take the names from here. All are gauges, but for those that end in `_total`.
#pragma once

#include <string_view>

namespace railyard {

inline constexpr int kAgentPort = 9410;
inline constexpr int kAmdExporterPort = 5000;

// One series for each state: 1 for the node's, 0 for the others.
inline constexpr std::string_view kNodeStateMetric = "railyard_node_state";
inline constexpr std::string_view kNodeStateLabel = "state";
inline constexpr std::string_view kBusyState = "busy";
inline constexpr std::string_view kIdleState = "idle";
inline constexpr std::string_view kHungState = "hung";
inline constexpr std::string_view kFaultyState = "faulty";
inline constexpr std::string_view kUnknownState = "unknown";
// For how long, without a break, every GPU has been seen to be quiet. A node without a fault is
// idle once this reaches the agent's `--idle-after`. Any doubt, such as a gap, puts it back to 0.
inline constexpr std::string_view kNodeIdleMetric = "railyard_node_idle_seconds";
// The age of the newest sample of the GPUs when it is scraped. Absent until there is one.
inline constexpr std::string_view kGpuSampleAgeMetric = "railyard_gpu_sample_age_seconds";
// How many GPUs that sample holds (0 once it is stale), and how many the node should have.
inline constexpr std::string_view kNodeGpusMetric = "railyard_node_gpus";
inline constexpr std::string_view kNodeExpectedGpusMetric = "railyard_node_expected_gpus";
// 1 for each kind of fault that the node has now, such as `xid-fault` or `gpu-count`.
inline constexpr std::string_view kNodeFaultMetric = "railyard_node_fault";
inline constexpr std::string_view kFaultCodeLabel = "code";
// Whether each of the agent's sources, such as `nvml` or `kernel-log`, can be read.
inline constexpr std::string_view kSourceUpMetric = "railyard_source_up";
inline constexpr std::string_view kSourceLabel = "source";

// The cost of the time that GPUs were seen to be quiet, by the job that held them. The labels are
// empty for GPUs that no job held.
inline constexpr std::string_view kIdleCostMetric = "railyard_idle_cost_usd_total";

// How long a job's recent steps took. The planned job's name is `Deployment::name`.
inline constexpr std::string_view kJobStepMetric = "railyard_job_step_seconds";
inline constexpr std::string_view kJobLossMetric = "railyard_job_loss";
// When the job will end at its recent pace, in seconds since 1970.
inline constexpr std::string_view kJobFinishMetric = "railyard_job_finish_timestamp_seconds";
inline constexpr std::string_view kJobIdLabel = "job_id";
inline constexpr std::string_view kJobNameLabel = "job_name";
inline constexpr std::string_view kJobUserLabel = "user";

// Of the newest whole checkpoint on the shared file system, from `checkpoint latest --metrics`.
inline constexpr std::string_view kCheckpointStepMetric = "railyard_checkpoint_step";
inline constexpr std::string_view kCheckpointTimeMetric = "railyard_checkpoint_timestamp_seconds";

// What the agent posts to OCI Monitoring, for each node and minute: 1 if it is idle, else 0.
inline constexpr std::string_view kOciMetricNamespace = "railyard";
inline constexpr std::string_view kOciIdleMetric = "NodeIdle";

}  // namespace railyard
