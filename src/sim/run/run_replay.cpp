#include "sim/run/run_replay.h"

#include <algorithm>
#include <atomic>
#include <cmath>
#include <queue>

#include "sim/fabric/scenario.h"
#include "sim/in_parallel.h"

namespace railyard {
namespace {

constexpr int kProgressSteps = 20;

struct OneRun {
  RunBreakdown parts;
  int64_t failures = 0;
};

// A save waits for the one before it to drain.
Seconds save_time(const RunModel& model) {
  return model.checkpoint.blocking +
         std::max(model.checkpoint.draining - model.checkpoint_interval, Seconds());
}

// Gives up, unfinished, at `most_failures`.
OneRun replay_once(const RunModel& model, Random random, int64_t most_failures) {
  OneRun run;
  RunBreakdown& parts = run.parts;
  parts.training = model.training * std::exp(model.sigma * random.normal());
  parts.waiting_for_data = parts.training * model.data_wait;
  const Seconds cycle = model.checkpoint_interval + save_time(model);
  parts.checkpoints = parts.total() * (cycle / model.checkpoint_interval - 1);

  FailureSource source(model.failures, random);
  std::priority_queue<Seconds, std::vector<Seconds>, std::greater<>> repairs;
  Seconds remaining = parts.total();
  Seconds restart;
  Seconds now;
  for (; run.failures < most_failures; ++run.failures) {
    const Failure failure = source.next(restart + remaining);
    parts.restarts += std::min(restart, failure.after);
    const Seconds worked = std::max(failure.after - restart, Seconds());
    if (!(worked < remaining)) break;
    // A checkpoint is safe only once it has drained.
    const Seconds saved =
        cycle * std::floor(std::max(worked - model.checkpoint.draining, Seconds()) / cycle);
    remaining -= saved;
    parts.lost_work += worked - saved;
    restart = model.restart + model.checkpoint.restore;

    now += failure.after;
    if (failure.repair == Seconds()) continue;
    while (!repairs.empty() && !(now < repairs.top())) repairs.pop();
    repairs.push(now + failure.repair);
    if (std::ssize(repairs) <= model.spare_nodes) continue;
    parts.waiting_for_repair += repairs.top() - now;
    now = repairs.top();
    repairs.pop();
  }
  return run;
}

// Of one replay: each cycle, with a restart before it, must pass without one (Daly, 2006).
double expected_failures(const RunModel& model) {
  const PerSecond rate = model.failures.mean_rate();
  const Seconds exposed = model.restart + model.checkpoint.restore + model.checkpoint.draining;
  const Seconds work = model.training * (1 + model.data_wait);
  const Seconds interval = std::min(model.checkpoint_interval, work);
  return work / interval * std::exp(rate * exposed) *
         std::expm1(rate * (interval + save_time(model)));
}

Finding too_many_failures(double failures) {
  return too_large("failures", std::min(failures, 1e18), kMostReplayedFailures,
                   "use fewer `--replays`, or a shorter checkpoint interval");
}

}  // namespace

Seconds RunReplays::quantile(double probability) const {
  const double place = probability * static_cast<double>(finishes.size() - 1);
  const auto below = static_cast<size_t>(place);
  const Seconds above = finishes[std::min(below + 1, finishes.size() - 1)];
  return finishes[below] + (above - finishes[below]) * (place - static_cast<double>(below));
}

double RunReplays::probability_by(Seconds time) const {
  return static_cast<double>(std::ranges::upper_bound(finishes, time) - finishes.begin()) /
         static_cast<double>(finishes.size());
}

Result<RunReplays> replay_run(const RunModel& model, int replays, uint64_t seed,
                              const std::function<void(double)>& progress) {
  const double expected = expected_failures(model);
  if (const double read = replays * model.failures.events_for(expected);
      read > kMostReplayedFailures) {
    return fail(too_many_failures(read));
  }
  // A log may have no gap that is long enough for a checkpoint, whatever its mean rate says.
  const auto most_failures = static_cast<int64_t>(1e5 + 100 * expected);
  std::atomic<bool> endless = false;
  std::vector<OneRun> runs(replays);
  for (int step = 0; step < kProgressSteps; ++step) {
    const auto share = [&](int steps) {
      return static_cast<int>(int64_t{replays} * steps / kProgressSteps);
    };
    in_parallel(share(step + 1) - share(step), [&](size_t offset) {
      if (endless) return;
      const int i = share(step) + static_cast<int>(offset);
      runs[i] = replay_once(model, Random(seed, i), most_failures);
      if (runs[i].failures == most_failures) endless = true;
    });
    if (progress) progress((step + 1.0) / kProgressSteps);
  }
  if (endless) {
    return fail(
        {.code = "endless-run",
         .subject = "--checkpoint-interval",
         .message = "failures come too often for this run ever to reach its next checkpoint",
         .remedy = "use a shorter checkpoint interval"});
  }

  RunReplays result;
  for (const OneRun& run : runs) {
    result.finishes.push_back(run.parts.total());
    result.mean_failures += static_cast<double>(run.failures) / replays;
    for (const auto part :
         {&RunBreakdown::training, &RunBreakdown::waiting_for_data, &RunBreakdown::checkpoints,
          &RunBreakdown::lost_work, &RunBreakdown::restarts, &RunBreakdown::waiting_for_repair}) {
      result.mean.*part += run.parts.*part / replays;
    }
  }
  std::ranges::sort(result.finishes);
  return result;
}

}  // namespace railyard
