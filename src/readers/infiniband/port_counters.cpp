// The layouts are those of perfquery.c and ibqueryerrors.c in rdma-core.
#include "readers/infiniband/port_counters.h"

#include <fmt/core.h>

#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr size_t kMostPorts = 1'000'000;
constexpr size_t kMostCounters = 256;  // of one port

// infiniband-diags 1.5 renamed them after the specification.
std::string modern_name(std::string_view name) {
  static const std::map<std::string_view, std::string_view> kRenamed = {
      {"SymbolErrors", "SymbolErrorCounter"},
      {"LinkRecovers", "LinkErrorRecoveryCounter"},
      {"LinkDowned", "LinkDownedCounter"},
      {"RcvErrors", "PortRcvErrors"},
      {"XmtDiscards", "PortXmitDiscards"},
      {"LinkIntegrityErrors", "LocalLinkIntegrityErrors"},
      {"ExcBufOverrunErrors", "ExcessiveBufferOverrunErrors"},
      {"XmtData", "PortXmitData"},
      {"RcvData", "PortRcvData"},
      {"XmtPkts", "PortXmitPkts"},
      {"RcvPkts", "PortRcvPkts"}};
  const auto found = kRenamed.find(name);
  return std::string(found == kRenamed.end() ? name : found->second);
}

// # Port extended counters: Lid 134 port 1 (CapMask: 0x5A00)
std::optional<PortCounters> parse_block_heading(std::string_view line) {
  LineScanner scanner(line);
  if (!scanner.take("#") || !scanner.until("ounters:")) return std::nullopt;
  PortCounters port;
  if (scanner.take("Lid")) port.lid = scanner.number().value_or(0);
  const std::optional<int> number = scanner.until("port") ? scanner.number() : std::nullopt;
  if (!number) return std::nullopt;
  port.port = *number;
  return port;
}

// The counter without which a block is cut short. A block of details has no fixed last.
std::string_view last_counter(std::string_view heading, const PortCounters& port) {
  if (!heading.starts_with("# Port ")) return "";
  const bool has_errors = port.counts.contains("SymbolErrorCounter");
  return has_errors && port.counts.contains("PortRcvPkts") ? "VL15Dropped" : "PortRcvPkts";
}

// PortXmitData:....................9049592493976
bool take_counter(std::string_view line, PortCounters& port) {
  LineScanner scanner(line);
  const std::optional<std::string_view> name = scanner.until(":.");
  if (!name) return true;
  while (scanner.take(".")) {
  }
  const std::optional<uint64_t> count = scanner.count();
  if (!count || port.counts.size() > kMostCounters) return false;
  if (name->find("Select") == name->npos) port.counts[modern_name(*name)] = *count;
  return true;
}

// GUID 0x200001 port 1: [SymbolErrorCounter == 500] [PortXmitWait == 2048 (2.000K)]
bool take_counters(LineScanner& scanner, PortCounters& port) {
  const std::optional<uint64_t> guid = scanner.hexadecimal();
  if (!guid || !scanner.take("port")) return false;
  const std::optional<int> number = scanner.take("ALL") ? kAllPorts : scanner.number();
  if (!number || !scanner.take(":")) return false;
  port.guid = *guid;
  port.port = *number;
  while (const std::optional<std::string_view> entry = scanner.between("[", "]")) {
    LineScanner counter(*entry);
    const std::string_view name = counter.word();
    const std::optional<uint64_t> count = counter.take("==") ? counter.count() : std::nullopt;
    if (!count || port.counts.size() > kMostCounters) return false;
    port.counts[modern_name(name)] = *count;
  }
  return scanner.rest().empty() && !port.counts.empty();
}

// A switch's sum says nothing new once its ports follow.
void add_port(CounterReport& report, PortCounters port) {
  std::vector<PortCounters>& ports = report.ports;
  if (!ports.empty() && ports.back().port == kAllPorts && ports.back().guid == port.guid)
    ports.pop_back();
  ports.push_back(std::move(port));
}

}  // namespace

bool is_perfquery(std::string_view head) {
  return has_line(head, "ounters:", [](std::string_view line) {
    return parse_block_heading(line).has_value();
  });
}

bool is_ibqueryerrors(std::string_view head) {
  const auto opens = [](std::string_view line) {
    return line.starts_with("Errors for 0x") || line.starts_with("Errors for \"") ||
           line.starts_with("Data Counters for 0x");
  };
  return has_line(head, "for", opens) || head.find(" nodes checked, ") != head.npos;
}

Result<CounterReport> read_perfquery(TextStream& text) {
  constexpr std::string_view kTool = "perfquery";
  CounterReport report;
  std::string heading;
  const auto end_block = [&]() -> Result<void> {
    if (report.ports.empty()) return {};
    const PortCounters& port = report.ports.back();
    const std::string_view last = last_counter(heading, port);
    if (last.empty() ? !port.counts.empty() : port.counts.contains(last)) return {};
    return fail(ends_early(text.here(), kTool,
                           fmt::format("the block on line {} lacks counters", port.location.line)));
  };
  LineCleaner clean;
  for (std::string_view raw; text.next_line(raw);) {
    const std::string_view line = clean(raw).text;
    if (std::optional<PortCounters> port = parse_block_heading(line)) {
      if (const Result<void> whole = end_block(); !whole) return fail(whole.error());
      heading = line;
      port->location = text.here();
      report.ports.push_back(std::move(*port));
    } else if (!report.ports.empty() && !take_counter(line, report.ports.back())) {
      return fail(malformed_line(text, kTool, line));
    }
    if (report.ports.size() > kMostPorts) return over_limit(text.here(), kMostPorts, "ports");
  }
  if (const Result<void> whole = text.status().and_then(end_block); !whole)
    return fail(whole.error());
  if (report.ports.empty()) return fail(ends_early(text.here(), kTool, "it has no counters"));
  report.ports_checked = std::ssize(report.ports);
  return report;
}

Result<CounterReport> read_ibqueryerrors(TextStream& text) {
  constexpr std::string_view kTool = "ibqueryerrors";
  CounterReport report;
  std::string description;
  bool summed_up = false;
  LineCleaner clean;
  for (std::string_view raw; text.next_line(raw);) {
    const std::string_view line = clean(raw).text;
    LineScanner scanner(line);
    if (scanner.take("Errors for") || scanner.take("Data Counters for")) {
      description = abbreviate(scanner.outermost_quote().value_or(""), 256);
      summed_up = false;
    } else if (scanner.take("GUID")) {
      PortCounters port{.description = description, .location = text.here()};
      if (!take_counters(scanner, port)) return fail(malformed_line(text, kTool, line));
      if (report.ports.size() >= kMostPorts) return over_limit(text.here(), kMostPorts, "ports");
      add_port(report, std::move(port));
    } else if (const auto number = scanner.take("##") ? scanner.number() : std::nullopt) {
      if (scanner.take("PMA query failures")) report.failed_queries += *number;
      if (!scanner.take("ports checked")) continue;
      report.ports_checked += *number;
      summed_up = true;
    }
  }
  if (const Result<void> whole = text.status(); !whole) return fail(whole.error());
  if (!summed_up) return fail(ends_early(text.here(), kTool, "it ends without its summary"));
  return report;
}

}  // namespace railyard
