// The compute fabric as a net file of ibsim, on which the real OpenSM and diagnostics run.
#include <algorithm>
#include <iterator>

#include <fmt/format.h>

#include "base/format.h"
#include "base/text.h"
#include "cluster/fabric/port_numbers.h"
#include "design/design.h"
#include "design/ib_ends.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

constexpr size_t kLongestDescription = 63;  // NodeDescription is 64 bytes
constexpr int kMostPorts = 254;             // a port's number is a byte, and 255 is reserved

struct NetFile {
  std::string text;
  int adapters = 0;
  int switches = 0;
  int ports = 0;
  std::string too_long{};  // a description
};

// ibsim 0.10 knows nothing faster than HDR, and reads NDR as SDR.
std::string_view speed_of(BytesPerSecond rate) { return rate > 100 * kGbps ? "4xHDR" : "4xEDR"; }

// The width and speed are read from the comment, as `ibnetdiscover` writes it.
std::string port_line(const IbEnd& own, const IbEnd& far, BytesPerSecond rate) {
  return fmt::format("[{0}]\t\"{1}\"[{2}]\t# \"{1}\" lid 0 {3}\n", own.port, far.node, far.port,
                     speed_of(rate));
}

int switch_ports(const Network& network, const NetworkTier& tier) {
  return tier.cages * numbers_per_cage(network, tier);
}

// The first record is where OpenSM and the tools attach, so the adapters come first.
NetFile net_file(const Networks& networks, const std::vector<std::string>& adapters) {
  const Graph graph = build_graph(networks);
  NetFile net;
  const auto begin_record = [&](std::string_view kind, int ports, const std::string& name) {
    fmt::format_to(std::back_inserter(net.text), "\n{}\t{} \"{}\"\n", kind, ports, name);
    net.ports += ports + 1;
    if (name.size() > kLongestDescription) net.too_long = name;
  };
  std::vector<std::vector<std::pair<int, std::string>>> lines(graph.devices.size());
  for (const int index : graph.links_of(NetworkRole::kCompute)) {
    const Link& link = graph.links[index];
    const IbEnd lower = ib_end(graph, networks, adapters, link, link.lower);
    const IbEnd upper = ib_end(graph, networks, adapters, link, link.upper);
    lines[link.upper.device].emplace_back(upper.port, port_line(upper, lower, link.rate));
    if (graph.devices[link.lower.device].is_switch()) {
      lines[link.lower.device].emplace_back(lower.port, port_line(lower, upper, link.rate));
      continue;
    }
    begin_record("Hca", 1, lower.node);
    net.text += port_line(lower, upper, link.rate);
    ++net.adapters;
  }
  for (size_t index = 0; const Device& device : graph.devices) {
    auto& own = lines[index++];
    if (!device.is_switch() || device.network != NetworkRole::kCompute) continue;
    const Network& network = networks.compute;
    begin_record("Switch", switch_ports(network, network.tiers[device.tier()]), device.name);
    std::ranges::sort(own);
    for (const auto& [port, line] : own) net.text += line;
    ++net.switches;
  }
  return net;
}

std::string remarks(const Network& network, const NetFile& net) {
  std::string text;
  if (network.node_ports.rate * network.breakout > 200 * kGbps) {
    text += "- ibsim knows nothing faster than HDR, which stands in for this fabric's links.\n";
  }
  if (network.islands() > 1) {
    text += fmt::format(
        "- The fabric is {} subnets that no cable joins. Run OpenSM and the tools once for each,\n"
        "  with `SIM_HOST` set to one of its adapters as `fabric.net` names it.\n",
        network.islands());
  }
  if (const int lids = (net.adapters + net.switches) / network.islands(); lids > kMostSubnetLids) {
    text += fmt::format(
        "- **OpenSM cannot bring this fabric up.** It needs {} addresses, and a subnet has {}.\n",
        format_integer(lids), format_integer(kMostSubnetLids));
  }
  return text;
}

std::string readme(const Network& network, const NetFile& net) {
  return fmt::format(R"(# The compute fabric, for ibsim

`fabric.net` has {} and {}. On Debian, install `ibsim-utils`, `opensm` and
`infiniband-diags`, and start the simulator:

```
ibsim -s -N {} -S {} -P {} -L {} fabric.net
```

In a second terminal, route the fabric and look at it:

```
OSM_CACHE_DIR=. OSM_TMP_DIR=. ibsim-run opensm --once -R ftree -f opensm.log
grep 'tables configured' opensm.log
ibsim-run ibnetdiscover
```

The simulator's console takes faults, such as `Unlink "SWITCH"[PORT]`.

- OpenSM logs `SUBNET UP` even after it has fallen back to `minhop`, so read which engine the `grep`
  names. Without its roots, `ftree` takes only a regular tree of two tiers or more.
  `railyard emit switches` writes the settings for the others.
{}- The simulator answers management packets and carries no data. Its GUIDs are made up.
)",
                     counted(net.adapters, "adapter"), counted(net.switches, "switch", "switches"),
                     net.adapters + net.switches + 1, net.switches + 1, net.ports,
                     kMostSubnetLids + 1, remarks(network, net));
}

}  // namespace

Emission emit_ibsim(const Design& design) {
  const Network& network = design.networks.compute;
  if (!design.resolved.equipment.owned()) {
    return not_applicable("the provider cables a rented cluster, and does not say how",
                          "plan it with `--hosting owned`");
  }
  if (network.tiers.empty()) {
    return not_applicable("this cluster needs no compute fabric", "`emit parts` lists its cables");
  }
  if (network.kind != NetworkKind::kInfiniband) {
    return not_applicable("this fabric is Ethernet, and ibsim simulates InfiniBand",
                          "`emit switches` writes its configuration");
  }
  for (const NetworkTier& tier : network.tiers) {
    if (switch_ports(network, tier) <= kMostPorts) continue;
    return not_applicable(fmt::format("a {} has {} ports, and ibsim allows {}", name_of(tier.role),
                                      switch_ports(network, tier), kMostPorts),
                          "`railyard simulate collective` takes any fabric");
  }
  const auto adapters = compute_adapters(design);
  if (!adapters) return fail(adapters.error());
  NetFile net = net_file(design.networks, *adapters);
  if (!net.too_long.empty()) {
    return not_applicable(fmt::format("`{}` is longer than the {} characters of a node description",
                                      abbreviate(net.too_long), kLongestDescription),
                          "give shorter names, without their domain");
  }
  std::vector<EmittedFile> files{{"README.md", readme(network, net)}};
  files.push_back({"fabric.net", std::move(net.text.erase(0, 1))});
  return files;
}

}  // namespace railyard
