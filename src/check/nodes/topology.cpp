// The check `topology`: NVLink or xGMI between a node's GPUs, and an adapter beside each.
#include <algorithm>
#include <cmath>
#include <numeric>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/gpu_faults.h"
#include "check/nodes/node_evidence.h"
#include "design/design.h"
#include "readers/gpu/gpu_topology.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr std::string_view kNvidia = "nvidia-smi-topology";
constexpr std::string_view kAmd = "amd-smi-topology";

// Up to four GPUs may be joined directly, each with a share of the links to each.
constexpr int kLargestNvlinkMesh = 4;

int best_link(const GpuMatrixRow& gpu) { return std::ranges::max(gpu.links); }
int64_t peers_of(const GpuMatrixRow& gpu) {
  return std::ssize(gpu.links) - std::ranges::count(gpu.links, 0);
}
int gpus_of(const GpuTopology& topology) { return static_cast<int>(topology.gpus.size()); }

// In one direction, an NVLink carries 25 GB/s, and from Blackwell on 50.
int designed_links(const Gpu& gpu) {
  if (is_amd(gpu.generation)) return 1;
  const double each = gpu.generation == GpuGeneration::kBlackwell ? 50 : 25;
  return static_cast<int>(std::lround(gpu.scale_up_bandwidth / kGBPerSecond / each));
}

Finding link_finding(const GpuTopology& topology, const std::vector<int>& gpus, std::string words) {
  return {
      .code = "scale-up-links",
      .subject = gpus_in_words(gpus),
      .message = gpus_in_words(gpus) + ": " + std::move(words),
      .remedy = fmt::format("find the links with `{}`; if a power cycle does not bring them up, "
                            "have the board or bridge repaired",
                            topology.is_amd ? "amd-smi xgmi" : "nvidia-smi nvlink --status"),
      .location = topology.gpus[gpus.front()].location};
}

// A GPU with a link down lowers its entry in every other's row too, so each is judged by its best.
Findings link_faults(const GpuTopology& topology, int links, int domain, std::string_view against) {
  const int peers = std::min(domain, gpus_of(topology)) - 1;
  const char* const kind = topology.is_amd ? "xGMI link" : "NVLink";
  std::map<int, std::vector<int>> weak;  // by their links
  std::vector<int> cut_off;
  for (int index = 0; index < gpus_of(topology) && peers > 0; ++index) {
    const GpuMatrixRow& gpu = topology.gpus[index];
    const int has = domain <= kLargestNvlinkMesh && best_link(gpu) < links
                        ? std::reduce(gpu.links.begin(), gpu.links.end())
                        : best_link(gpu);
    if (has < links) weak[has].push_back(index);
    const auto sound = std::ranges::count(gpu.links, best_link(gpu));
    if (sound < peers) cut_off.push_back(index);
  }
  Findings findings;
  for (const auto& [has, gpus] : weak) {
    const std::string wanted = topology.is_amd ? "one to each peer" : std::to_string(links);
    findings.push_back(link_finding(
        topology, gpus, fmt::format("{} up, and {} {}", counted(has, kind), against, wanted)));
  }
  if (weak.empty() && !cut_off.empty()) {
    findings.push_back(link_finding(
        topology, cut_off,
        fmt::format("{}s are missing to some of the {}", kind, counted(peers, "peer"))));
  }
  return findings;
}

// The GPUs that are left once each has taken an adapter under its own PCIe switch.
std::vector<int> without_adapter(const GpuTopology& topology) {
  std::vector<bool> taken(topology.adapters.size());
  std::vector<int> left(topology.gpus.size());
  std::iota(left.begin(), left.end(), 0);
  for (const PciePath path : {PciePath::kOneSwitch, PciePath::kSwitches}) {
    std::erase_if(left, [&](int gpu) {
      for (size_t adapter = 0; adapter < taken.size(); ++adapter) {
        if (taken[adapter] || topology.gpus[gpu].adapters[adapter] != path) continue;
        taken[adapter] = true;
        return true;
      }
      return false;
    });
  }
  return left;
}

Finding affinity_finding(const GpuTopology& topology, const std::vector<int>& gpus,
                         Severity severity) {
  return {severity,
          "adapter-affinity",
          gpus_in_words(gpus),
          fmt::format("{}: no adapter of its own under its PCIe switch, as the other GPUs have",
                      gpus_in_words(gpus)),
          "an adapter is missing or in the wrong slot: compare `lspci -tv` with a sound node's",
          topology.gpus[gpus.front()].location};
}

Findings adapter_faults(const GpuTopology& topology, const Design& design) {
  const NetworkKind kind = design.networks.compute.kind;
  const NodeShape& shape = design.resolved.equipment.shape();
  if (topology.is_amd || (kind != NetworkKind::kInfiniband && kind != NetworkKind::kRoce))
    return {};
  const auto of_node = [&](Severity severity, const char* code, std::string message,
                           const char* remedy) {
    return Findings{{severity, code, "", std::move(message), remedy, topology.location}};
  };
  if (topology.adapters.empty())
    return of_node(Severity::kInfo, "adapters-unlisted",
                   "the matrix lists no adapter, so their places were not judged",
                   "run `nvidia-smi topo -m` on the host, with the RDMA driver loaded");
  const bool one_each =
      shape.compute.count >= shape.gpus && !is_grace_gpu(design.resolved.gpu.name);
  const std::vector<int> left = without_adapter(topology);
  if (one_each && !left.empty() && left.size() < topology.gpus.size())
    return {affinity_finding(topology, left, Severity::kError)};
  // An adapter with two ports may be listed once.
  if (const int wanted = std::min(shape.compute.count, shape.gpus);
      std::ssize(topology.adapters) < wanted)
    return of_node(Severity::kError, "adapter-count",
                   fmt::format("the matrix lists {}, and the design has {}",
                               counted(std::ssize(topology.adapters), "adapter"), wanted),
                   "look for the others in `lspci` and `dmesg`");
  if (!one_each || left.empty()) return {};
  return of_node(design.as_cluster().owned() ? Severity::kWarning : Severity::kInfo,
                 "adapter-affinity",
                 "no GPU shares a PCIe switch with an adapter, so GPUDirect RDMA may be slow",
                 "a virtual machine can hide its switches: set NCCL_TOPO_FILE to the provider's");
}

// Without a design, three in four of the GPUs show what the rest should be.
Findings odd_ones_out(const GpuTopology& topology) {
  const int gpus = gpus_of(topology);
  const auto is_most = [&](int64_t count) { return gpus >= 4 && 4 * count >= int64_t{3} * gpus; };
  Findings findings;
  int best = 0;
  for (const GpuMatrixRow& gpu : topology.gpus) best = std::max(best, best_link(gpu));
  const auto is_sound = [&](const GpuMatrixRow& gpu) {
    return best > 0 && best_link(gpu) == best && is_most(peers_of(gpu) + 1) &&
           is_most(std::ranges::count(gpu.links, best) + 1);
  };
  if (is_most(std::ranges::count_if(topology.gpus, is_sound)))
    findings = link_faults(topology, best, kLargestNvlinkMesh + gpus, "the others have");
  const std::vector<int> left = without_adapter(topology);
  if (!left.empty() && is_most(gpus - std::ssize(left)))
    findings.push_back(affinity_finding(topology, left, Severity::kWarning));
  return findings;
}

std::string headline_of(const GpuTopology& topology) {
  std::set<int> links;
  for (const GpuMatrixRow& gpu : topology.gpus) links.insert(best_link(gpu));
  const int most = *links.rbegin();
  std::string joined = "with only PCIe between them";
  if (most > 0) {
    const std::string range = links.size() > 1 ? fmt::format("{} to ", *links.begin()) : "";
    joined = topology.is_amd ? "joined by xGMI" : "joined by " + range + counted(most, "NVLink");
  }
  const std::string gpus =
      counted(gpus_of(topology), "GPU") + (gpus_of(topology) > 1 ? ", " + joined : "");
  if (topology.adapters.empty()) return gpus + ". No network adapter is listed.";
  return fmt::format("{}, and {}. GPUs with an adapter of their own under their PCIe switch: {}.",
                     gpus, counted(std::ssize(topology.adapters), "network adapter"),
                     gpus_of(topology) - std::ssize(without_adapter(topology)));
}

Value describe_node(const GpuTopology& topology, SummaryTable& table) {
  Value gpus = Value::list();
  for (int index = 0; index < gpus_of(topology); ++index) {
    const GpuMatrixRow& gpu = topology.gpus[index];
    Value paths = Value::list();
    std::vector<std::string> nearest;
    const auto best = std::ranges::min_element(gpu.adapters);
    for (size_t i = 0; i < gpu.adapters.size(); ++i) {
      paths.push(name_of(gpu.adapters[i]));
      if (gpu.adapters[i] == *best) nearest.push_back(topology.adapters[i]);
    }
    table.rows.push_back(
        {std::string(trim(fmt::format("{} {}", abbreviate(topology.host, 20), index))),
         std::to_string(best_link(gpu)), std::to_string(peers_of(gpu)),
         nearest.empty()
             ? "-"
             : fmt::format("{} ({})", abbreviate(join(nearest, ", "), 45), name_of(*best))});
    gpus.push(Value::map({{"index", index},
                          {"links", Value::list({gpu.links.begin(), gpu.links.end()})},
                          {"adapter_paths", paths}}));
  }
  return Value::map(
      {{"host", text_or_null(topology.host)},
       {"adapters", Value::list({topology.adapters.begin(), topology.adapters.end()})},
       {"gpus", gpus}});
}

Result<Inspection> inspection_of(const std::vector<GpuTopology>& topologies,
                                 const TextStream& text) {
  if (topologies.empty()) return fail(report_absent(text, "`amd-smi topology --json`"));
  SummaryTable table{"Paths", "lrrl", {{"GPU", "Links", "Peers", "Nearest adapters"}}};
  HostFindings findings;
  Value nodes = Value::list();
  size_t gpus = 0;
  size_t adapters = 0;
  for (const GpuTopology& topology : topologies) {
    findings.add(topology.host, -1, odd_ones_out(topology));
    nodes.push(describe_node(topology, table));
    gpus += topology.gpus.size();
    adapters += topology.adapters.size();
  }
  const std::string several =
      topologies.size() > 1 ? fmt::format("{} matrices. The first: ", topologies.size()) : "";
  return Inspection{
      several + headline_of(topologies[0]),
      {table},
      Value::map({{"gpu_count", gpus}, {"adapter_count", adapters}, {"nodes", nodes}}),
      std::move(findings).findings()};
}

template <auto kRead>
Result<Inspection> inspect(TextStream& text, const ReadingHints& /*hints*/) {
  return kRead(text).and_then([&](const auto& found) { return inspection_of(found, text); });
}

Findings faults_against(const GpuTopology& topology, const Design& design) {
  const NodeShape& shape = design.resolved.equipment.shape();
  Findings findings = adapter_faults(topology, design);
  if (gpus_of(topology) != shape.gpus) {
    findings.push_back(wrong_gpu_count(gpus_of(topology), shape.gpus, topology.location));
    if (shape.scale_up_domain <= kLargestNvlinkMesh) return findings;  // its peers lack links to it
  }
  append(findings, link_faults(topology, designed_links(design.resolved.gpu), shape.scale_up_domain,
                               "the design has"));
  return findings;
}

CheckResult check_topology(Examination& examination, std::span<const EvidenceFile> files) {
  NodeEvidence evidence(examination);
  bool lists_adapters = true;
  for (const EvidenceFile& file : files) {
    const auto read = [&](TextStream& text) {
      if (file.format == kNvidia) return read_nvidia_topology(text);
      auto found = read_amd_topology(text);
      if (file.format == kAmd && found && found->empty())
        found = fail(report_absent(text, "`amd-smi topology --json`"));
      return found;
    };
    evidence.read(file, read, [&](int node, const GpuTopology& topology) {
      evidence.cover(node);
      lists_adapters = lists_adapters && !topology.adapters.empty();
      evidence.add(node, faults_against(topology, examination.design));
    });
  }
  CheckResult result = std::move(evidence).finish();
  if (!result.seen.empty()) {
    result.summary = fmt::format("the GPUs' links {}on {}", lists_adapters ? "and adapters " : "",
                                 counted(std::ssize(result.seen), "node"));
  }
  return result;
}

}  // namespace

std::vector<Format> gpu_topology_formats() {
  return {{kNvidia, is_nvidia_topology, inspect<read_nvidia_topology>, {"topo.txt"}},
          {kAmd, is_amd_smi_topology, inspect<read_amd_topology>, {"amd-smi-topology.json"}}};
}

Check topology_check() {
  return {"topology",
          {kNvidia, kAmd, "rocm-smi"},
          "the output of `nvidia-smi topo -m` or `amd-smi topology --json`",
          check_topology};
}

}  // namespace railyard
