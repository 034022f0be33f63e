#include <algorithm>
#include <array>

#include "base/digits.h"
#include "base/text.h"
#include "readers/gpu/gpu_keys.h"
#include "readers/gpu/gpu_readers.h"
#include "readers/node/prometheus.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

using G = GpuState;

constexpr std::string_view kPrefix = "DCGM_FI_";
constexpr size_t kMostMigDevices = 64;

// With the names that dcgm_fields.h has had since 2026. The renamed GPU_UTIL is still a percentage.
constexpr auto kFields = std::to_array<GpuKey>({
    {"DEV_GPU_UTIL", &G::utilization, kInHundredths},
    {"DEV_GPU_UTIL_RATIO", &G::utilization, kInHundredths},
    {"PROF_GR_ENGINE_ACTIVE", &G::engine_active},
    {"PROF_SM_ACTIVE", &G::sm_active},
    {"PROF_SM_UTIL_RATIO", &G::sm_active},
    {"PROF_PIPE_TENSOR_ACTIVE", &G::tensor_active},
    {"PROF_TENSOR_UTIL_RATIO", &G::tensor_active},
    {"PROF_DRAM_ACTIVE", &G::memory_active},
    {"DEV_FB_TOTAL", &G::memory, kInMiB},
    {"DEV_FB_USED", &G::memory_used, kInMiB},
    {"DEV_GPU_TEMP", &G::temperature_c},
    {"DEV_MEMORY_TEMP", &G::memory_temperature_c},
    {"DEV_SLOWDOWN_TEMP", &G::slowdown_temperature_c},
    {"DEV_SM_CLOCK", &G::clock_mhz},
    {"DEV_POWER_USAGE", &G::power},
    {"DEV_BOARD_POWER_WATTS", &G::power},
    {"DEV_POWER_MGMT_LIMIT", &G::power_limit},
    {"DEV_ENFORCED_POWER_LIMIT", &G::power_limit},
    {"DEV_POWER_MGMT_LIMIT_DEF", &G::default_power_limit},
    {"DEV_THERMAL_VIOLATION", &G::thermal_slowdown_time, 1e-9},
    {"DEV_PCIE_LINK_WIDTH", &G::pcie_width},
    {"DEV_PCIE_MAX_LINK_WIDTH", &G::max_pcie_width},
    {"DEV_PCIE_LINK_GEN", &G::pcie_generation},
    {"DEV_PCIE_MAX_LINK_GEN", &G::max_pcie_generation},
    {"DEV_PCIE_REPLAY_COUNTER", &G::pcie_replays},
    {"DEV_ECC_CURRENT", &G::ecc},
    {"DEV_ECC_SBE_VOL_TOTAL", &G::corrected_errors},
    {"DEV_ECC_DBE_VOL_TOTAL", &G::uncorrected_errors},
    {"DEV_ECC_DBE_AGG_TOTAL", &G::lifetime_uncorrected_errors},
    {"DEV_UNCORRECTABLE_REMAPPED_ROWS", &G::rows_remapped},
    {"DEV_RETIRED_PENDING", &G::remap_pending},
    {"DEV_ROW_REMAP_PENDING", &G::remap_pending},
    {"DEV_ROW_REMAP_FAILURE", &G::remap_failed},
    {"DEV_ROW_REMAP_FAILED", &G::remap_failed},
    {"DEV_XID_ERRORS", &G::last_xid},
    {"DEV_XID_ERROR", &G::last_xid},
});

constexpr auto kLabels = std::to_array<GpuKey>({
    {"UUID", &G::uuid},
    {"uuid", &G::uuid},
    {"modelName", &G::name},
    {"pci_bus_id", &G::bus_id},
    {"DCGM_FI_DRIVER_VERSION", &G::driver},
    {"DCGM_FI_DEV_VBIOS_VERSION", &G::firmware},
});

// DCGM's stand-ins for no value are the top 16 of an int32, and all from 2^47.
bool is_reading(double value) {
  return value >= 0 && value < 0x1p47 && (value < 0x7ffffff0 || value > 0x7fffffff);
}

void assign_field(GpuState& gpu, std::string_view field, double value) {
  if (field == "DEV_CLOCKS_EVENT_REASONS" || field == "DEV_CLOCK_THROTTLE_REASONS")
    assign_clock_events(gpu, static_cast<uint64_t>(value));
  const auto* const key = std::ranges::find(kFields, field, &GpuKey::name);
  if (key != kFields.end()) assign_number(gpu, *key, value);
}

void add_mig_device(GpuState& gpu, const MetricSample& sample, const GpuState& reading) {
  gpu.partitioned = true;
  const std::string id = abbreviate(sample.label("GPU_I_ID"));
  auto device = std::ranges::find(gpu.mig_devices, id, &MigDevice::id);
  if (device == gpu.mig_devices.end()) {
    if (gpu.mig_devices.size() == kMostMigDevices) return;
    device = gpu.mig_devices.insert(device, {id, abbreviate(sample.label("GPU_I_PROFILE"))});
  }
  if (reading.engine_active) device->engine_active = reading.engine_active;
  if (reading.tensor_active) device->tensor_active = reading.tensor_active;
}

Result<void> add_sample(const MetricSample& sample, GpuState gpu, GpuReport& report) {
  for (const GpuKey& key : kLabels) {
    if (const auto read = assign_key(gpu, key, sample.label(key.name)); !read)
      return fail(read.error());
  }
  // A MIG device's series repeat the GPU's labels, but its memory and activity are its own.
  const std::string_view field = sample.name.substr(kPrefix.size());
  const bool of_device = !sample.label("GPU_I_ID").empty();
  const bool its_own = field.starts_with("PROF_") || field.starts_with("DEV_FB_") ||
                       field.starts_with("DEV_GPU_UTIL");
  GpuState device;
  if (is_reading(sample.value))
    assign_field(of_device && its_own ? device : gpu, field, sample.value);
  return report.add(std::move(gpu)).map([&](GpuState* added) {
    if (of_device) add_mig_device(*added, sample, device);
  });
}

}  // namespace

bool is_dcgm_metrics(std::string_view head) {
  return mentions(head, kPrefix) && any_line(head, [](std::string_view line) {
           return (line.starts_with(kPrefix) && mentions(line, "{")) ||
                  line.starts_with("# TYPE DCGM_FI_");
         });
}

Result<std::vector<GpuReport>> read_dcgm_metrics(TextStream& text) {
  GpuReports reports;
  const auto visit = [&](const MetricSample& sample, std::string_view host) -> Result<void> {
    if (Result<void> room = reports.check_size(); !room) return room;
    // Switches and CPUs have series too.
    const std::optional<int> index = parse_digits(sample.label("gpu"));
    if (!index) return {};
    for (const char* key : {"Hostname", "hostname"}) {
      if (host.empty()) host = sample.label(key);
    }
    return add_sample(sample, {.index = *index, .location = text.here()},
                      reports.of(host, text.here()));
  };
  return for_each_metric(text, kPrefix, visit).and_then([&] {
    return std::move(reports).finish(text, "dcgm-exporter on a GPU");
  });
}

}  // namespace railyard
