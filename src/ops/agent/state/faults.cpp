#include "ops/agent/state/faults.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"

namespace railyard {
namespace {

// Drivers and ECC take a few percent; the next smaller model of a GPU has 15% less or more.
constexpr double kLeastMemoryShare = 0.88;
constexpr double kLeastRateShare = 0.99;

Finding fault(std::string code, std::string subject, std::string message, std::string remedy) {
  return {.code = std::move(code),
          .subject = std::move(subject),
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

void check_gpu(const NodeBaseline& baseline, const GpuActivity& gpu, Findings& faults) {
  const std::string name = fmt::format("GPU {}", gpu.index);
  if (gpu.lost) {
    faults.push_back(fault("gpu-unreachable", name, name + " does not answer its driver",
                           "reboot; if it happens again, have the GPU replaced"));
  }
  if (gpu.uncorrected_errors > 0) {
    faults.push_back(fault(
        "ecc-errors", name,
        fmt::format("{} has {}", name, counted(gpu.uncorrected_errors, "uncorrected memory error")),
        "reset the GPU, and resume from a checkpoint older than the error"));
  }
  if (gpu.remap_failed) {
    faults.push_back(fault("row-remap-failed", name, name + " could not remap a bad row of memory",
                           "have the GPU replaced"));
  }
  if (gpu.capacity && baseline.gpu_memory &&
      *gpu.capacity < kLeastMemoryShare * *baseline.gpu_memory) {
    faults.push_back(fault("gpu-memory", name,
                           fmt::format("{} has {}, and the design {}", name,
                                       format_gib(*gpu.capacity), format_gib(*baseline.gpu_memory)),
                           "see with `nvidia-smi -L` whether it is the model that was ordered"));
  }
}

void check_gpus(const NodeBaseline& baseline, const GpuSample& gpus, Findings& faults) {
  if (std::ssize(gpus) < baseline.gpus) {
    faults.push_back(
        fault("gpu-count", "GPUs",
              fmt::format("{} of {} found", gpus.size(), counted(baseline.gpus, "GPU")),
              "reboot; if the GPU stays away, have it replaced"));
  }
  for (const GpuActivity& gpu : gpus) check_gpu(baseline, gpu, faults);
}

bool is_slow(const RdmaPortState& port, const ComputePorts& expected) {
  return port.rate && *port.rate < kLeastRateShare * expected.rate;
}

constexpr const char* kPortRemedy = "look at `ibstat`, and reseat, clean or replace the cable";

void check_named_ports(const ComputePorts& expected, const RdmaPortStates& ports,
                       Findings& faults) {
  for (const std::string& device : expected.devices) {
    const auto up = std::ranges::find_if(
        ports, [&](const RdmaPortState& port) { return port.device == device && port.active; });
    if (up == ports.end()) {
      const bool present = std::ranges::count(ports, device, &RdmaPortState::device) > 0;
      faults.push_back(
          fault("port-down", device, device + (present ? " is down" : " is missing"), kPortRemedy));
    } else if (is_slow(*up, expected)) {
      faults.push_back(fault("link-speed", device,
                             fmt::format("{} runs at {}, and the design at {}", device,
                                         format_link_rate(up->rate.value_or(BytesPerSecond())),
                                         format_link_rate(expected.rate)),
                             kPortRemedy));
    }
  }
}

// By bandwidth, since an adapter may show the links of several planes as one port.
void check_unnamed_ports(const ComputePorts& expected, const RdmaPortStates& ports,
                         Findings& faults) {
  double links = 0;
  for (const RdmaPortState& port : ports) {
    if (!port.active || is_slow(port, expected)) continue;
    links += port.rate.value_or(expected.rate) / expected.rate;
  }
  if (links >= expected.count - (1 - kLeastRateShare)) return;
  faults.push_back(
      fault("port-down", "ports",
            fmt::format("{} of {} up at {}", static_cast<int>(links),
                        counted(expected.count, "compute port"), format_link_rate(expected.rate)),
            kPortRemedy));
}

}  // namespace

std::vector<std::string> node_fault_codes() {
  return {"gpu-count",        "gpu-unreachable", "ecc-errors",
          "row-remap-failed", "gpu-memory",      std::string(kGpusUnreadable),
          "xid-fault",        "port-down",       "link-speed",
          "unmounted"};
}

Findings node_faults(const NodeBaseline& baseline, const NodeReadings& evidence) {
  Findings faults;
  for (const SeenXid& xid : evidence.xids) {
    if (!xid.fatal) continue;
    faults.push_back(fault("xid-fault", xid.gpu, xid.words,
                           "reboot; or reset the GPU, and resume the node in Slurm yourself"));
  }
  if (evidence.gpus) check_gpus(baseline, *evidence.gpus, faults);
  if (evidence.ports && baseline.ports) {
    const auto check = baseline.ports->devices.empty() ? check_unnamed_ports : check_named_ports;
    check(*baseline.ports, *evidence.ports, faults);
  }
  if (evidence.mount && !evidence.mount->mounted) {
    faults.push_back(fault("unmounted", baseline.shared_path,
                           "the shared file system is not mounted",
                           "mount it; if every node has lost it, check its servers"));
  }
  return faults;
}

}  // namespace railyard
