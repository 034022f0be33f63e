// NCCL chooses its algorithms, buffers and GPUDirect level better than a fixed setting can, so only
// what it cannot find out is set. RCCL reads the same names.
#include "base/text.h"
#include "cluster/fabric/roce.h"
#include "design/deployment.h"
#include "emit/launch/recipe.h"
#include "emit/nodes.h"

namespace railyard {
namespace {

using Settings = std::vector<Setting>;

// From Oracle's oci-hpc-oke at 61d210a.
void add_oci_roce(const std::string& shape, Settings& settings) {
  settings.insert(
      settings.end(),
      {{"NCCL_IB_TC", "41", "The traffic class that OCI's RDMA network keeps for collectives."},
       {"NCCL_IB_SL", "0", "Oracle's service level."},
       {"NCCL_IB_GID_INDEX", "3", "RoCE v2 over IPv4, on Oracle's images."},
       {"NCCL_IB_TIMEOUT", "22", "Oracle's: wait 17 s for an acknowledgement before each retry."},
       {"NCCL_IB_SPLIT_DATA_ON_QPS", "0", "Oracle's: each message goes whole on one queue pair."}});
  if (shape == "BM.GPU.A100-v2.8" || shape == "BM.GPU.GB300.4") {
    settings.push_back({"NCCL_IB_QPS_PER_CONNECTION", "4",
                        "Oracle's, for this shape: spreads a connection over more paths."});
  }
}

void add_verbs(const Design& design, const Deployment& deployment, Settings& settings) {
  const Network& network = design.networks.compute;
  const Equipment& equipment = design.resolved.equipment;
  if (deployment.rdma_devices_known) {
    settings.push_back({"NCCL_IB_HCA", "=" + join(deployment.rdma_devices, ","),
                        "Exactly the compute adapters, and none of the storage network's."});
  }
  if (network.kind == NetworkKind::kRoce && equipment.owned()) {
    settings.push_back({"NCCL_IB_TC", std::to_string(kRoceTrafficClass),
                        "The DSCP that the switches keep lossless, with ECN."});
  } else if (network.kind == NetworkKind::kRoce && is_rented_from_oci(design)) {
    add_oci_roce(design.cluster.offer, settings);
  }
  if (equipment.owned() && network.islands() > 1) {
    settings.push_back(
        {"NCCL_CROSS_NIC", "0", "No cable joins the rails or planes, so a ring must stay on one."});
  }
  if (network_profile(equipment, design.networks).in_network_reduction) {
    settings.push_back({"NCCL_COLLNET_ENABLE", "1",
                        "Reduces in the switches (SHARP), where its plugin is installed."});
  }
}

void add_network(const Design& design, const Deployment& deployment, Settings& settings) {
  switch (design.networks.compute.kind) {
    case NetworkKind::kInfiniband:
    case NetworkKind::kRoce:
      add_verbs(design, deployment, settings);
      break;
    case NetworkKind::kEfa:  // the EFA cheat sheet in aws-samples/awsome-distributed-training
      settings.insert(settings.end(),
                      {{"FI_PROVIDER", "efa", "libfabric must use EFA, and not its TCP provider."},
                       {"FI_EFA_USE_HUGE_PAGE", "0",
                        "Data loaders fork, which fails when the huge pages run out."}});
      break;
    case NetworkKind::kSlingshot:  // as ALCF and NERSC set it
      settings.insert(
          settings.end(),
          {{"FI_CXI_DISABLE_HOST_REGISTER", "1", "HPE's advice for NCCL on Slingshot."},
           {"FI_MR_CACHE_MONITOR", "userfaultfd", "HPE's advice for NCCL on Slingshot."},
           {"NCCL_NET_GDR_LEVEL", "PHB", "The adapters reach the GPUs through the host bridge."},
           {"NCCL_CROSS_NIC", "1", "Slingshot has no rails."}});
      break;
    case NetworkKind::kTcp:
      settings.insert(
          settings.end(),
          {{"NCCL_SOCKET_NTHREADS", "4", "One thread cannot fill a fast link."},
           {"NCCL_NSOCKS_PERTHREAD", "4", "Nor can one socket; NCCL suggests 4 of each."}});
      break;
    case NetworkKind::kTcpx:  // Google's profile sets everything
    case NetworkKind::kNone:
      break;
  }
}

}  // namespace

std::vector<Setting> job_environment(const Design& design, const Deployment& deployment) {
  Settings settings{{"NCCL_DEBUG", "WARN", "Prints the cause when a collective fails."}};
  if (const std::string& name = design.spec.deploy.socket_interface; !name.empty()) {
    settings.push_back({"NCCL_SOCKET_IFNAME", "=" + name, "Exactly this interface, for sockets."});
    settings.push_back({"GLOO_SOCKET_IFNAME", name, "The same for PyTorch's CPU collectives."});
  } else if (is_rented_from_oci(design) && design.cluster.nodes > 1) {
    settings.push_back({"NCCL_SOCKET_IFNAME", "^rdma,ib,lo,docker",
                        "Sockets must use the VCN: the hosts' firewall admits no other network."});
  }
  if (design.cluster.nodes > 1) {
    add_network(design, deployment, settings);
    if (nodes_per_rack(design) > 1) {
      settings.push_back({"NCCL_MNNVL_ENABLE", "1",
                          "NVLink between nodes: fail without IMEX, and do not just run slowly."});
      settings.push_back({"NCCL_CUMEM_ENABLE", "1", "NVLink between nodes needs this allocator."});
    }
  }
  if (is_amd(design.resolved.gpu.generation)) {
    settings.push_back(
        {"HSA_NO_SCRATCH_RECLAIM", "1", "RCCL's kernels keep their scratch memory between calls."});
  }
  if (design.work && framework_of(design.work->job) == Framework::kMegatron) {
    const Settings framework = megatron_environment(design);
    settings.insert(settings.end(), framework.begin(), framework.end());
  }
  return settings;
}

}  // namespace railyard
