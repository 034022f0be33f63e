#include "sim/run/run_study.h"

#include <cmath>

#include "cluster/reliability/failures.h"

namespace railyard {

RunModel planned_run(const Cluster& cluster, const RunEstimate& run, double sigma,
                     const Storage& storage, const ReliabilityOptions& options) {
  return {.training = run.breakdown.training,
          .sigma = sigma,
          .data_wait = run.breakdown.waiting_for_data / run.breakdown.training,
          .checkpoint_interval = run.checkpoint_interval,
          .checkpoint = storage.times,
          .restart = options.restart,
          .spare_nodes = cluster.spare_nodes,
          .failures = {.rate = failure_rate(cluster.gpus(), options),
                       .hardware_share = options.hardware_share,
                       .repair = repair_time(cluster.owned(), options)}};
}

RunCost::RunCost(const Cost& cost, const RunEstimate& run, double confidence, int planned_nodes)
    : planned_(cost.total),
      planned_length_(cost.period),
      slope_(cost.total / cost.period),
      planned_nodes_(planned_nodes) {
  const Seconds longer = run.finish.quantile(confidence) - run.p50;
  if (std::abs(cost.period / run.p50 - 1) < 1e-6 && longer > 1e-3 * run.p50) {
    slope_ = (cost.total_at_confidence - cost.total) / longer;
  }
}

Usd RunCost::of(Seconds length, int extra_nodes) const {
  return (planned_ + slope_ * (length - planned_length_)) *
         (1 + 1.0 * extra_nodes / planned_nodes_);
}

Result<std::vector<RunTrial>> run_trials(const RunModel& model, const RunReplays& base,
                                         const RunCost& cost, int extra_nodes, uint64_t seed) {
  RunModel spare = model;
  ++spare.spare_nodes;
  RunModel faster = model;
  CheckpointTimes& times = faster.checkpoint;
  // Where nothing drains afterwards, it is the store that a save waits for.
  (times.draining > Seconds() ? times.draining : times.blocking) /= 2;
  times.restore /= 2;

  std::vector<RunTrial> trials{{.change = "one more spare node"},
                               {.change = "storage twice as fast", .priced = false}};
  const Seconds before = base.mean.total();
  for (size_t i = 0; i < trials.size(); ++i) {
    const RunModel& changed = i == 0 ? spare : faster;
    const Result<RunReplays> replays =
        replay_run(changed, static_cast<int>(base.finishes.size()), seed);
    if (!replays) return fail(replays.error());
    const Seconds after = replays->mean.total();
    trials[i].sooner = before - after;
    trials[i].saved = cost.of(before, extra_nodes) -
                      cost.of(after, extra_nodes + changed.spare_nodes - model.spare_nodes);
  }
  return trials;
}

}  // namespace railyard
