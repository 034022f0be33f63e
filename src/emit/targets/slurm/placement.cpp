#include "emit/targets/slurm/placement.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/digits.h"
#include "base/format.h"
#include "base/text.h"
#include "cluster/fabric/graph.h"
#include "design/deployment.h"
#include "design/design.h"
#include "emit/nodes.h"

namespace railyard {
namespace {

// From NVIDIA's "Achieving Peak System and Workload Efficiency on NVIDIA GB200 NVL72 with Slurm
// Block Scheduling". 23.11 has blocks, but lacks `switch/nvidia_imex`, which came with `--segment`.
constexpr int kFirstWithBlocks = 2405;
constexpr int kFirstWithPartBlocks = 2505;

// 2411 for `24.11.3`.
int release_of(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  const auto number = [&](size_t part) {
    return std::min(parse_digits(parts.at(part)).value_or(0), 99);
  };
  return number(0) * 100 + number(1);
}

// The compute network's switches. A node is on the leaf of its first adapter alone, and a domain
// takes the place of its nodes there.
std::vector<FabricSwitch> switches_of(const Design& design, std::vector<FabricSwitch> domains) {
  const Graph graph = build_graph(design.networks);
  const Adjacency adjacency(graph, NetworkRole::kCompute);
  std::vector<FabricSwitch> devices(graph.devices.size());
  for (const int index : graph.links_of(NetworkRole::kCompute)) {
    const Link& link = graph.links[index];
    if (link.rail == kNowhere || link.lower.port != 0) continue;
    if (domains.empty()) {
      devices[link.upper.device].hosts.push_back(graph.devices[link.lower.device].name);
    } else {
      domains[link.lower.device / nodes_per_rack(design)].parents.push_back(
          graph.devices[link.upper.device].name);
    }
  }
  std::vector<FabricSwitch> switches = std::move(domains);
  for (const DeviceRole role : {DeviceRole::kLeaf, DeviceRole::kSpine}) {
    for (const int index : graph.devices_of(role)) {
      FabricSwitch& added = switches.emplace_back(std::move(devices[index]));
      added.name = graph.devices[index].name;
      for (const Neighbour& parent : adjacency.above(index)) {
        added.parents.push_back(graph.devices[parent.device].name);
      }
    }
  }
  return switches;
}

// They have no names, which could be those of a user's switches.
std::vector<FabricSwitch> domains_of(const std::vector<std::string>& nodes, int each) {
  std::vector<FabricSwitch> domains(ceil_div<size_t>(nodes.size(), each));
  for (size_t node = 0; node < nodes.size(); ++node) {
    domains[node / each].hosts.push_back(nodes[node]);
  }
  return domains;
}

std::string domain_summary(const Design& design, bool blocks, int first_with_blocks) {
  const std::string& version = design.spec.deploy.slurm_version;
  std::string text =
      blocks
          ? fmt::format("Each NVLink domain of {} nodes is a block.", nodes_per_rack(design))
          : fmt::format(
                "Each NVLink domain of {} nodes is a leaf of a tree, which Slurm prefers to "
                "keep a job within but does not have to. Blocks would hold it there, but these "
                "need Slurm {}.{:02}, and `deploy.slurm_version` is {}.",
                nodes_per_rack(design), first_with_blocks / 100, first_with_blocks % 100, version);
  if (!design.resolved.equipment.owned()) {
    text +=
        " The provider decides which nodes share a domain. This assumes that they are "
        "numbered rack by rack: compare `ClusterUUID` and `CliqueId` in `nvidia-smi -q`.";
  }
  return text;
}

std::string tree_summary(const Design& design) {
  if (design.networks.compute.kind == NetworkKind::kNone) {
    return "There is no compute network, so all nodes are under one switch.";
  }
  if (design.networks.compute.tiers.empty()) {
    return "The provider's topology is unknown, so all nodes are under one switch, and Slurm "
           "cannot keep a job's nodes close together. Replace `topology.conf` once the provider "
           "says where each node is.";
  }
  return "Each leaf of the tree is a unit: the nodes whose first adapters share a leaf switch. "
         "Spines that serve the same units count as one switch.";
}

// The nodes across which the layout's tensor, context and expert groups lie.
int coupled_nodes(const Design& design, const JobPlacement& job) {
  if (!design.work) return 1;
  const Layout& layout = design.work->layout;
  const int gpus = std::lcm(layout.tp * layout.cp, layout.ep * layout.expert_tp());
  return std::gcd(std::lcm(gpus, job.gpus_per_node) / job.gpus_per_node, job.nodes);
}

// With a spare, the job must also fit after any one node has failed.
bool segments_fit(const std::vector<int>& blocks, int segment, int job_nodes) {
  int room = 0;
  bool failure_costs_one = false;
  for (const int nodes : blocks) {
    room += nodes / segment * segment;
    failure_costs_one = failure_costs_one || nodes % segment == 0;
  }
  const bool has_spare = std::reduce(blocks.begin(), blocks.end()) > job_nodes;
  return room - (has_spare && failure_costs_one ? segment : 0) >= job_nodes;
}

int segment_of(const std::vector<int>& blocks, int coupled, int job_nodes) {
  int segment = std::min(coupled, blocks.front());
  while (segment > 1 && (coupled % segment != 0 || !segments_fit(blocks, segment, job_nodes))) {
    --segment;
  }
  return segment;
}

int fewest_leaves(std::vector<int> leaves, int nodes) {
  std::ranges::sort(leaves, std::greater{});
  std::partial_sum(leaves.begin(), leaves.end(), leaves.begin());
  return static_cast<int>(std::ranges::lower_bound(leaves, nodes) - leaves.begin()) + 1;
}

}  // namespace

SlurmTopology slurm_topology(const Design& design, const Deployment& deployment) {
  SlurmTopology topology;
  const int each = nodes_per_rack(design);
  const bool has_domains = each > 1 && deployment.nodes.size() > 1;
  if (has_domains) {
    topology.domains = domains_of(deployment.nodes, each);
    const int first = deployment.nodes.size() % each == 0 ? kFirstWithBlocks : kFirstWithPartBlocks;
    topology.blocks = release_of(design.spec.deploy.slurm_version) >= first;
    topology.summary = domain_summary(design, topology.blocks, first);
  } else {
    topology.summary = tree_summary(design);
  }
  std::vector<FabricSwitch> switches = switches_of(design, topology.domains);
  if (switches.empty()) switches.push_back({.hosts = deployment.nodes});
  for (const FabricSwitch& leaf : switches) {
    if (!leaf.hosts.empty()) topology.leaf_nodes.push_back(static_cast<int>(leaf.hosts.size()));
  }
  topology.conf = fmt::format("# {}\n", wrap(topology.summary, 96, "# "));
  topology.conf += topology.blocks ? block_topology(topology.domains, each)
                                   : tree_topology(switches, has_domains ? "domain" : "unit");
  return topology;
}

JobPlacement job_placement(const Design& design, const SlurmTopology& topology) {
  const JobSpread spread = job_spread(design);
  JobPlacement job{.nodes = spread.nodes, .gpus_per_node = spread.gpus_per_node};
  if (job.nodes == 1) return job;
  const int coupled = coupled_nodes(design, job);
  int segment = 1;
  if (topology.blocks) {
    segment = segment_of(topology.leaf_nodes, coupled, job.nodes);
    job.option = fmt::format("--segment={}", segment);
  } else if (topology.leaf_nodes.size() > 1) {
    // It waits only a minute for so few leaves, since a spare may be under another.
    job.option = fmt::format("--switches={}@1:00", fewest_leaves(topology.leaf_nodes, job.nodes));
  }
  if (topology.domains.size() > 1 && segment < coupled && coupled <= nodes_per_rack(design)) {
    job.caveat = fmt::format(
        "The layout's closest groups span {}, and {}, so a group may straddle two NVLink domains "
        "and run slower than predicted.",
        counted(coupled, "node"),
        topology.blocks ? "the blocks have too few nodes to spare for segments of that size"
                        : "a tree cannot keep them together");
  }
  return job;
}

}  // namespace railyard
