#include "check/fabric/dump_inspection.h"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/fabric/fault_list.h"
#include "check/fabric/odd_links.h"
#include "check/fabric/rails.h"
#include "check/fabric/uplinks.h"
#include "design/slurm_topology.h"

namespace railyard {
namespace {

std::set<std::string> host_names(const FoundFabric& shape) {
  std::set<std::string> hosts;
  for (const FoundAdapter& adapter : shape.adapters) {
    if (!adapter.host.empty()) hosts.insert(adapter.host);
  }
  return hosts;
}

void add_counts(const FoundFabric& shape, const FoundRails& rails, Inspection& inspection) {
  const FabricDump& dump = shape.dump;
  const auto nodes = [&](IbKind kind) {
    return std::ranges::count(dump.nodes, kind, &IbNode::kind);
  };
  const auto links = [&](IbKind one, IbKind other) {
    return std::ranges::count_if(dump.links, [&](const IbLink& link) {
      return std::minmax(dump.nodes[link.a.node].kind, dump.nodes[link.b.node].kind) ==
             std::minmax(one, other);
    });
  };
  const int64_t internal = links(IbKind::kSwitch, IbKind::kAggregator);
  const int64_t cables = std::ssize(dump.links) - internal;
  const int64_t hosts = std::ssize(host_names(shape));
  inspection.json = Value::map({{"switches", nodes(IbKind::kSwitch)},
                                {"hcas", nodes(IbKind::kAdapter)},
                                {"cables", cables},
                                {"hosts", hosts},
                                {"routers", nodes(IbKind::kRouter)},
                                {"sharp_aggregation_nodes", nodes(IbKind::kAggregator)},
                                {"links", dump.links.size()},
                                {"switch_switch_links", links(IbKind::kSwitch, IbKind::kSwitch)},
                                {"switch_hca_links", links(IbKind::kSwitch, IbKind::kAdapter)},
                                {"aggregation_links", internal},
                                {"links_listed_from_one_end",
                                 std::ranges::count(dump.links, false, &IbLink::from_both_ends)},
                                {"rails_per_host", rails.count}});
  inspection.headline = fmt::format(
      "{} in {}, with {} and {}.", counted(nodes(IbKind::kSwitch), "switch", "switches"),
      counted(shape.tiers, "tier"), counted(nodes(IbKind::kAdapter), "adapter"),
      counted(cables, "cable"));
  if (hosts > 0)
    inspection.headline += fmt::format(" The adapters name {}", counted(hosts, "host"));
  if (rails.count > 0) {
    inspection.headline += fmt::format(", of which {} are on {} rails",
                                       format_integer(std::ssize(rails.hosts)), rails.count);
  }
  if (hosts > 0) inspection.headline += '.';
}

void add_tiers(const FoundFabric& shape, Inspection& inspection) {
  std::vector<std::array<int64_t, 4>> tiers(shape.tiers);
  for (const FoundSwitch& each : shape.switches) {
    auto& [switches, adapters, down, up] = tiers[each.tier];
    ++switches;
    adapters += std::ssize(each.adapters);
    down += each.downlinks();
    up += std::ssize(each.above);
  }
  SummaryTable table{
      "Tiers", "lrrrr", {{"Tier", "Switches", "Adapters", "Links down", "Links up"}}};
  Value list = Value::list();
  for (const auto& [switches, adapters, down, up] : tiers) {
    table.rows.push_back({std::to_string(table.rows.size()), format_integer(switches),
                          format_integer(adapters), format_integer(down), format_integer(up)});
    list.push(Value::map(
        {{"switches", switches}, {"adapters", adapters}, {"downlinks", down}, {"uplinks", up}}));
  }
  inspection.tables.push_back(std::move(table));
  inspection.json.set("tiers", std::move(list));
}

// The JSON counts a switch's link to its own aggregator too, as `links` does.
void add_rates(const FabricDump& dump, Inspection& inspection) {
  std::map<IbRate, std::pair<int, int>, std::greater<>> counts;
  for (const IbLink& link : dump.links) {
    auto& [links, cables] = counts[link.rate];
    ++links;
    cables += static_cast<int>(dump.nodes[link.a.node].kind != IbKind::kAggregator &&
                               dump.nodes[link.b.node].kind != IbKind::kAggregator);
  }
  SummaryTable table{"Rates", "lr", {{"Rate", "Cables"}}};
  Value rates = Value::map();
  for (const auto& [rate, count] : counts) {
    rates.set(rate.name(), count.first);
    if (count.second > 0)
      table.rows.push_back(
          {rate.stated() ? rate.words() : rate.name(), format_integer(count.second)});
  }
  inspection.tables.push_back(std::move(table));
  inspection.json.set("links_by_speed", std::move(rates));
}

void add_rails(const FoundRails& rails, Inspection& inspection) {
  SummaryTable table{"Rails", "lrr", {{"Adapter", "Leaves", "Hosts"}}};
  Value list = Value::list();
  for (const FoundRail& rail : rails.rails) {
    table.rows.push_back({rail.label, format_integer(rail.leaves), format_integer(rail.adapters)});
    list.push(
        Value::map({{"adapter", rail.label}, {"leaves", rail.leaves}, {"hosts", rail.adapters}}));
  }
  inspection.tables.push_back(std::move(table));
  inspection.json.set("rails", std::move(list));
}

void add_uplinks(const std::vector<ShortSwitch>& switches, Inspection& inspection) {
  SummaryTable table{
      "Short of uplinks", "lrrl", {{"Switch", "Tier", "Uplinks", "Its peers also go to"}}};
  Value list = Value::list();
  for (const ShortSwitch& each : switches) {
    table.rows.push_back({each.name, std::to_string(each.tier + 1),
                          fmt::format("{} of {}", each.uplinks, each.usual),
                          abbreviate(join(each.lacking, ", "), 46)});
    list.push(Value::map({{"switch", each.name},
                          {"tier", each.tier + 1},
                          {"uplinks", each.uplinks},
                          {"usual_uplinks", each.usual},
                          {"lacking", Value::list({each.lacking.begin(), each.lacking.end()})}}));
  }
  inspection.tables.push_back(std::move(table));
  inspection.json.set("short_of_uplinks", std::move(list));
}

Findings nameless_adapters(const FoundFabric& shape) {
  const auto count = std::ranges::count(shape.adapters, "", &FoundAdapter::host);
  if (count == 0) return {};
  return {{.severity = Severity::kInfo,
           .code = "unnamed-adapters",
           .subject = shape.dump.source->name,
           .message =
               fmt::format("no host is named in {} of {}, so their rails are not judged",
                           format_integer(count), counted(std::ssize(shape.adapters), "adapter")),
           .remedy = "boot those hosts, and run `rdma-ndd` on them",
           .location = {shape.dump.source}}};
}

// Where there are rails, the compute nodes are those on them and those that are named like them.
std::string topology_of(const FoundFabric& shape, const FoundRails& rails) {
  std::set<std::string> series;
  for (const std::string& host : rails.hosts) series.insert(name_pattern(host));
  std::set<std::string> others;
  std::vector<FabricSwitch> switches;
  for (const FoundSwitch& each : shape.switches) {
    std::set<std::string> hosts;
    for (const int index : each.adapters) {
      const std::string& host = shape.adapters[index].host;
      if (host.empty()) continue;
      const bool computes = series.empty() || series.contains(name_pattern(host));
      (computes ? hosts : others).insert(host.substr(0, host.find('.')));
    }
    switches.push_back({each.name, {hosts.begin(), hosts.end()}, {}});
    for (const int parent : each.above)
      switches.back().parents.push_back(shape.switches[parent].name);
  }
  std::ranges::sort(switches, {},
                    [](const FabricSwitch& each) { return std::tie(each.hosts, each.name); });
  const std::string tree = tree_topology(switches);
  if (tree.empty()) return "";
  std::string text =
      "# For topology/tree, from a fabric dump. A host that was down is not in it.\n";
  if (!others.empty())
    text += fmt::format("# Left out, as not on the rails: {}\n",
                        some_of({others.begin(), others.end()}));
  return text + tree;
}

}  // namespace

Inspection inspect_fabric(std::vector<FabricDump> dumps) {
  const FabricDump dump = joined(std::move(dumps));
  const FoundFabric shape = shape_of(dump);
  // An excerpt lacks links that the fabric has.
  const bool whole = dump.incomplete.empty();
  const FoundRails rails = find_rails(shape);
  const std::vector<ShortSwitch> lacking =
      whole ? find_short_switches(shape) : std::vector<ShortSwitch>();

  Inspection inspection{.findings = dump.incomplete, .topology = topology_of(shape, rails)};
  for (Finding& finding : inspection.findings) {
    finding.severity = Severity::kWarning;
    finding.code = "partial-dump";
  }
  add_counts(shape, rails, inspection);
  add_tiers(shape, inspection);
  add_rates(dump, inspection);
  add_rails(rails, inspection);
  add_uplinks(lacking, inspection);
  append(inspection.findings, unanswered_nodes(dump));
  if (whole) append(inspection.findings, rails.faults);
  append(inspection.findings, odd_links(shape));
  append(inspection.findings, uplink_findings(shape, lacking));
  if (inspection.findings.empty()) inspection.headline += " No fault shows.";
  append(inspection.findings, nameless_adapters(shape));
  return inspection;
}

}  // namespace railyard
