#include "emit/targets/slurm/acceptance_env.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "design/deployment.h"
#include "design/design.h"
#include "emit/shell.h"
#include "emit/targets/slurm/placement.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

constexpr int kIoJobs = 8;
constexpr Bytes kLargestIoFile = 4 * kGiB;
constexpr double kMostOfFileSystem = 0.1;  // that all nodes' files fill together

constexpr std::string_view kValues =
    R"(# The values of acceptance.sbatch. Those written ${{NAME:-value}} yield to the environment.
# shellcheck shell=bash disable=SC2016,SC2034
GPU_VENDOR={vendor}
GPUS_PER_NODE={gpus}
NETWORK={network}

# Searched after PATH. nccl-tests or rccl-tests must be built with MPI=1.
TOOL_PATH=${{TOOL_PATH:-/usr/sbin:/opt/nccl-tests/build:/opt/oci-hpc/nccl-test/build:/opt/rccl-tests/build:/opt/rocm/bin:/usr/local/cuda/gds/tools}}
# One of `srun --mpi=list`, which their MPI understands.
MPI=${{MPI:-pmix}}
# dmesg, lldpctl and the fabric's tools need root: submit as root, or make this `sudo -n`.
AS_ROOT=${{AS_ROOT:-}}
STEP_LIMIT_S=${{STEP_LIMIT_S:-1800}}

# The messages at which the design's floors hold; 0 leaves a test out.
NODE_BYTES={node_bytes}
PAIR_BYTES={pair_bytes}
CLUSTER_BYTES={cluster_bytes}
CLUSTER_NODES={cluster_nodes}
TESTS_AT_ONCE=64
# Pairs stay within each of these NVLink domains, as their floor assumes.
{pair_groups}# One adapter on each InfiniBand subnet.
{adapters}
# An empty path leaves a test out. Each node writes IO_JOBS files, and removes them.
{scratch}{shared}{gds}IO_JOBS=${{IO_JOBS:-{io_jobs}}}
IO_FILE_MIB=${{IO_FILE_MIB:-{io_file_mib}}}
IO_TIME_S=${{IO_TIME_S:-60}}

# 0 leaves burn-in out. A round is DCGM's long suite, with its stress test lengthened.
BURN_IN_S=${{BURN_IN_S:-{burn_in_s}}}
BURN_IN_ROUND_S=${{BURN_IN_ROUND_S:-3600}}
DIAGNOSIS_LIMIT_S=7200
)";

int64_t message_bytes(const Acceptance& acceptance, Span span) {
  const auto floor = std::ranges::find(acceptance.collectives, span, &CollectiveFloor::span);
  return floor == acceptance.collectives.end() ? 0 : std::llround(floor->size / kByte);
}

std::vector<std::string> subnet_adapters(const Network& compute, const Deployment& deployment) {
  std::vector<std::string> adapters;
  if (compute.kind != NetworkKind::kInfiniband) return adapters;
  std::vector<bool> seen(compute.islands());
  const int links = std::min<int>(compute.node_ports.count, std::ssize(deployment.rdma_devices));
  for (int link = 0; link < links; ++link) {
    if (!seen[compute.island_of(link)]) adapters.push_back(deployment.rdma_devices[link]);
    seen[compute.island_of(link)] = true;
  }
  return adapters;
}

int64_t io_file_mib(const StorageTier* file_system, size_t nodes) {
  Bytes size = kLargestIoFile;
  if (file_system && file_system->provided.capacity > Bytes{}) {
    const auto files = static_cast<double>(kIoJobs * nodes);
    size = std::min(size, kMostOfFileSystem * file_system->provided.capacity / files);
  }
  return std::max<int64_t>(16, static_cast<int64_t>(size / kMiB));
}

}  // namespace

std::string acceptance_env(const Design& design, const Deployment& deployment,
                           const SlurmTopology& topology) {
  const Equipment& equipment = design.resolved.equipment;
  const StorageTier* file_system = design.storage.tier(StorageKind::kParallelFileSystem);
  const std::string shared = file_system ? design.spec.deploy.shared_path : "";
  const std::string scratch =
      equipment.shape().nvme_drives > 0 ? design.spec.deploy.scratch_path : "";
  const std::string gds = design.storage.path.gpudirect && file_system ? shared : scratch;
  std::vector<std::string> groups;
  groups.reserve(topology.domains.size());
  for (const FabricSwitch& domain : topology.domains) {
    groups.push_back(compress_hostlist(domain.hosts));
  }
  return fmt::format(
      kValues, fmt::arg("vendor", is_amd(design.resolved.gpu.generation) ? "amd" : "nvidia"),
      fmt::arg("gpus", equipment.shape().gpus),
      fmt::arg("network", name_of(design.networks.compute.kind)),
      fmt::arg("node_bytes", message_bytes(design.acceptance, Span::kNode)),
      fmt::arg("pair_bytes", message_bytes(design.acceptance, Span::kPair)),
      fmt::arg("cluster_bytes", message_bytes(design.acceptance, Span::kCluster)),
      fmt::arg("cluster_nodes", design.cluster.nodes),
      fmt::arg("pair_groups", shell_array("PAIR_GROUPS", groups)),
      fmt::arg("adapters", shell_array("FABRIC_ADAPTERS",
                                       subnet_adapters(design.networks.compute, deployment))),
      fmt::arg("scratch", shell_variable("SCRATCH_PATH", scratch)),
      fmt::arg("shared", shell_variable("SHARED_PATH", shared)),
      fmt::arg("gds", shell_variable("GDS_PATH", equipment.gpudirect ? gds : "")),
      fmt::arg("io_jobs", kIoJobs),
      fmt::arg("io_file_mib", io_file_mib(file_system, deployment.nodes.size())),
      fmt::arg("burn_in_s", std::llround(design.acceptance.burn_in / kSecond)));
}

}  // namespace railyard
