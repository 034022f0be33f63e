// The check `gpus`.
#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/text.h"
#include "check/nodes/gpu_faults.h"
#include "check/nodes/node_evidence.h"
#include "design/design.h"

namespace railyard {
namespace {

// The places in `reports` of the GPUs that have each version.
using Versions = std::map<std::string, std::vector<int>>;

std::optional<Fault> minority_fault(const Versions& versions, const std::vector<GpuReport>& reports,
                                    const std::string& what) {
  if (versions.size() < 2) return std::nullopt;
  const auto usual =
      std::ranges::max_element(versions, {}, [](const auto& each) { return each.second.size(); });
  Fault fault{{.severity = Severity::kWarning, .code = what + "-differs", .subject = what}};
  std::vector<std::string> others;
  for (const auto& [version, places] : versions) {
    if (version == usual->first) continue;
    std::vector<std::string> hosts;
    for (const int place : std::set(places.begin(), places.end())) {
      fault.nodes.push_back(place);
      if (!reports[place].host.empty()) hosts.push_back(reports[place].host);
    }
    others.push_back(fmt::format("`{}` on {}{}", version, counted(std::ssize(places), "GPU"),
                                 hosts.empty() ? "" : " of " + hosts_in_words(hosts)));
  }
  fault.finding.message =
      fmt::format("the {} is `{}` on {}, but {}", what, usual->first,
                  counted(std::ssize(usual->second), "GPU"), abbreviate(join(others, "; "), 600));
  fault.finding.remedy = fmt::format("install the same {} everywhere", what);
  fault.finding.location = reports[fault.nodes.front()].location;
  return fault;
}

Findings count_faults(const GpuReport& report, int designed) {
  const int64_t listed = std::ssize(report.gpus);
  // AMD lists each partition as a GPU, and a complaint has told of those that are lost.
  const bool split =
      listed > designed && std::ranges::count(report.gpus, true, &GpuState::partitioned) > 0;
  if (split || !report.complaint.empty()) return {};
  const int64_t seen = std::max(report.attached.value_or(0), listed);
  if (seen != designed && !report.anonymous)
    return {wrong_gpu_count(seen, designed, report.location)};
  if (listed == designed) return {};
  return {{.code = "gpus-unlisted",
           .message =
               fmt::format("the report tells {} of the {} apart", listed, counted(designed, "GPU")),
           .remedy = "give `nvidia-smi -q -x`, without `-i`",
           .location = report.location}};
}

// A tray that is in no rack's fabric, or a rack that is partitioned, makes one more.
std::optional<Fault> domain_fault(const std::vector<GpuReport>& nodes, const NodeShape& shape) {
  if (shape.scale_up_domain <= shape.gpus) return std::nullopt;
  std::map<std::string, std::vector<int>> domains;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    if (nodes[node].gpus.empty() || nodes[node].gpus[0].fabric_clique.empty()) continue;
    const GpuState& gpu = nodes[node].gpus[0];
    domains[gpu.fabric_cluster + '/' + gpu.fabric_clique].push_back(node);
  }
  const int64_t designed = ceil_div<int64_t>(std::ssize(nodes) * shape.gpus, shape.scale_up_domain);
  if (std::ssize(domains) <= designed) return std::nullopt;
  const std::vector<int>& smallest =
      std::ranges::min_element(domains, {}, [](auto& each) { return each.second.size(); })->second;
  std::vector<std::string> hosts;
  for (const int node : smallest) hosts.push_back(nodes[node].host);
  return Fault{{.severity = Severity::kWarning,
                .code = "nvlink-domains",
                .subject = "NVLink",
                .message = fmt::format(
                    "the nodes are in {} NVLink domains, and the design has {}; the smallest is {}",
                    domains.size(), designed, hosts_in_words(hosts)),
                .remedy = "check the racks' NVLink partitions, or ask the provider for whole racks",
                .location = nodes[smallest.front()].location},
               smallest};
}

// A report that was copied, or taken twice on one node, must not pass for two nodes.
std::optional<Fault> repeat_fault(const std::vector<GpuReport>& nodes) {
  std::unordered_map<std::string_view, int> owners;
  std::set<int> sharing;
  const GpuState* first = nullptr;
  for (int node = 0; node < std::ssize(nodes); ++node) {
    for (const GpuState& gpu : nodes[node].gpus) {
      if (gpu.uuid.empty()) continue;
      const int owner = owners.try_emplace(gpu.uuid, node).first->second;
      if (owner == node) continue;
      sharing.insert({owner, node});
      if (!first) first = &gpu;
    }
  }
  if (!first) return std::nullopt;
  std::vector<std::string> hosts;
  for (const int node : sharing) hosts.push_back(nodes[node].host);
  return Fault{{.code = "gpu-repeated",
                .subject = abbreviate(first->uuid),
                .message = fmt::format("the reports of {} have GPUs in common, such as `{}`",
                                       hosts_in_words(hosts), abbreviate(first->uuid)),
                .remedy = "gather each node's own report: some of these are of one node",
                .location = first->location},
               {sharing.begin(), sharing.end()}};
}

// A pass must not claim more than the tools told.
std::string summary_of(const std::vector<GpuReport>& nodes, int64_t seen) {
  int64_t gpus = 0;
  std::map<std::string, bool> untold;
  for (const GpuReport& node : nodes) {
    for (const GpuState& gpu : node.gpus) {
      ++gpus;
      untold["type"] |= gpu.name.empty();
      untold["memory"] |= !gpu.memory;
      untold["ECC"] |= !gpu.uncorrected_errors;
      untold["throttling"] |= !gpu.thermal_slowdown && !gpu.throttled;
    }
  }
  std::vector<std::string> gaps;
  for (const auto& [what, is_untold] : untold) {
    if (is_untold) gaps.push_back(what);
  }
  return fmt::format("{} on {}{}", counted(gpus, "GPU"), counted(seen, "node"),
                     gaps.empty() ? "" : "; unknown: " + join(gaps, ", "));
}

CheckResult check_gpus(Examination& examination, std::span<const EvidenceFile> files) {
  const NodeShape& shape = examination.design.resolved.equipment.shape();
  Roster& roster = examination.roster;
  NodeEvidence evidence(examination);
  std::vector<GpuReport> nodes(roster.size());  // all that the tools say of each
  const auto take = [&](int node, GpuReport& report) {
    evidence.cover(node);
    evidence.add(node, count_faults(report, shape.gpus));
    GpuReport& all = nodes[node];
    all.host = roster.seen_as(node);
    if (!all.location.source || !report.complaint.empty()) all.location = report.location;
    if (all.complaint.empty()) all.complaint = report.complaint;
    for (GpuState& gpu : report.gpus) {
      if (const auto added = all.add(std::move(gpu)); !added) {
        evidence.add(node, added.error());
      }
    }
  };
  for (const EvidenceFile& file : files) {
    const auto read = [&](TextStream& text) {
      return read_gpu_reports(file.format, text, examination.hints);
    };
    evidence.read(file, read, take);
  }
  for (int node = 0; node < roster.size(); ++node)
    evidence.add(node, gpu_faults(nodes[node], &examination.design));
  CheckResult result = std::move(evidence).finish();
  std::ranges::move(version_faults(nodes), std::back_inserter(result.faults));
  if (std::optional<Fault> fault = domain_fault(nodes, shape)) result.faults.push_back(*fault);
  if (std::optional<Fault> fault = repeat_fault(nodes)) result.faults.push_back(*fault);
  if (!result.seen.empty()) result.summary = summary_of(nodes, std::ssize(result.seen));
  return result;
}

}  // namespace

std::vector<Fault> version_faults(const std::vector<GpuReport>& reports) {
  Versions drivers;
  std::map<std::string, Versions> firmware;  // by model
  for (int place = 0; place < std::ssize(reports); ++place) {
    for (const GpuState& gpu : reports[place].gpus) {
      if (!gpu.driver.empty()) drivers[gpu.driver].push_back(place);
      if (!gpu.firmware.empty()) firmware[gpu.name][gpu.firmware].push_back(place);
    }
  }
  std::vector<Fault> faults;
  if (auto fault = minority_fault(drivers, reports, "driver")) faults.push_back(*fault);
  for (const auto& [model, versions] : firmware) {
    if (auto fault = minority_fault(versions, reports, "firmware")) faults.push_back(*fault);
  }
  return faults;
}

Check gpus_check() {
  Check check{
      "gpus", {}, "the output of `nvidia-smi -q -x` or `amd-smi static --json`", check_gpus};
  for (const Format& format : gpu_report_formats()) check.formats.push_back(format.name);
  return check;
}

}  // namespace railyard
