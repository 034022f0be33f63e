#include "cli/views/mix_view.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

constexpr size_t kNameBytes = 20;
constexpr int kBarWidth = 50;

std::string wait_in_words(Seconds wait) { return wait < kSecond ? "none" : format_duration(wait); }

std::string day_in_words(const Design& design, Seconds time) {
  if (const std::optional<Seconds>& day_0 = design.spec.goal.start) {
    return format_date(*day_0 + time);
  }
  return "day " + format_number(std::round(10 * (time / kDay)) / 10);
}

// In the spec's order.
std::vector<const PlannedJob*> largest_jobs(const PlannedMix& mix, size_t most) {
  std::vector<const PlannedJob*> jobs;
  jobs.reserve(mix.jobs.size());
  for (const PlannedJob& job : mix.jobs) jobs.push_back(&job);
  std::ranges::sort(jobs, {}, [](const PlannedJob* job) { return std::pair(-job->gpu_time, job); });
  jobs.resize(std::min(most, jobs.size()));
  std::ranges::sort(jobs);
  return jobs;
}

std::string load_table(const Design& design) {
  const QueueSummary& queue = design.mix->queue;
  TextTable table("lrrl");
  table.add({"From", "Busy", "Waiting", ""});
  for (size_t i = 0; i < std::min(queue.busy_gpus.size(), queue.waiting_gpus.size()); ++i) {
    const double share = std::clamp(queue.busy_gpus[i] / design.cluster.gpus, 0.0, 1.0);
    const Seconds from = queue.start + static_cast<double>(i) * queue.timeline_step;
    table.add({day_in_words(design, from), format_number(queue.busy_gpus[i]),
               format_number(queue.waiting_gpus[i]),
               std::string(std::lround(share * kBarWidth), '#')});
  }
  return table.render();
}

}  // namespace

std::string mix_outcome_in_words(const Design& design) {
  if (!design.mix) return "";
  const QueueSummary& queue = design.mix->queue;
  return fmt::format("{} of work {} {}; all jobs keep to their limits in {} of {} replays.",
                     capitalised(format_duration(queue.period)),
                     design.cost.ownership ? "bear" : "cost", format_usd(design.cost.total),
                     std::lround(queue.probability * queue.replays), queue.replays);
}

std::string queue_lines(const Design& design) {
  if (!design.mix) return "";
  const QueueSummary& queue = design.mix->queue;
  const std::string use =
      fmt::format("{} of the GPUs' time, and {} GPUs at the peak; failures waste {} of it",
                  format_percent(queue.utilisation), format_integer(queue.peak_gpus),
                  format_percent(queue.lost_share));
  const std::string waits =
      queue.waits.longest < kSecond
          ? "none"
          : fmt::format("mean {}, 95th percentile {}, longest {}", wait_in_words(queue.waits.mean),
                        wait_in_words(queue.waits.p95), wait_in_words(queue.waits.longest));
  const std::string idle = fmt::format(
      "nodes are given back, so {} of their time is paid for; the provider may not have them "
      "when they are wanted again",
      format_percent(queue.billed_share));
  return labelled("Use", use) + labelled("Waits", waits) +
         labelled("Idle", queue.billed_share < 0.995 ? idle : "");
}

std::string jobs_table(const Design& design, size_t most_jobs) {
  if (!design.mix) return "";
  TextTable table("lrrrllrrr");
  TextTable layouts("ll");
  table.add({"Job", "Runs", "GPUs", "Each", "From", "To", "Mean wait", "Longest", "Kept"});
  const std::vector<const PlannedJob*> jobs = largest_jobs(*design.mix, most_jobs);
  for (const PlannedJob* job : jobs) {
    const std::string name = printable(abbreviate(job->name, kNameBytes));
    table.add({name, format_integer(job->runs), format_integer(job->gpus),
               format_duration(job->length), day_in_words(design, job->start),
               day_in_words(design, job->finish), wait_in_words(job->waits.mean),
               wait_in_words(job->waits.longest), format_percent(job->probability)});
    if (job->layout) layouts.add({name, summary(*job->layout)});
  }
  const int64_t more = std::ssize(design.mix->jobs) - std::ssize(jobs);
  return section("Jobs (kept: the share of replays in which a job kept to its limits)",
                 table.render() +
                     (more > 0 ? fmt::format("  and {}\n", counted(more, "smaller job")) : "")) +
         section("Layouts", layouts.render());
}

std::string mix_view(const Design& design) {
  if (!design.mix) return "";
  return section("Queue", queue_lines(design)) + jobs_table(design, design.mix->jobs.size()) +
         section("GPUs over time", load_table(design));
}

}  // namespace railyard
