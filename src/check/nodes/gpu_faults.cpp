#include "check/nodes/gpu_faults.h"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/node_evidence.h"
#include "design/design.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

using enum Severity;

// These thresholds are our own choices.
constexpr double kLeastMemoryShare = 0.97;  // drivers' versions differ by about 1%
constexpr double kMostMemoryShare = 1.1;
constexpr double kLeastPowerShare = 0.98;
constexpr double kMostPowerShare = 1.05;
constexpr int64_t kManyCorrectedErrors = 10'000;
constexpr double kHotC = 90;
constexpr double kBusy = 0.5;
constexpr Seconds kNoticeableSlowdown = 10 * kSecond;

// Its message follows "GPU 3: ".
using GpuFault = std::optional<Finding>;

GpuFault fault(Severity severity, const char* code, std::string message, std::string remedy) {
  return Finding{severity, code, "", std::move(message), std::move(remedy)};
}

// One error in memory sets several of these, so only the gravest is told.
GpuFault memory_fault(const GpuState& gpu) {
  const char* const reset = "drain the node, reset the GPU (`nvidia-smi -r`), and burn it in again";
  if (gpu.remap_failed == true)
    return fault(kError, "row-remap-failed", "a bad memory row could not be remapped",
                 "have the GPU replaced");
  if (gpu.sram_threshold_exceeded == true)
    return fault(kError, "ecc-errors", "uncorrectable SRAM errors are over the maker's threshold",
                 "have the GPU replaced");
  if (gpu.uncorrected_errors > 0)
    return fault(kError, "ecc-errors",
                 counted(*gpu.uncorrected_errors, "uncorrectable memory error") +
                     " since the driver loaded, where there should be none",
                 "drain the node, reset the GPU, and burn it in again; replace it if they return");
  if (gpu.remap_pending == true)
    return fault(kError, "row-remap-pending", "bad memory stays in use until a reset", reset);
  if (!gpu.recovery_action.empty() && gpu.recovery_action != "None")
    return fault(kError, "gpu-needs-reset",
                 fmt::format("the driver asks for the recovery `{}`", gpu.recovery_action),
                 gpu.recovery_action == "Reboot" ? "drain the node and reboot it" : reset);
  if (gpu.reset_required == true)
    return fault(kError, "gpu-needs-reset", "the driver asks for a reset", reset);
  if (gpu.corrected_errors >= kManyCorrectedErrors)
    return fault(
        kWarning, "ecc-corrected",
        counted(*gpu.corrected_errors, "corrected memory error") + " since the driver loaded",
        "run a memory test (`dcgmi diag --run 4`), and watch whether they grow");
  if (gpu.lifetime_uncorrected_errors > 0 || gpu.rows_remapped > 0)
    return fault(kInfo, "ecc-history",
                 "there were uncorrectable memory errors before the last reset",
                 "nothing is pending; ask the supplier, if the GPU was sold as new");
  return {};
}

GpuFault slowdown_fault(const GpuState& gpu) {
  const char* const power = "check the node's power supplies, their feeds and the BMC's log";
  const char* const cooling = "check the inlet temperature, the fans or coolant, and the heat sink";
  if (gpu.power_brake == true)
    return fault(kError, "gpu-throttled", "the power brake holds the clock down", power);
  if (gpu.thermal_slowdown == true)
    return fault(kError, "gpu-throttled", "heat holds the clock down", cooling);
  if (gpu.hardware_slowdown == true)
    return fault(kError, "gpu-throttled", "the hardware holds the clock down",
                 "check the node's cooling and power supplies, and the BMC's log");
  for (const auto& [time, cause, remedy] :
       {std::tuple{gpu.power_brake_time, "the power brake", power},
        {gpu.thermal_slowdown_time, "heat", cooling}}) {
    if (time.value_or(Seconds()) < kNoticeableSlowdown) continue;
    return fault(kWarning, "gpu-was-throttled",
                 fmt::format("{} has held the clock down for {} since the driver loaded", cause,
                             format_duration(*time)),
                 remedy);
  }
  if (const double limit = gpu.slowdown_temperature_c.value_or(kHotC); gpu.temperature_c >= limit)
    return fault(kWarning, "gpu-hot",
                 fmt::format("the chip is at {:.0f} °C, and should be under {:.0f}",
                             *gpu.temperature_c, limit),
                 cooling);
  return {};
}

GpuFault power_fault(const GpuState& gpu, const Design* design) {
  const std::optional<Watts> wanted = design ? design->resolved.gpu.power : gpu.default_power_limit;
  if (!gpu.power_limit || !wanted) return {};
  const bool low = *gpu.power_limit < kLeastPowerShare * *wanted;
  const bool high = design != nullptr && design->as_cluster().owned() &&
                    *gpu.power_limit > kMostPowerShare * *wanted;
  if (!low && !high) return {};
  const double watts = *wanted / kWatt;
  return fault(
      design && low ? kError : kWarning, "power-limit",
      fmt::format("the power limit is {:.0f} W, and {} {:.0f} W", *gpu.power_limit / kWatt,
                  design ? "the design has" : "its default is", watts),
      fmt::format("{}: set it to {:.0f} W with `nvidia-smi -pl` or `amd-smi set`, or in the BMC",
                  low ? "the slowest GPU sets a job's pace" : "the racks are sized for less",
                  watts));
}

GpuFault pcie_fault(const GpuState& gpu, const Design* design) {
  if (is_grace_gpu(gpu.name) || (design && is_grace_gpu(design->resolved.gpu.name))) return {};
  const int64_t lanes = design ? 16 : gpu.max_pcie_width.value_or(0);
  if (gpu.pcie_width > 0 && gpu.pcie_width < lanes)
    return fault(design ? kError : kWarning, "pcie-width",
                 fmt::format("the PCIe link has {} of {} lanes", *gpu.pcie_width, lanes),
                 "unless the slot or the card has no more, reseat the GPU and its riser");
  // An idle GPU slows its link to save power.
  const std::optional<int64_t> seen = gpu.utilization >= kBusy && gpu.pcie_generation
                                          ? gpu.pcie_generation
                                          : gpu.max_pcie_generation;
  const int64_t wanted =
      design ? design->resolved.gpu.pcie_generation : gpu.max_pcie_generation.value_or(0);
  if (!seen || *seen == 0 || *seen >= wanted) return {};
  return fault(kWarning, "pcie-generation",
               fmt::format("the PCIe link is of generation {}, and should be of {}", *seen, wanted),
               "check the slot's speed in the BIOS, then reseat the GPU and its riser");
}

GpuFault fabric_fault(const GpuState& gpu) {
  const bool unregistered = !gpu.fabric_state.empty() && gpu.fabric_state != "Completed";
  const bool failed = !gpu.fabric_status.empty() && !mentions(lower(gpu.fabric_status), "success");
  if (unregistered || failed)
    return fault(kError, "nvlink-fabric",
                 fmt::format("registration with the NVSwitches is `{}`, and should have succeeded",
                             unregistered ? gpu.fabric_state : gpu.fabric_status),
                 "start the fabric manager, of the driver's own version, and read its log");
  if (gpu.fabric_degraded != true) return {};
  return fault(kError, "nvlink-fabric", "the NVLink fabric's bandwidth is degraded",
               "find the links that are down with `nvidia-smi nvlink --status`");
}

GpuFault xid_fault(const GpuState& gpu) {
  if (!gpu.last_xid || *gpu.last_xid == 0) return {};
  const XidMeaning meaning =
      meaning_of_xid(static_cast<int>(std::min<int64_t>(*gpu.last_xid, 9999)));
  if (meaning.action == XidAction::kIgnore) return {};
  Finding finding = finding_for(meaning.action);
  finding.message = fmt::format("the last Xid was {}, {}", *gpu.last_xid, meaning.words);
  return finding;
}

std::vector<std::string> words_of_name(std::string_view name) {
  std::string plain = lower(name);
  std::ranges::replace_if(plain, [](char c) { return !is_digit(c) && (c < 'a' || c > 'z'); }, ' ');
  const std::vector<std::string_view> words = blank_separated(plain);
  return {words.begin(), words.end()};
}

GpuFault memory_size_fault(const GpuState& gpu, const Gpu& designed) {
  if (!gpu.memory || gpu.partitioned == true) return {};
  const double share = *gpu.memory / designed.memory;
  if (share >= kLeastMemoryShare && share <= kMostMemoryShare) return {};
  return fault(share < 1 ? kError : kWarning, "gpu-memory",
               fmt::format("the memory is {}, and the design has {}", format_gib(*gpu.memory),
                           format_gib(designed.memory)),
               "take it up with the supplier, or plan again for this GPU");
}

std::vector<GpuFault> faults_of(const GpuState& gpu, const Design* design) {
  std::vector<GpuFault> faults;
  if (design && is_another_model(gpu.name, design->resolved.gpu)) {
    faults.push_back(fault(kError, "gpu-type",
                           fmt::format("the model is `{}`, and the design has `{}`", gpu.name,
                                       abbreviate(design->resolved.gpu.name)),
                           "take it up with the supplier, or plan again for this GPU"));
    design = nullptr;  // whose figures are of another GPU
  }
  if (design) faults.push_back(memory_size_fault(gpu, design->resolved.gpu));
  if (design != nullptr && gpu.partitioned == true)
    faults.push_back(
        fault(kError, "gpu-partitioned", "partitioning is on, and the design has whole GPUs",
              "switch it off: `nvidia-smi -mig 0`, or the mode SPX with `amd-smi set`"));
  if (design != nullptr && gpu.ecc == false)
    faults.push_back(fault(kError, "ecc-off", "ECC is off, so memory errors go unseen",
                           "run `nvidia-smi -e 1`, and reboot the node"));
  faults.insert(faults.end(), {memory_fault(gpu), slowdown_fault(gpu), power_fault(gpu, design),
                               pcie_fault(gpu, design), fabric_fault(gpu), xid_fault(gpu)});
  return faults;
}

std::string place_of(const std::vector<const GpuState*>& gpus) {
  std::vector<int> indices;
  std::vector<std::string> addresses;
  for (const GpuState* gpu : gpus) {
    if (gpu->index) indices.push_back(static_cast<int>(std::min<int64_t>(*gpu->index, 1'000'000)));
    addresses.push_back(gpu->bus_id.empty() ? gpu->uuid : gpu->bus_id);
  }
  const std::string noun = gpus.size() == 1 ? "GPU " : "GPUs ";
  if (indices.size() < gpus.size())
    return std::string(trim(noun + abbreviate(join(addresses, ", "), 200)));
  const bool one = gpus.size() == 1 && !gpus[0]->bus_id.empty();
  return gpus_in_words(indices) + (one ? " (" + gpus[0]->bus_id + ")" : "");
}

}  // namespace

Findings gpu_faults(const GpuReport& report, const Design* design) {
  Findings findings;
  std::vector<std::vector<const GpuState*>> having;
  for (const GpuState& gpu : report.gpus) {
    for (GpuFault& each : faults_of(gpu, design)) {
      if (!each) continue;
      each->location = gpu.location;
      const size_t at =
          std::ranges::find(findings, each->message, &Finding::message) - findings.begin();
      if (at == findings.size()) findings.push_back(std::move(*each));
      having.resize(findings.size());
      having[at].push_back(&gpu);
    }
  }
  for (size_t i = 0; i < findings.size(); ++i) {
    findings[i].subject = place_of(having[i]);
    findings[i].message = findings[i].subject + ": " + findings[i].message;
  }
  if (report.complaint.empty()) return findings;
  findings.push_back({.code = "gpu-unreachable",
                      .message = fmt::format("nvidia-smi says `{}`", report.complaint),
                      .remedy = "read `dmesg` for the cause, and reboot the node",
                      .location = report.location});
  return findings;
}

Finding finding_for(XidAction action) {
  const auto hardware = [](const char* remedy) {
    return Finding{kError, "xid-fault", "", "", remedy};
  };
  switch (action) {
    case XidAction::kResetGpu:
      return hardware("drain the node and reset the GPU; if it returns, have the GPU replaced");
    case XidAction::kRebootNode:
      return hardware("drain the node and reboot it; if it returns, have the node repaired");
    case XidAction::kRepair:
      return hardware("drain the node, and have its GPUs' seating and power cables checked");
    case XidAction::kWatch:
      return {kWarning, "xid-warning", "", "",
              "jobs can go on: reset the GPU when it is idle, and tell the supplier if it recurs"};
    default:
      return {kInfo, "xid-application", "", "",
              "this is no sign of bad hardware, unless different programs fail on this GPU alone"};
  }
}

// Drivers and catalogs agree only on the model, such as `h100`, and on whether it is a PCIe card.
bool is_another_model(std::string_view seen, const Gpu& designed) {
  const std::string name = lower(seen);
  const std::string ours = lower(designed.name);
  const std::vector<std::string> our_words = words_of_name(ours);
  const auto model = std::ranges::find_if(our_words, [](const std::string& word) {
    return !is_digit(word.front()) && std::ranges::any_of(word, is_digit);
  });
  // A driver that is older than the GPU has no name for it.
  const bool nameless = name.empty() || name.starts_with("0x") || mentions(name, "graphics");
  if (nameless || model == our_words.end()) return false;
  const auto is_model = [&](const std::string& word) {
    return word == *model || word + 'x' == *model;
  };
  const bool is_card = mentions(name, "pcie") || name.ends_with(" nvl");
  return std::ranges::none_of(words_of_name(name), is_model) ||
         (mentions(ours, "sxm") && is_card) || (mentions(ours, "pcie") && !mentions(name, "pcie"));
}

bool is_grace_gpu(std::string_view name) {
  return std::ranges::any_of(std::array{"GH200", "GB200", "GB300", "GB10"},
                             [&](const char* model) { return mentions(name, model); });
}

}  // namespace railyard
