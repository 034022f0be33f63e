// Whether the cluster is doing the work that it was designed for: storage, speed and idleness.
#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "design/metric_names.h"
#include "emit/nodes.h"
#include "emit/targets/monitoring/watch.h"

namespace railyard {
namespace {

// These thresholds are our own choices.
constexpr Seconds kPatience = 15 * kMinute;
constexpr int kSlowSteps = 5;
constexpr double kExtraWait = 0.1;  // of the time, beyond what the design expects
constexpr int kStarvedPercent = 70;
constexpr double kLeastFreeShare = 0.05;
constexpr double kFormattingLoss = 0.1;

Seconds whole_minutes(Seconds time) { return std::ceil(time / kMinute) * kMinute; }

void add_file_system(RuleGroup& rules, const Design& design, const StorageTier& tier) {
  const std::string mount = shared_mount(design);
  const std::string size = series("node_filesystem_size_bytes", mount);
  rules.add({"StorageUnmounted", Urgency::kCritical,
             fmt::format("max by (node) (up{{job='node'}} == 1) unless on (node) {}", size),
             5 * kMinute, "<node> has lost the shared file system.",
             "Drain the node and mount it again. If every node has lost it, check its servers."});
  const Bytes needed = tier.needed.capacity;
  const Bytes least = (1 - kFormattingLoss) * std::min(needed, tier.provided.capacity);
  rules.add(
      {"StorageTooSmall", Urgency::kWarning,
       fmt::format("max by (mountpoint) ({}) < {:.0f}", size, least.base_units()), kPatience,
       fmt::format("<mountpoint> holds <value>B, and the design needs {}.", format_bytes(needed)),
       "Grow the file system, or keep fewer checkpoints."});
  const Bytes room = std::max(design.storage.checkpoint, kLeastFreeShare * needed);
  rules.add({"StorageFull", Urgency::kCritical,
             fmt::format("min by (mountpoint) ({}) < {:.0f}",
                         series("node_filesystem_avail_bytes", mount), room.base_units()),
             5 * kMinute,
             fmt::format("<mountpoint> has <value>B free, and the design needs {} in hand.",
                         format_bytes(room)),
             "Move old checkpoints to the object store before the next save fails."});
}

// It waits out a restart, during which every node rightly does nothing but read.
void add_starvation(RuleGroup& rules, const Design& design) {
  const DataLoading& loading = design.storage.loading;
  const double expected = loading.wait / (1 + loading.wait);
  const std::string need =
      design.work ? fmt::format(" The job needs {} in all.", format_throughput(loading.rate)) : "";
  rules.add(
      {"StorageStarved", Urgency::kWarning,
       fmt::format("100 * max by (node) (rate(node_pressure_io_waiting_seconds_total[5m])) > "
                   "{:.3g} and avg by (node) (avg_over_time(gpu:busy:percent[5m])) < {}",
                   100 * (expected + kExtraWait), kStarvedPercent),
       whole_minutes(kPatience + design.storage.times.restore),
       "<node> waits for storage <value>% of the time, and its GPUs are short of work." + need,
       "Look for another reader of the file system, a failed drive, or too few loader "
       "workers."});
}

void add_speed(RuleGroup& rules, const Design& design, const Deployment& deployment) {
  const StepEstimate& step = design.work.value().step;
  const Seconds slowest = slowest_expected_step(design);
  rules.add({"JobSlow", Urgency::kWarning,
             fmt::format("{} > {:.4g}", planned_step(deployment), slowest / kSecond),
             whole_minutes(std::max(kPatience, kSlowSteps * slowest)),
             fmt::format("Job <{}> takes <value>s a step. The prediction is {}, and under {} nine "
                         "times in ten.",
                         kJobIdLabel, format_duration(step.time), format_duration(slowest)),
             "Look for a throttled GPU or a bad link. If there is none, give the measured step to "
             "`railyard calibrate` for a new finish date."});
}

// The age passes the limit when a save is overdue. The alert then waits for as long as a job that
// has only just started would need to make its first checkpoint safe.
void add_checkpoint_age(RuleGroup& rules, const Design& design) {
  const CheckpointTimes& times = design.storage.times;
  const Seconds interval = design.work.value().run.checkpoint_interval;
  const Seconds due = interval + times.blocking + times.draining;
  rules.add({"CheckpointStale", Urgency::kCritical,
             fmt::format("time() - max({}) > {:.0f} and on () count(max by (node) "
                         "(max_over_time(gpu:busy:percent[10m])) > {:g}) >= {}",
                         kCheckpointTimeMetric, due / kSecond, 100 * design.spec.deploy.idle.below,
                         design.cluster.nodes),
             whole_minutes(kPatience + due + times.restore),
             fmt::format("The job runs, and has saved no whole checkpoint for over {}. The design "
                         "has one every {}.",
                         format_duration(due + kPatience), format_duration(interval)),
             "Read `checkpoints-JOB.txt` in the job's folder. `railyard checkpoint latest` says "
             "what newer ones lack."});
}

// Only a node that reports every one of its GPUs has a value, so silence is never idleness.
void add_idleness(RuleGroup& rules, const Design& design, const Deployment& deployment) {
  const IdleRule& idle = design.spec.deploy.idle;
  rules.record("node:idle:bool",
               fmt::format("(max by (node) (gpu:busy:percent) < bool {:g}) and count by (node) "
                           "(gpu:busy:percent) >= {}",
                           100 * idle.below, design.resolved.equipment.shape().gpus));
  const std::string spell =
      fmt::format("under {:g}% busy for {}", 100 * idle.below, format_duration(idle.after));
  rules.add({"ClusterIdle", Urgency::kWarning,
             fmt::format("sum(node:idle:bool) >= {}", deployment.nodes.size()), idle.after,
             fmt::format("Every GPU of the cluster has been {}.", spell),
             "See whether the job has ended or is stuck in the queue. If the work is done, give "
             "the nodes back."});
  if (deployment.nodes.size() == 1) return;
  const int spares = design.cluster.spare_nodes;
  // A mix of jobs leaves nodes idle by design.
  rules.add({"NodesIdle", design.mix ? Urgency::kInfo : Urgency::kWarning,
             fmt::format("sum(node:idle:bool) > {}", spares), idle.after,
             fmt::format("More nodes than the {} have been {}; now <value> are.",
                         counted(spares, "spare"), spell),
             "The query `node:idle:bool == 1` names them. Give them work, or give them back."});
}

}  // namespace

std::string shared_mount(const Design& design) {
  return "mountpoint=" + promql_text(mount_point(design.spec.deploy.shared_path));
}

std::string planned_step(const Deployment& deployment) {
  return fmt::format("max by ({}, {}) ({}{{{}='{}'}})", kJobIdLabel, kJobUserLabel, kJobStepMetric,
                     kJobNameLabel, deployment.name);
}

Seconds slowest_expected_step(const Design& design) {
  return design.work.value().step.time_high() * (1 + design.storage.loading.wait);
}

RuleGroup work_rules(const Design& design, const Deployment& deployment) {
  RuleGroup rules("work");
  rules.record("gpu:busy:percent",
               fmt::format("max by (node, gpu) ({})", gpu_readings(design).busy_percent));
  if (const StorageTier* tier = design.storage.tier(StorageKind::kParallelFileSystem)) {
    add_file_system(rules, design, *tier);
  }
  add_starvation(rules, design);
  if (design.work) add_speed(rules, design, deployment);
  if (design.work && !design.mix) add_checkpoint_age(rules, design);
  add_idleness(rules, design, deployment);
  return rules;
}

}  // namespace railyard
