#include "planner/mix/replays.h"

#include <algorithm>
#include <cmath>

#include "cluster/reliability/failures.h"
#include "planner/quotes/contract.h"
#include "sim/in_parallel.h"
#include "sim/random.h"

namespace railyard {
namespace {

constexpr double kUsualOnTime = 0.99;
// A job with no limit may wait this long, or as long as it runs.
constexpr Seconds kUsualWait = kDay;
// Assumed of a job that is given as GPUs and hours, to space its checkpoints.
constexpr Seconds kUsualSave = 30 * kSecond;
constexpr Seconds kGiveUp = 30 * kYear;
constexpr Seconds kRounding = kMillisecond;

// Long mixes average their luck within a replay, so they need fewer.
constexpr double kRunsReplayed = 40'000;
constexpr double kFewestReplays = 20;
constexpr double kUsualReplays = 100;
constexpr int kReplaysAtOnce = 4;

int replay_count(const ResolvedSpec& spec) {
  double runs = 1;
  for (const JobStream& stream : spec.streams) runs += static_cast<double>(stream.runs.size());
  const double to_resolve_confidence = std::round(1 / (1 - spec.spec.goal.confidence));
  return static_cast<int>(std::max(std::clamp(kRunsReplayed / runs, kFewestReplays, kUsualReplays),
                                   to_resolve_confidence));
}

double normal_quantile(double probability) {
  const LogNormalTime unit{kSecond, 1};
  return std::log(FinishTime{1, unit, unit}.quantile(probability) / kSecond);
}

void add_failures(QueuedJob& queued, const SizedJob& sized, const ClusterOptions& options) {
  queued.restart = options.reliability.restart;
  if (sized.model) {
    const CheckpointTimes& times = sized.model->storage.times;
    queued.checkpoint_interval = sized.model->run.checkpoint_interval + times.blocking;
    queued.restart += times.restore + times.draining;
  } else if (const PerSecond rate = failure_rate(queued.gpus, options.reliability);
             rate > PerSecond{}) {
    queued.checkpoint_interval =
        options.checkpoint.interval.value_or(best_checkpoint_interval(rate, kUsualSave));
  }
}

int share_of(double share, size_t count) {
  return static_cast<int>(share * static_cast<double>(count) + 1e-9);
}

}  // namespace

Seconds MixReplay::start_of(size_t run) const {
  return outcome.jobs[run].start.value_or(std::max(kGiveUp, queued[run].release));
}

Seconds MixReplay::finish_of(size_t run) const {
  return outcome.jobs[run].finish.value_or(std::max(kGiveUp, queued[run].release));
}

Replays::Replays(const ResolvedSpec& spec, const Supply& supply, const Workload& workload)
    : spec_(spec), supply_(supply), workload_(workload), errors_{0} {
  const int count = replay_count(spec);
  for (int i = 0; i < count; ++i) errors_.push_back(normal_quantile(1 - (i + 0.5) / count));
}

void Replays::submit(MixReplay& replay, size_t job, int index) const {
  const JobChoices& choices = spec_.spec.jobs[job];
  const SizedJob& sized = workload_[job];
  const double error = sized.model ? std::exp(sized.model->step.sigma * errors_[index]) : 1;
  Random random(~scramble(spec_.spec.seed) + index, job);
  for (const Submission& run : spec_.streams[job].runs) {
    const Seconds submitted =
        shift_of(choices, supply_.start_delay) + run.earliest + (1 - random.uniform()) * run.spread;
    QueuedJob queued{sized.gpus_of(run), std::max(submitted, supply_.start_delay),
                     error * sized.length_of(run), choices.priority};
    // A logged length has its mishaps in it.
    if (choices.sacct.empty()) add_failures(queued, sized, spec_.spec.options);
    replay.runs.push_back({static_cast<int>(job), submitted});
    replay.queued.push_back(queued);
  }
}

void Replays::judge(MixReplay& replay) const {
  const Goal& goal = spec_.spec.goal;
  replay.late_runs.resize(workload_.size());
  for (size_t i = 0; i < replay.runs.size(); ++i) {
    const auto [job, submitted] = replay.runs[i];
    const std::optional<Seconds>& allowance = spec_.streams[job].allowance;
    const std::optional<Seconds>& max_wait = spec_.spec.jobs[job].max_wait;
    const Seconds start = replay.start_of(i) - kRounding;
    bool late = !replay.outcome.jobs[i].finish;
    if (allowance) late = late || replay.finish_of(i) - kRounding > submitted + *allowance;
    if (max_wait) late = late || start > submitted + *max_wait;
    if (!allowance && !max_wait) {
      const QueuedJob& queued = replay.queued[i];
      const Seconds usual = goal.max_wait.value_or(std::max(kUsualWait, queued.work));
      late = late || start > queued.release + usual;
    }
    if (late) ++replay.late_runs[job];
  }
  const double late_share = 1 - goal.on_time.value_or(kUsualOnTime);
  for (int job = 0; job < std::ssize(workload_); ++job) {
    if (replay.late_runs[job] > share_of(late_share, spec_.streams[job].runs.size())) {
      replay.missed.push_back(job);
    }
  }
}

MixReplay Replays::replay(PoolSize size, int index) const {
  MixReplay replay;
  for (size_t job = 0; job < workload_.size(); ++job) submit(replay, job, index);
  const ReliabilityOptions reliability = reliability_for(supply_, spec_.spec.options.reliability);
  const QueueCluster cluster{.gpus = size.nodes * supply_.gpus_per_node(),
                             .gpus_per_node = supply_.gpus_per_node(),
                             .failures_per_gpu = failure_rate(1, reliability),
                             .hardware_share = reliability.hardware_share,
                             .repair = repair_time(supply_.owned(), reliability),
                             .standby_nodes = size.spare_nodes};
  replay.outcome = replay_queue(
      replay.queued, cluster,
      {.seed = scramble(spec_.spec.seed) + index, .give_up = kGiveUp, .record_spells = index == 0});
  judge(replay);
  return replay;
}

std::vector<std::vector<int>> Replays::missed_in(PoolSize size, int first, int count) const {
  std::vector<std::vector<int>> missed(count);
  in_parallel(missed.size(),
              [&](size_t i) { missed[i] = replay(size, first + static_cast<int>(i)).missed; });
  return missed;
}

bool Replays::suffices(PoolSize size) const {
  if (!typical(size).missed.empty()) return false;
  const int end = static_cast<int>(errors_.size());
  int misses_left = share_of(1 - spec_.spec.goal.confidence, end - 1);
  for (int first = 1; misses_left >= 0 && end - first > misses_left; first += kReplaysAtOnce) {
    for (const auto& missed : missed_in(size, first, std::min(kReplaysAtOnce, end - first))) {
      if (!missed.empty()) --misses_left;
    }
  }
  return misses_left >= 0;
}

Odds Replays::odds(PoolSize size) const {
  const int count = static_cast<int>(errors_.size()) - 1;
  Odds odds{count, 1.0 * count, std::vector<double>(workload_.size(), count)};
  for (const std::vector<int>& missed : missed_in(size, 1, count)) {
    if (!missed.empty()) odds.all -= 1;
    for (const int job : missed) odds.by_job[job] -= 1;
  }
  odds.all /= count;
  for (double& share : odds.by_job) share /= count;
  return odds;
}

}  // namespace railyard
