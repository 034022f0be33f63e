#include "ops/agent/state/node_watch.h"

#include <algorithm>

#include "base/format.h"

namespace railyard {
namespace {

constexpr int kReadingsOfPatience = 3;
constexpr Seconds kLeastPatience = 5 * kSecond;
// All of a cluster's agents together ask Slurm's controller at most this often.
constexpr PerSecond kSlurmQueries = 10 / kSecond;
// A job that is to run until it is stopped is given some huge number of steps.
constexpr Seconds kFurthestFinish = 100 * kYear;

StateRules rules_of(const WatchOptions& options) {
  return {.idle_below = options.baseline.idle.below,
          .idle_after = options.baseline.idle.after,
          .hung_after = options.hung_after,
          .longest_gap = options.patience_with(AgentSource::kNvml),
          .gpus = options.baseline.gpus};
}

// Where two sources differ, the one that saw more work is believed.
void fill_in(GpuActivity& gpu, const GpuActivity& other) {
  if (gpu.busy) gpu.busy = std::max(gpu.busy, other.busy);
  gpu.tensor = std::max(gpu.tensor, other.tensor);
  gpu.memory = std::max(gpu.memory, other.memory);
  if (!gpu.device) gpu.device = other.device;
}

}  // namespace

Seconds WatchOptions::interval_of(AgentSource source) const {
  if (source == AgentSource::kSlurm) {
    return std::max(3 * interval, baseline.cluster_nodes / kSlurmQueries);
  }
  // Each of a port's counters is a command to the adapter's firmware.
  return source == AgentSource::kRdma ? 3 * interval : interval;
}

Seconds WatchOptions::patience_with(AgentSource source) const {
  return std::max(kLeastPatience, kReadingsOfPatience * interval_of(source));
}

NodeWatch::NodeWatch(WatchOptions options, Instant now)
    : options_(std::move(options)), started_(now), classifier_(rules_of(options_)) {
  std::ranges::sort(options_.sources);
}

bool NodeWatch::has(AgentSource source) const {
  return std::ranges::count(options_.sources, source) > 0;
}

std::string NodeWatch::trouble_with(AgentSource source, Instant now) const {
  const auto last = last_.find(source);
  if (last == last_.end()) return "has not answered";
  const Seconds age = now.uptime - last->second.began.uptime;
  if (age > options_.patience_with(source)) return "has not answered for " + format_duration(age);
  return last->second.reading ? "" : last->second.reading.error().front().message;
}

template <typename T>
std::optional<T> NodeWatch::fresh(AgentSource source, Instant now) const {
  if (!trouble_with(source, now).empty()) return std::nullopt;
  return std::get<T>(*last_.at(source).reading);
}

std::optional<AgentSource> NodeWatch::best_gpu_source(Instant now) const {
  for (const AgentSource source : options_.sources) {
    if (reads_gpus(source) && trouble_with(source, now).empty()) return source;
  }
  return std::nullopt;
}

bool NodeWatch::is_needed(AgentSource source, Instant now) const {
  if (source == AgentSource::kJobLog) {
    // Its first reading waits to learn the jobs.
    return !has(AgentSource::kSlurm) || last_.contains(AgentSource::kSlurm) ||
           !options_.own_job.log.empty();
  }
  if (source >= AgentSource::kDcgm) return true;
  return std::ranges::none_of(options_.sources, [&](AgentSource better) {
    const bool awaited =
        !last_.contains(better) && now.uptime - started_.uptime <= options_.patience_with(better);
    return better < source && (awaited || trouble_with(better, now).empty());
  });
}

bool NodeWatch::has_heard_all(Instant now) const {
  return std::ranges::all_of(options_.sources, [&](AgentSource source) {
    return last_.contains(source) || !is_needed(source, now);
  });
}

std::optional<GpuSample> NodeWatch::gpus(Instant now) const {
  const std::optional<AgentSource> best = best_gpu_source(now);
  if (!best) return std::nullopt;
  GpuSample sample = std::get<GpuSample>(*last_.at(*best).reading);
  const GpuSample exported = fresh<GpuSample>(AgentSource::kDcgm, now).value_or(GpuSample());
  for (GpuActivity& gpu : sample) {
    const auto same = std::ranges::find(exported, gpu.index, &GpuActivity::index);
    if (same != exported.end()) fill_in(gpu, *same);
  }
  return sample;
}

std::optional<NodeJobs> NodeWatch::jobs(Instant now) const {
  if (!options_.own_job.log.empty()) {
    NodeJob job = options_.own_job;
    for (int gpu = 0; gpu < classifier_.expected_gpus(); ++gpu) job.gpus.push_back(gpu);
    return NodeJobs{job};
  }
  return has(AgentSource::kSlurm) ? fresh<NodeJobs>(AgentSource::kSlurm, now) : NodeJobs();
}

std::vector<JobStatus> NodeWatch::job_statuses(Instant now) const {
  const JobPaces paces = fresh<JobPaces>(AgentSource::kJobLog, now).value_or(JobPaces());
  std::vector<JobStatus> statuses;
  for (const NodeJob& job : jobs(now).value_or(NodeJobs())) {
    JobStatus& status = statuses.emplace_back(JobStatus{job});
    if (!paces.contains(job.key())) continue;
    JobPace pace = paces.at(job.key());
    if (!pace.total_steps && job.name == options_.baseline.cluster) {
      pace.total_steps = options_.baseline.planned_steps;
    }
    if (pace.step && pace.total_steps && pace.mean_step && *pace.step <= *pace.total_steps) {
      const Seconds left = static_cast<double>(*pace.total_steps - *pace.step) * *pace.mean_step;
      if (left <= kFurthestFinish) status.finish = now.wall + left;
    }
    status.pace = pace;
  }
  return statuses;
}

void NodeWatch::classify(Instant at) {
  std::vector<GpuTenant> tenants;
  for (const JobStatus& status : job_statuses(at)) {
    tenants.push_back({status.job.key(), status.job.gpus, status.pace});
  }
  const QuietSpan span = classifier_.observe(at, gpus(at).value_or(GpuSample()), tenants);
  if (!span.gpus.empty() || jobs(at)) ledger_.charge(at.uptime, span, jobs(at));
}

void NodeWatch::report(AgentSource source, Instant began, Result<SourceReading> reading) {
  if (reading && source == AgentSource::kKernelLog) xids_ = std::get<SeenXids>(*reading);
  last_.insert_or_assign(source, Last{began, std::move(reading)});
  if (!reads_gpus(source)) return;
  const std::optional<AgentSource> best = best_gpu_source(began);
  if (best && *best != source) return;
  if (best) last_sample_ = std::max(began.uptime, last_sample_.value_or(began.uptime));
  classify(began);
}

NodeStatus NodeWatch::status(Instant now) const {
  NodeStatus status{.node = options_.node,
                    .cluster = options_.baseline.cluster,
                    .evidence = {gpus(now), xids_, fresh<RdmaPortStates>(AgentSource::kRdma, now),
                                 fresh<SharedMount>(AgentSource::kMounts, now)},
                    .expected_gpus = classifier_.expected_gpus(),
                    .gpu_price = options_.baseline.gpu_price,
                    .jobs = job_statuses(now),
                    .idle_accounts = ledger_.accounts()};
  if (last_sample_) status.sample_age = now.uptime - *last_sample_;
  NodeBaseline baseline = options_.baseline;
  baseline.gpus = status.expected_gpus;
  status.faults = node_faults(baseline, status.evidence);
  std::erase_if(status.faults, [&](const Finding& fault) {
    return std::ranges::count(options_.ignored, fault.code) > 0;
  });
  status.verdict = classifier_.verdict(now, !status.faults.empty());
  if (!status.faults.empty()) status.verdict.reason = status.faults.front().message;
  for (JobStatus& job : status.jobs) {
    job.hung = std::ranges::count(status.verdict.hung, job.job.key()) > 0;
  }
  for (const AgentSource source : options_.sources) {
    if (is_needed(source, now)) status.sources.push_back({source, trouble_with(source, now)});
  }
  return status;
}

}  // namespace railyard
