#include "ops/reclaim/checks.h"

#include <algorithm>

#include "ops/reclaim/evidence/job_queue.h"
#include "ops/reclaim/state/hold.h"

namespace railyard {
namespace {

Result<void> unless(Findings obstacles) {
  if (obstacles.empty()) return {};
  return fail(std::move(obstacles));
}

}  // namespace

Result<void> ReclaimChecks::find_target() {
  if (!options_.releaser) return {};
  const Result<ReleaseTarget> target = options_.releaser->find();
  if (!target) return fail(target.error());
  if (!report_.target.id.empty() && (target->id != report_.target.id || target->gone)) {
    return fail(reason_to_keep("network-changed",
                               "someone else has terminated or replaced the cluster network"));
  }
  report_.target = *target;
  return {};
}

NodeVerdict ReclaimChecks::survey() {
  const EvidenceOptions& evidence = options_.evidence;
  const Result<NodeSurvey> answers = evidence.prometheus.empty()
                                         ? ask_agents(options_.nodes, evidence, around_)
                                         : ask_prometheus(evidence, around_);
  if (!answers) return {.obstacles = answers.error()};
  const Seconds oldest = around_.steady() - evidence.max_age;
  // The spell must reach back to the first check, or work could come and go during a long archive.
  NodeVerdict verdict = judge_nodes(options_.nodes, *answers,
                                    {.cluster = options_.cluster,
                                     .gpus = options_.gpus_per_node,
                                     .idle = std::max(options_.idle_after, oldest - began_),
                                     .sampled_since = oldest});
  report_.idle_nodes = verdict.idle_nodes;
  return verdict;
}

Result<void> ReclaimChecks::cluster_is_idle() {
  Findings obstacles = survey().obstacles;
  append(obstacles, obstacles_in_queue(options_.squeue));
  append(obstacles, obstacles_in_hold(options_.state_folder, around_.now()));
  return unless(std::move(obstacles));
}

Result<void> ReclaimChecks::no_hold() const {
  return unless(obstacles_in_hold(options_.state_folder, around_.now()));
}

// It ends within `max_age`, by when a sample is either new or stale.
Result<void> ReclaimChecks::idle_in_new_samples() {
  const Seconds since = around_.steady();
  while (true) {
    const NodeVerdict verdict = survey();
    if (!verdict.obstacles.empty()) return fail(verdict.obstacles);
    if (verdict.oldest_sample >= since) return {};
    const Seconds behind = since - verdict.oldest_sample;
    if (Result<void> waited = wait(std::clamp(behind, 0.1 * kSecond, 5 * kSecond)); !waited) {
      return waited;
    }
  }
}

Result<void> ReclaimChecks::wait(Seconds time) const {
  const Seconds end = around_.steady() + time;
  do {
    if (!around_.pause(std::clamp(end - around_.steady(), Seconds{}, kSecond))) {
      return fail(reason_to_keep("stopped", "railyard was told to stop"));
    }
    if (Result<void> free = no_hold(); !free) return free;
  } while (around_.steady() < end);
  return {};
}

}  // namespace railyard
