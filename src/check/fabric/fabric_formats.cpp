// What `inspect` says of each file about a network.
#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/fabric/counter_limits.h"
#include "check/fabric/dump_inspection.h"
#include "check/fabric/fault_list.h"
#include "check/fabric/odd_links.h"
#include "readers/fabric/lldp.h"
#include "readers/fabric/topology_conf.h"
#include "readers/hostlist.h"
#include "readers/infiniband/ibstat.h"

namespace railyard {
namespace {

constexpr Bytes kDataCount = 4 * kByte;

std::string with_host(const std::string& host, const std::string& name) {
  return host.empty() ? name : host + ' ' + name;
}

std::string data_counted(const PortCounters& port, std::string_view counter) {
  const auto found = port.counts.find(counter);
  if (found == port.counts.end()) return "";
  return format_bytes(kDataCount * static_cast<double>(found->second));
}

Inspection inspect_counters(const CounterReport& report, const Source& source) {
  Inspection inspection{.tables = {{"Ports", "lrrl", {{"Port", "Sent", "Received", "Errors"}}}}};
  FaultList faults;
  Value ports = Value::list();
  int64_t faulty = 0;
  for (const PortCounters& port : report.ports) {
    Value counts = Value::map();
    for (const auto& [name, count] : port.counts) counts.add({name, Value(count)});
    ports.push(
        Value::map({{"description", port.description},
                    {"guid", port.guid == 0 ? Value() : Value(fmt::format("0x{:016x}", port.guid))},
                    {"lid", port.lid == 0 ? Value() : Value(port.lid)},
                    {"port", port.port},
                    {"counters", counts}}));
    const std::optional<CounterVerdict> verdict = judge_counters(port);
    const std::string name = replace_all(counted_port(port), "`", "");
    if (port.guid == 0 || port.counts.contains("PortXmitData")) {
      inspection.tables[0].rows.push_back({name, data_counted(port, "PortXmitData"),
                                           data_counted(port, "PortRcvData"),
                                           verdict ? "yes" : "no"});
    }
    if (!verdict) continue;
    ++faulty;
    faults.add({{.severity = Severity::kWarning,
                 .code = "link-errors",
                 .subject = name,
                 .message = fmt::format("{} counts {}", counted_port(port), verdict->counts),
                 .remedy = kCounterRemedy,
                 .location = port.location}});
  }
  inspection.headline =
      fmt::format("The counters of {} show {}.", counted(report.ports_checked, "port"),
                  faulty == 0 ? "no fault" : "errors on " + format_integer(faulty));
  inspection.json = Value::map({{"ports_checked", report.ports_checked}, {"ports", ports}});
  inspection.findings = std::move(faults).findings();
  append(inspection.findings, failed_queries(report, source));
  return inspection;
}

// A port that is down may never have been cabled, so only one that is half up is a fault.
Inspection inspect_adapters(const std::vector<HostAdapters>& hosts) {
  SummaryTable table{"Ports", "llllrl", {{"Port", "Model", "Layer", "State", "Rate", "Firmware"}}};
  FaultList faults;
  Value ports = Value::list();
  int64_t active = 0;
  BytesPerSecond total{};
  for (const auto& [host, own] : hosts) {
    for (const AdapterPort& port : own) {
      const std::string name = with_host(host, port.label());
      const char* layer = port.is_ethernet ? "Ethernet" : "InfiniBand";
      const BytesPerSecond rate = port.active() ? port.rate : BytesPerSecond{};
      active += static_cast<int>(port.active());
      total += rate;
      table.rows.push_back({name, port.model, layer, port.state + '/' + port.physical_state,
                            port.active() ? format_link_rate(rate) : "", port.firmware});
      ports.push(Value::map({{"host", text_or_null(host)},
                             {"device", port.device},
                             {"port", port.number},
                             {"model", port.model},
                             {"firmware", port.firmware},
                             {"link_layer", layer},
                             {"state", port.state},
                             {"physical_state", port.physical_state},
                             {"rate_gbps", rate / kGbps}}));
      if (port.active() || port.physical_state != "LinkUp") continue;
      faults.add({{.severity = Severity::kWarning,
                   .code = "link-inactive",
                   .subject = name,
                   .message = fmt::format("`{}` has a link, but is {}", name, lower(port.state)),
                   .remedy = kInactiveLinkRemedy,
                   .location = port.location}},
                 {{"ports", 2}});
    }
  }
  return {
      .headline = fmt::format("Active: {} of {}, with {} in all.", format_integer(active),
                              counted(std::ssize(ports.items()), "port"), format_link_rate(total)),
      .tables = {std::move(table)},
      .json = Value::map({{"active_ports", active}, {"ports", ports}}),
      .findings = std::move(faults).findings()};
}

Inspection inspect_neighbours(const std::vector<HostNeighbours>& hosts) {
  SummaryTable table{
      "Neighbours", "llll", {{"Interface", "Neighbour", "Its port", "Described as"}}};
  Value list = Value::list();
  std::set<std::string> devices;
  for (const auto& [host, neighbours] : hosts) {
    for (const LldpNeighbour& far : neighbours) {
      devices.insert(far.chassis + far.name);
      table.rows.push_back({abbreviate(with_host(host, far.interface), 24),
                            abbreviate(far.name.empty() ? far.chassis : far.name, 24),
                            abbreviate(far.port, 18), abbreviate(far.port_description, 22)});
      list.push(Value::map({{"host", text_or_null(host)},
                            {"interface", far.interface},
                            {"name", far.name},
                            {"chassis", far.chassis},
                            {"port", far.port},
                            {"port_description", far.port_description}}));
    }
  }
  return {.headline = fmt::format("{} to {}.", counted(std::ssize(list.items()), "link"),
                                  counted(std::ssize(devices), "device")),
          .tables = {std::move(table)},
          .json = Value::map({{"cables", list.items().size()}, {"neighbours", list}})};
}

Inspection inspect_topology(const TopologyConf& conf) {
  std::set<std::string_view> nodes;
  std::set<std::string_view> children;
  std::map<int, std::vector<int64_t>> levels;  // the size of each entry
  Value list = Value::list();
  for (const TopologyEntry& entry : conf.entries) {
    nodes.insert(entry.nodes.begin(), entry.nodes.end());
    children.insert(entry.switches.begin(), entry.switches.end());
    levels[entry.level].push_back(std::ssize(entry.nodes) + std::ssize(entry.switches));
    list.push(Value::map({{"name", entry.name},
                          {"level", entry.level},
                          {"nodes", compress_hostlist(entry.nodes)},
                          {"switches", compress_hostlist(entry.switches)}}));
  }
  const int64_t count = std::ssize(conf.entries);
  SummaryTable table{
      "Levels",
      "lrrr",
      {{"Level", conf.has_blocks ? "Blocks" : "Switches", "Fewest below", "Most below"}}};
  for (const auto& [level, sizes] : levels) {
    table.rows.push_back({std::to_string(level), format_integer(std::ssize(sizes)),
                          format_integer(std::ranges::min(sizes)),
                          format_integer(std::ranges::max(sizes))});
  }
  Inspection inspection{
      .headline = fmt::format(
          "{} in {}.", counted(std::ssize(nodes), "node"),
          conf.has_blocks ? counted(count, "block")
                          : fmt::format("a tree of {} and {}", counted(count, "switch", "switches"),
                                        counted(std::ssize(levels), "level"))),
      .tables = {std::move(table)},
      .json = Value::map(
          {{"plugin", conf.has_blocks ? "block" : "tree"},
           {"nodes", nodes.size()},
           {conf.has_blocks ? "blocks" : "switches", count},
           {"levels", levels.size()},
           {"block_sizes", Value::list({conf.block_sizes.begin(), conf.block_sizes.end()})},
           {"entries", list}})};
  if (const int64_t roots = count - std::ssize(children); !conf.has_blocks && roots > 1) {
    inspection.findings.push_back(
        {.severity = Severity::kInfo,
         .code = "several-roots",
         .subject = conf.entries.front().location.source->name,
         .message = fmt::format("{} switches have no parent", format_integer(roots)),
         .remedy =
             "a job can span only nodes that have a switch in common; add one above, if it should",
         .location = {conf.entries.front().location.source}});
  }
  return inspection;
}

template <auto kRead, auto kInspect>
Result<Inspection> inspected(TextStream& text, const ReadingHints& /*hints*/) {
  return kRead(text).map(kInspect);
}

template <auto kRead>
Result<Inspection> counters_inspected(TextStream& text, const ReadingHints& /*hints*/) {
  return kRead(text).map(
      [&](const CounterReport& report) { return inspect_counters(report, text.here().source); });
}

}  // namespace

// `ibqueryerrors --report-port` has lines like those of `iblinkinfo`, and so comes before it.
std::vector<Format> fabric_formats() {
  return {
      {"ibnetdiscover",
       is_ibnetdiscover,
       inspected<read_ibnetdiscover, inspect_fabric>,
       {"ibnetdiscover.txt"}},
      {"ibqueryerrors",
       is_ibqueryerrors,
       counters_inspected<read_ibqueryerrors>,
       {"ibqueryerrors.txt"}},
      {"iblinkinfo", is_iblinkinfo, inspected<read_iblinkinfo, inspect_fabric>, {"iblinkinfo.txt"}},
      {"perfquery", is_perfquery, counters_inspected<read_perfquery>},
      {"ibstat", is_ibstat, inspected<read_ibstat, inspect_adapters>, {"ibstat.txt"}},
      {"lldpctl", is_lldpctl, inspected<read_lldpctl, inspect_neighbours>, {"lldpctl.txt"}},
      {"topology.conf", is_topology_conf, inspected<read_topology_conf, inspect_topology>}};
}

}  // namespace railyard
