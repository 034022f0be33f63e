#include "emit/targets/machines/node_files.h"

#include <fmt/core.h>

#include "base/document/json.h"
#include "design/deployment.h"
#include "design/design_file.h"
#include "emit/nodes.h"
#include "emit/shell.h"
#include "emit/static_files.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

// docs/deploy/hosts.md gives the sources. Each set serves all of its vendor's generations.
constexpr std::string_view kNvidiaDriver = "580";
constexpr std::string_view kCuda = "13.0";
constexpr std::string_view kNccl = "2.28.9";
constexpr std::string_view kDcgm = "4";
constexpr std::string_view kAmdDriver = "30.20.1";
constexpr std::string_view kRocm = "7.1.1";
constexpr std::string_view kAmdExporter = "1.4.0.1";

// Which daemon NVLink needs. Smaller boards and bridged cards have no switch.
std::string_view nvlink_of(const Design& design) {
  constexpr int kGpusOfSwitchedBoard = 8;
  if (nodes_per_rack(design) > 1) return "rack";
  if (design.resolved.equipment.shape().scale_up_domain < kGpusOfSwitchedBoard) return "none";
  const bool blackwell = design.resolved.gpu.generation == GpuGeneration::kBlackwell;
  return blackwell ? "switch-with-nvlsm" : "switch";
}

std::string gpu_variables(const Design& design) {
  if (is_amd(design.resolved.gpu.generation)) {
    return shell_variable("GPU_VENDOR", "amd") + shell_variable("DRIVER_VERSION", kAmdDriver) +
           shell_variable("ROCM_VERSION", kRocm) +
           shell_variable("AMD_EXPORTER_VERSION", kAmdExporter);
  }
  return shell_variable("GPU_VENDOR", "nvidia") + shell_variable("DRIVER_VERSION", kNvidiaDriver) +
         shell_variable("CUDA_VERSION", kCuda) + shell_variable("NCCL_VERSION", kNccl) +
         shell_variable("DCGM_VERSION", kDcgm) + shell_variable("NVLINK", nvlink_of(design));
}

std::string node_env(const Design& design, const Deployment& deployment) {
  const DeployOptions& options = design.spec.deploy;
  const NetworkKind network = design.networks.compute.kind;
  const auto flag = [](std::string_view name, bool set) {
    return shell_variable(name, set ? "yes" : "no");
  };
  const bool shares = deployment.nodes.size() > 1 ||
                      design.storage.tier(StorageKind::kParallelFileSystem) != nullptr;
  return "# shellcheck shell=bash disable=SC2034,SC2016\n# The design's values, for setup.sh.\n" +
         gpu_variables(design) +
         flag("RDMA", network == NetworkKind::kInfiniband || network == NetworkKind::kRoce) +
         shell_variable("NVME_DRIVES",
                        std::to_string(design.resolved.equipment.shape().nvme_drives)) +
         shell_variable("SCRATCH_PATH", mount_point(options.scratch_path)) +
         shell_variable("SHARED_PATH", mount_point(options.shared_path)) +
         flag("NEEDS_SHARED", shares) + shell_variable("SLURM_VERSION", options.slurm_version) +
         flag("RUN_PROMETHEUS", true);
}

// A line of names for each rack.
std::string racks(const std::vector<std::string>& nodes, size_t each) {
  std::string text;
  for (size_t count = 1; count <= nodes.size(); ++count) {
    text += nodes[count - 1] + (count % each == 0 || count == nodes.size() ? '\n' : ' ');
  }
  return text;
}

}  // namespace

Emission node_files(const Design& design, const Deployment& deployment) {
  std::vector<EmittedFile> files = static_files("node", "node/");
  for (const Target& target : {Target{"slurm", emit_slurm}, {"monitoring", emit_monitoring}}) {
    Emission own = target.emit(design);
    if (!own) return own;
    for (EmittedFile& file : *own) {
      file.path = fmt::format("{}/{}", target.name, file.path);
      files.push_back(std::move(file));
    }
  }
  files.push_back({"node/node.env", node_env(design, deployment)});
  files.push_back({"node/design.json", write_json(design_to_value(design))});
  if (const int each = nodes_per_rack(design); each > 1) {
    files.push_back({"node/racks.txt", racks(deployment.nodes, each)});
  }
  return files;
}

std::string baseline_in_words(const Design& design) {
  if (is_amd(design.resolved.gpu.generation)) {
    return fmt::format("AMD's driver {} and ROCm {}, with its RCCL", kAmdDriver, kRocm);
  }
  return fmt::format("NVIDIA's open driver {}, CUDA {}, NCCL {} and DCGM {}", kNvidiaDriver, kCuda,
                     kNccl, kDcgm);
}

}  // namespace railyard
