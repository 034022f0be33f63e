#include "check/cabling/fabric_evidence.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/digits.h"

namespace railyard {
namespace {

// `srun --label` and `mpirun` give a rank, which is no host's name.
template <typename Host>
void add_hosts(std::vector<Host> hosts, const EvidenceFile& file,
               std::vector<FromFile<Host>>& all) {
  for (Host& each : hosts) {
    const bool is_rank = parse_digits(each.host) || each.host.starts_with('[');
    if (each.host.empty() || (is_rank && hosts.size() == 1)) each.host = host_of_folder(file.path);
    all.push_back({&file, std::move(each)});
  }
}

Result<void> add_file(const EvidenceFile& file, TextStream& text, FabricEvidence& evidence) {
  if (file.format == "ibstat")
    return read_ibstat(text).map(
        [&](auto hosts) { add_hosts(std::move(hosts), file, evidence.adapters); });
  if (file.format == "lldpctl")
    return read_lldpctl(text).map(
        [&](auto hosts) { add_hosts(std::move(hosts), file, evidence.neighbours); });
  if (file.format == "perfquery" || file.format == "ibqueryerrors") {
    return (file.format == "perfquery" ? read_perfquery : read_ibqueryerrors)(text).map(
        [&](CounterReport report) { evidence.counters.push_back({&file, std::move(report)}); });
  }
  Result<std::vector<FabricDump>> dumps =
      (file.format == "iblinkinfo" ? read_iblinkinfo : read_ibnetdiscover)(text);
  if (!dumps) return fail(std::move(dumps.error()));
  for (FabricDump& dump : *dumps) {
    if (!dump.incomplete.empty()) return fail(std::move(dump.incomplete));
    evidence.dumps.push_back(std::move(dump));
  }
  return {};
}

}  // namespace

FabricEvidence read_fabric_evidence(std::span<const EvidenceFile> files) {
  FabricEvidence evidence;
  for (const bool is_first : {true, false}) {
    for (const EvidenceFile& file : files) {
      if ((file.format == "ibnetdiscover") != is_first) continue;
      Result<TextStream> text = file.open();
      const Result<void> added = text ? add_file(file, *text, evidence) : fail(text.error());
      if (!added) append(evidence.unreadable, added.error());
    }
  }
  return evidence;
}

std::vector<std::vector<const FabricDump*>> views_among(
    const std::vector<const FabricDump*>& dumps) {
  std::vector<std::vector<const FabricDump*>> views;
  std::vector<std::set<std::string>> switches;  // of each view
  for (const FabricDump* dump : dumps) {
    std::vector<std::string> own;
    for (const IbNode& node : dump->nodes) {
      if (node.kind != IbKind::kSwitch) continue;
      own.push_back(node.guid == 0 ? node.description : fmt::format("{:x}", node.guid));
    }
    const auto is_apart = [&](const std::set<std::string>& others) {
      return std::ranges::none_of(own,
                                  [&](const std::string& key) { return others.contains(key); });
    };
    const size_t view = std::ranges::find_if(switches, is_apart) - switches.begin();
    views.resize(std::max(views.size(), view + 1));
    switches.resize(views.size());
    views[view].push_back(dump);
    switches[view].insert(own.begin(), own.end());
  }
  return views;
}

}  // namespace railyard
