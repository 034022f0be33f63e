#include "emit/targets/slurm/configuration.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/core.h>

#include "base/text.h"
#include "design/deployment.h"
#include "design/design.h"
#include "emit/targets/slurm/placement.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

// The rest is for the kernel, the daemons and the file system's client.
constexpr double kMemoryForJobs = 0.9;
// Where the catalog has no figure, few enough that no node is drained for having fewer.
constexpr int kLeastCoresPerGpu = 4;
// A job's default time limit, over the mean length of its partition's longest kind of job.
constexpr double kTimeAllowance = 2;
// Slurm's default. The acceptance job takes four steps for each node, and a few more.
constexpr int kUsualMostSteps = 40'000;

// The paths are those of Debian's and Ubuntu's packages.
constexpr std::string_view kSlurmConf = R"(# The same on every host. README.md has the steps.
ClusterName={name}
SlurmctldHost={controller}
SlurmUser=slurm
AuthType=auth/munge
SlurmctldPort={controller_port}
SlurmdPort={node_port}
SrunPortRange={first_srun_port}-{last_srun_port}
StateSaveLocation=/var/lib/slurm/slurmctld
SlurmdSpoolDir=/var/lib/slurm/slurmd
SlurmctldPidFile=/run/slurmctld.pid
SlurmdPidFile=/run/slurmd.pid
SlurmctldLogFile=/var/log/slurm/slurmctld.log
SlurmdLogFile=/var/log/slurm/slurmd.log
# No mail is sent until this names a mailer, such as /usr/bin/mail.
MailProg=/bin/true

# Jobs
ProctrackType=proctrack/cgroup
TaskPlugin=task/cgroup
# RDMA pins memory, so a job keeps slurmd's limit and not that of the shell that submitted it.
PropagateResourceLimitsExcept=MEMLOCK
# Freeing a GPU's memory can outlast the usual minute, after which Slurm drains the node.
UnkillableStepTimeout=300
JobRequeue=1
# A node that stopped answering comes back by itself. One that rebooted unbidden does not.
ReturnToService=1
# `railyard agent --check` drains a faulty node. Without railyard on the node, this does nothing.
HealthCheckProgram=/etc/slurm/health.sh
HealthCheckInterval=120
HealthCheckNodeState=ANY,CYCLE
{limits}
# Scheduling
SchedulerType=sched/backfill
{backfill}SelectType=select/cons_tres
SelectTypeParameters=CR_Core_Memory
GresTypes=gpu
{topology}PriorityType=priority/multifactor
PriorityWeightJobSize=1000

# Accounting and fair share. The controller cannot start with these before slurmdbd runs. Then:
#   sed -i 's/^#accounting: //' slurm.conf
#accounting: AccountingStorageType=accounting_storage/slurmdbd
#accounting: AccountingStorageHost={controller}
#accounting: AccountingStoragePort={accounting_port}
#accounting: AccountingStorageTRES=gres/gpu,gres/gpu:{gpu_type}
#accounting: JobAcctGatherType=jobacct_gather/cgroup
{enforce}#accounting: PriorityWeightFairshare=100000
#accounting: PriorityWeightAge=10000
#accounting: PriorityDecayHalfLife=14-0

# Nodes, with the spares. Slurm drains one that has less than this: compare with `slurmd -C`.
{nodes}
PartitionName=DEFAULT Nodes=ALL MaxTime=UNLIMITED State=UP
# Fair share counts GPU time alone.
#accounting: PartitionName=DEFAULT TRESBillingWeights="GRES/gpu=1"
{partitions})";

constexpr std::string_view kSlurmdbdConf =
    R"(# For the controller alone. It must belong to slurm, with mode 600.
AuthType=auth/munge
DbdHost={controller}
DbdPort={port}
SlurmUser=slurm
LogFile=/var/log/slurm/slurmdbd.log
PidFile=/run/slurmdbd.pid
StorageType=accounting_storage/mysql
# There is no password: MariaDB knows the user slurm by its socket, as database.sql arranges.
StorageHost=localhost
StorageUser=slurm
StorageLoc=slurm_acct_db
PurgeStepAfter=6months
)";

std::string node_lines(const Design& design, const Deployment& deployment) {
  const NodeShape& shape = design.resolved.equipment.shape();
  const int cores = shape.cores > 0 ? shape.cores : kLeastCoresPerGpu * shape.gpus;
  const int sockets = cores % 2 == 0 && shape.gpus > 1 ? 2 : 1;
  const Bytes ram = shape.ram > Bytes{} ? shape.ram : shape.gpus * design.resolved.gpu.memory;
  const auto mib = static_cast<int64_t>(kMemoryForJobs * (ram / kMiB));
  return fmt::format(
      "NodeName=DEFAULT Sockets={} CoresPerSocket={} ThreadsPerCore=1 RealMemory={}\n"
      "NodeName={} Gres=gpu:{}:{}\n"
      "# A job that shares a node gets cores and memory in step with its GPUs.\n"
      "DefCpuPerGPU={}\nDefMemPerCPU={}\n",
      sockets, cores / sockets, mib, compress_hostlist(deployment.nodes), deployment.gpu_type,
      shape.gpus, std::max(1, cores / shape.gpus), std::max<int64_t>(1, mib / cores));
}

std::string partition_lines(const std::vector<Partition>& partitions) {
  std::string text;
  int tier = 0;
  for (const Partition& partition : partitions) {
    text += fmt::format("PartitionName={} PriorityTier={}", partition.name, ++tier);
    if (partition.default_time) {
      const auto hours = static_cast<int64_t>(*partition.default_time / kHour);
      text += fmt::format(" DefaultTime={}-{:02}:00:00", hours / 24, hours % 24);
    }
    text += tier == 1 ? " Default=YES\n" : "\n";
  }
  return text;
}

// Backfill keeps nodes for a waiting job only if it can start within the window, by default a day.
std::string backfill_line(const std::vector<Partition>& partitions) {
  constexpr Seconds kLongestWindow = 30 * kDay;  // that Slurm takes
  Seconds window{};
  for (const Partition& partition : partitions) {
    window = std::max(window, partition.default_time.value_or(Seconds{}));
  }
  if (window <= kDay) return "";
  return fmt::format("SchedulerParameters=bf_continue,bf_window={:.0f},bf_resolution=600\n",
                     std::min(window, kLongestWindow) / kMinute);
}

std::string slurm_conf(const Design& design, const Deployment& deployment,
                       const SlurmTopology& topology) {
  const std::vector<Partition> partitions = partitions_of(design);
  const size_t steps = 5 * deployment.nodes.size();
  return fmt::format(
      kSlurmConf, fmt::arg("name", deployment.name), fmt::arg("controller", deployment.controller),
      fmt::arg("controller_port", kSlurmControllerPort), fmt::arg("node_port", kSlurmNodePort),
      fmt::arg("first_srun_port", kFirstSrunPort), fmt::arg("last_srun_port", kLastSrunPort),
      fmt::arg("limits", steps > kUsualMostSteps ? fmt::format("MaxStepCount={}\n", steps) : ""),
      fmt::arg("backfill", backfill_line(partitions)),
      fmt::arg("topology", topology.blocks
                               ? "TopologyPlugin=topology/block\nSwitchType=switch/nvidia_imex\n"
                               : "TopologyPlugin=topology/tree\n"),
      fmt::arg("accounting_port", kSlurmAccountingPort), fmt::arg("gpu_type", deployment.gpu_type),
      fmt::arg("enforce", design.spec.deploy.accounts.empty()
                              ? ""
                              : "#accounting: AccountingStorageEnforce=associations,limits\n"),
      fmt::arg("nodes", node_lines(design, deployment)),
      fmt::arg("partitions", partition_lines(partitions)));
}

std::string gres_conf(const Design& design, const Deployment& deployment) {
  // An Instinct GPU has a render node for each of its eight possible partitions.
  constexpr int kFirstRenderNode = 128;
  constexpr int kRenderNodesPerGpu = 8;
  const bool amd = is_amd(design.resolved.gpu.generation);
  std::vector<std::string> files(design.resolved.equipment.shape().gpus);
  for (int gpu = 0; gpu < std::ssize(files); ++gpu) {
    files[gpu] =
        amd ? fmt::format("/dev/dri/renderD{}", kFirstRenderNode + kRenderNodesPerGpu * gpu)
            : fmt::format("/dev/nvidia{}", gpu);
  }
  return fmt::format(
      "# Slurm drains a node that lacks one of these files. If it was built with {}, add\n"
      "# AutoDetect={} and it also learns each GPU's cores and links.\n"
      "Name=gpu Type={} File={} Flags={}_gpu_env\n",
      amd ? "ROCm SMI" : "NVML", amd ? "rsmi" : "nvml", deployment.gpu_type,
      compress_hostlist(files), amd ? "amd" : "nvidia");
}

std::string accounts(const Design& design, const Deployment& deployment) {
  std::string text = "# An account and its shares on each line, for accounts.sh.\n";
  for (const auto& [account, shares] : design.spec.deploy.accounts) {
    text += fmt::format("{} {}\n", lower(account), shares);
  }
  return design.spec.deploy.accounts.empty() ? text + deployment.name + " 1\n" : text;
}

}  // namespace

std::vector<Partition> partitions_of(const Design& design) {
  std::map<int, Partition> by_priority;
  for (size_t index = 0; design.mix && index < design.mix->jobs.size(); ++index) {
    const PlannedJob& job = design.mix->jobs[index];
    const JobChoices* asked = index < design.spec.jobs.size() ? &design.spec.jobs[index] : nullptr;
    Partition& partition = by_priority[asked ? asked->priority : 0];
    const Seconds limit = std::max(1.0, std::ceil(kTimeAllowance * (job.length / kHour))) * kHour;
    partition.default_time = std::max(partition.default_time.value_or(limit), limit);
    partition.jobs.push_back(job.name);
  }
  std::vector<Partition> partitions;
  for (auto& [priority, partition] : by_priority) {
    partition.name = partitions.empty() ? "train" : fmt::format("priority{}", priority);
    partitions.push_back(std::move(partition));
  }
  if (partitions.empty()) partitions.push_back({.name = "train"});
  return partitions;
}

std::vector<EmittedFile> configuration_files(const Design& design, const Deployment& deployment,
                                             const SlurmTopology& topology) {
  return {
      {"slurm.conf", slurm_conf(design, deployment, topology)},
      {"slurmdbd.conf", fmt::format(kSlurmdbdConf, fmt::arg("controller", deployment.controller),
                                    fmt::arg("port", kSlurmAccountingPort))},
      {"gres.conf", gres_conf(design, deployment)},
      {"topology.conf", topology.conf},
      {"accounts.txt", accounts(design, deployment)}};
}

}  // namespace railyard
