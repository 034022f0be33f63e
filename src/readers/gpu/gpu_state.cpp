#include "readers/gpu/gpu_state.h"

#include <algorithm>
#include <array>

#include "readers/gpu/gpu_keys.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

using G = GpuState;

constexpr auto kOwnKeys = std::to_array<GpuKey>({
    {"index", &G::index},
    {"name", &G::name},
    {"uuid", &G::uuid},
    {"bus_id", &G::bus_id},
    {"driver", &G::driver},
    {"firmware", &G::firmware},
    {"partitioned", &G::partitioned},
    {"memory_mib", &G::memory, kInMiB},
    {"memory_used_mib", &G::memory_used, kInMiB},
    {"utilization", &G::utilization},
    {"engine_active", &G::engine_active},
    {"sm_active", &G::sm_active},
    {"tensor_active", &G::tensor_active},
    {"memory_active", &G::memory_active},
    {"temperature_c", &G::temperature_c},
    {"memory_temperature_c", &G::memory_temperature_c},
    {"slowdown_temperature_c", &G::slowdown_temperature_c},
    {"clock_mhz", &G::clock_mhz},
    {"power_w", &G::power},
    {"power_limit_w", &G::power_limit},
    {"default_power_limit_w", &G::default_power_limit},
    {"power_capped", &G::power_capped},
    {"thermal_slowdown", &G::thermal_slowdown, 1, true},
    {"power_brake", &G::power_brake, 1, true},
    {"hardware_slowdown", &G::hardware_slowdown, 1, true},
    {"throttled", &G::throttled},
    {"thermal_slowdown_s", &G::thermal_slowdown_time},
    {"power_brake_s", &G::power_brake_time},
    {"pcie_width", &G::pcie_width},
    {"max_pcie_width", &G::max_pcie_width},
    {"pcie_generation", &G::pcie_generation},
    {"max_pcie_generation", &G::max_pcie_generation},
    {"pcie_replays", &G::pcie_replays},
    {"ecc", &G::ecc},
    {"corrected_errors", &G::corrected_errors},
    {"uncorrected_errors", &G::uncorrected_errors},
    {"lifetime_uncorrected_errors", &G::lifetime_uncorrected_errors},
    {"rows_remapped", &G::rows_remapped},
    {"remap_pending", &G::remap_pending},
    {"remap_failed", &G::remap_failed, 1, true},
    {"sram_threshold_exceeded", &G::sram_threshold_exceeded, 1, true},
    {"reset_required", &G::reset_required},
    {"recovery_action", &G::recovery_action},
    {"last_xid", &G::last_xid},
    {"fabric_state", &G::fabric_state},
    {"fabric_status", &G::fabric_status},
    {"fabric_cluster", &G::fabric_cluster},
    {"fabric_clique", &G::fabric_clique},
    {"fabric_degraded", &G::fabric_degraded},
});

void update(std::string& old, const std::string& fresh, bool /*adds*/) {
  if (!fresh.empty()) old = fresh;
}

void update(std::optional<bool>& old, const std::optional<bool>& fresh, bool adds) {
  if (fresh) old = *fresh || (adds && old == true);
}

template <typename T>
void update(std::optional<T>& old, const std::optional<T>& fresh, bool /*adds*/) {
  if (fresh) old = fresh;
}

Value to_value(const std::string& text, double /*unit*/) { return text.empty() ? Value() : text; }

template <typename T>
Value to_value(const std::optional<T>& known, double unit) {
  if (!known) return {};
  if constexpr (std::is_arithmetic_v<T>) {
    return *known;
  } else {
    return known->base_units() / unit;
  }
}

// People overwrite UUIDs with zeros before they share a report, so equal ones come last.
bool same_gpu(const GpuState& a, const GpuState& b) {
  if (a.uuid.starts_with("GPU-") && b.uuid.starts_with("GPU-") && a.uuid != b.uuid) return false;
  if (a.index && b.index) return a.index == b.index;
  if (!a.bus_id.empty() && !b.bus_id.empty()) return a.bus_id == b.bus_id;
  return a.uuid == b.uuid;
}

}  // namespace

Result<GpuState*> GpuReport::add(GpuState gpu) {
  const auto old = std::ranges::find_if(gpus, [&](auto& each) { return same_gpu(each, gpu); });
  if (old == gpus.end()) {
    if (gpus.size() < kMostGpusOfHost) return &gpus.emplace_back(std::move(gpu));
    return over_limit(gpu.location, kMostGpusOfHost, "GPUs of one host");
  }
  for (const GpuKey& key : kOwnKeys) {
    std::visit([&](auto member) { update((*old).*member, gpu.*member, key.adds); }, key.member);
  }
  if (!gpu.mig_devices.empty()) old->mig_devices = std::move(gpu.mig_devices);
  return &*old;
}

Value gpu_state_to_value(const GpuState& gpu) {
  Value value = Value::map();
  for (const GpuKey& key : kOwnKeys) {
    value.add(
        {std::string(key.name),
         std::visit([&](auto member) { return to_value(gpu.*member, key.unit); }, key.member)});
  }
  Value devices = Value::list();
  for (const MigDevice& device : gpu.mig_devices) {
    devices.push(Value::map({{"id", device.id},
                             {"profile", to_value(device.profile, 1)},
                             {"engine_active", to_value(device.engine_active, 1)},
                             {"tensor_active", to_value(device.tensor_active, 1)}}));
  }
  value.set("mig_devices", std::move(devices));
  return value;
}

}  // namespace railyard
