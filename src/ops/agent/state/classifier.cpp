#include "ops/agent/state/classifier.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"

namespace railyard {
namespace {

// These thresholds are our own choices. Training keeps the tensor cores and the memory at tens of
// percent, and a kernel that polls a flag keeps them at none.
constexpr double kSpinningAbove = 0.9;
constexpr double kTensorsStillBelow = 0.01;
constexpr double kMemoryStillBelow = 0.02;

bool is_readable(const GpuActivity& gpu) {
  return !gpu.mig && !gpu.lost && gpu.busy && *gpu.busy >= 0 && *gpu.busy <= 1;
}

// `busy` covers a second at most, and `tensor` all the time since the last sample. So only the
// latter sees work that comes in bursts.
double busy_share(const GpuActivity& gpu) {
  return is_readable(gpu) ? std::max(gpu.busy.value_or(0), gpu.tensor.value_or(0)) : 0;
}

bool moves_data(const GpuActivity& gpu) {
  return gpu.tensor.value_or(0) >= kTensorsStillBelow ||
         gpu.memory.value_or(0) >= kMemoryStillBelow;
}

bool has(const std::vector<int>& numbers, int number) {
  return std::ranges::find(numbers, number) != numbers.end();
}

}  // namespace

bool is_spinning(const GpuActivity& gpu) {
  return busy_share(gpu) >= kSpinningAbove && !moves_data(gpu);
}

// A paused virtual machine's uptime stands still, and only the wall clock shows the gap.
bool NodeClassifier::follows_last(Instant at) const {
  if (!last_) return false;
  const Seconds gap = at.uptime - last_->uptime;
  const Seconds drift = at.wall - last_->wall - gap;
  return gap >= Seconds() && gap <= rules_.longest_gap &&
         std::max(drift, -drift) <= rules_.longest_gap;
}

std::string NodeClassifier::doubt_about(const GpuSample& gpus) const {
  if (gpus.empty()) return "no GPU can be read";
  if (std::ssize(gpus) < rules_.gpus) {
    return fmt::format("only {} of {} can be read", gpus.size(), counted(rules_.gpus, "GPU"));
  }
  const auto gpu = std::ranges::find_if_not(gpus, is_readable);
  if (gpu == gpus.end()) return "";
  return fmt::format("GPU {} {}", gpu->index,
                     gpu->mig ? "is split by MIG, which hides its utilisation"
                              : "does not report its utilisation");
}

// The rank that the others wait for may be quiet, so one spinning GPU is enough if none works.
std::vector<std::string> NodeClassifier::find_hung(Instant at, const GpuSample& gpus,
                                                   const std::vector<GpuTenant>& tenants) {
  const GpuTenant nobody;
  std::map<const GpuTenant*, GpuSample> groups;
  for (const GpuActivity& gpu : gpus) {
    const auto holder = std::ranges::find_if(
        tenants, [&](const GpuTenant& tenant) { return has(tenant.gpus, gpu.slurm_index()); });
    groups[holder == tenants.end() ? &nobody : &*holder].push_back(gpu);
  }
  const auto may_be_working = [&](const GpuActivity& gpu) {
    return !is_readable(gpu) || moves_data(gpu) ||
           (!is_spinning(gpu) && busy_share(gpu) >= rules_.idle_below);
  };
  std::map<std::string, Seconds> spins;
  std::vector<std::string> hung;
  for (const auto& [tenant, held] : groups) {
    if (std::ranges::none_of(held, is_spinning) || std::ranges::any_of(held, may_be_working)) {
      continue;
    }
    const Seconds since = spinning_since_.emplace(tenant->key, at.uptime).first->second;
    const bool measured = std::ranges::all_of(held, [](auto& gpu) { return bool(gpu.tensor); });
    const std::optional<JobPace>& pace = tenant->pace;
    spins[tenant->key] = since;
    if (at.uptime - since < rules_.hung_after) continue;
    if (pace && pace->silent_for < rules_.hung_after) continue;
    if (measured || (pace && pace->stalled)) hung.push_back(tenant->key);
  }
  spinning_since_ = std::move(spins);
  return hung;
}

StateVerdict NodeClassifier::judge(Instant at, const GpuSample& gpus,
                                   std::vector<std::string> hung) {
  const auto working = std::ranges::count_if(gpus, [&](const GpuActivity& gpu) {
    return is_readable(gpu) && busy_share(gpu) >= rules_.idle_below;
  });
  const std::string doubt = doubt_about(gpus);
  if (working > 0 || !doubt.empty()) {
    quiet_since_.reset();
    work_seen_ = working > 0;
    if (working == 0) return {.reason = doubt};
    if (hung.empty()) {
      return {NodeState::kBusy,
              fmt::format("{} of {} at work", working, counted(std::ssize(gpus), "GPU"))};
    }
    return {.state = NodeState::kHung,
            .reason = "GPUs have run flat out and done no work for " +
                      format_duration(at.uptime - spinning_since_.at(hung.front())),
            .hung = std::move(hung)};
  }
  if (!quiet_since_) quiet_since_ = at.uptime;
  const Seconds spell = at.uptime - *quiet_since_;
  const std::string quiet = fmt::format(
      "every GPU {} under {:g}%{}", spell > Seconds() ? "has been" : "is", 100 * rules_.idle_below,
      spell > Seconds() ? " for " + format_duration(spell) : "");
  if (spell >= rules_.idle_after) return {NodeState::kIdle, quiet, spell};
  return {work_seen_ ? NodeState::kBusy : NodeState::kUnknown,
          fmt::format("{}; idle takes {}", quiet, format_duration(rules_.idle_after)), spell};
}

QuietSpan NodeClassifier::observe(Instant at, const GpuSample& gpus,
                                  const std::vector<GpuTenant>& tenants) {
  QuietSpan span;
  if (last_ && follows_last(at)) {
    span.length = at.uptime - last_->uptime;
  } else {
    quiet_gpus_.clear();
    quiet_since_.reset();
    work_seen_ = false;
    spinning_since_.clear();
  }
  std::vector<int> quiet;
  for (const GpuActivity& gpu : gpus) {
    if (!is_readable(gpu) || busy_share(gpu) >= rules_.idle_below) continue;
    quiet.push_back(gpu.slurm_index());
    if (has(quiet_gpus_, quiet.back())) span.gpus.push_back(quiet.back());
  }
  quiet_gpus_ = std::move(quiet);
  last_ = at;
  rules_.gpus = std::max(rules_.gpus, static_cast<int>(gpus.size()));
  verdict_ = judge(at, gpus, find_hung(at, gpus, tenants));
  return span;
}

StateVerdict NodeClassifier::verdict(Instant now, bool faulty) const {
  StateVerdict verdict = verdict_;
  if (!follows_last(now)) {
    verdict = {.reason = last_ ? "the last sample of the GPUs is stale" : "no GPU has been read"};
  }
  if (faulty) verdict.state = NodeState::kFaulty;
  return verdict;
}

}  // namespace railyard
