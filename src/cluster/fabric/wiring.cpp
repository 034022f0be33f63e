#include "cluster/fabric/wiring.h"

#include <algorithm>
#include <cstdint>

#include "base/arithmetic.h"
#include "base/digest.h"
#include "base/invariant.h"

namespace railyard {
namespace {

// An island's endpoints go to its rails in turn, and fill one unit after another.
PortId leaf_port(const Network& network, int island, int endpoint) {
  const int down = network.tiers[0].down_ports;
  const int rails = network.unit_leaves();
  const int leaves = network.island_switches(0);
  const int rail = endpoint % rails;
  const int place = endpoint / rails;
  const int first = place / down * rails;
  const bool trimmed = network.last_unit_leaves > 0 && first + network.last_unit_leaves == leaves;
  const int sharing = trimmed ? rails / network.last_unit_leaves : 1;
  return {Level::kLeaf, island * leaves + first + rail / sharing,
          rail % sharing * (down / sharing) + place % down};
}

void wire_endpoints(const Network& network, const CableVisitor& visit) {
  const int links = network.island_links();
  for (int node = 0; node < network.nodes; ++node) {
    for (int link = 0; link < network.node_ports.count; ++link) {
      const int endpoint = node * links + link / network.planes % links;
      visit({Level::kNode, node, link}, leaf_port(network, network.island_of(link), endpoint));
    }
  }
  const int islands = network.islands();
  for (int extra = 0; extra < network.extra_links; ++extra) {
    visit({Level::kExtra, extra, 0},
          leaf_port(network, extra % islands, network.nodes * links + extra / islands));
  }
}

// Spreads `used` of a switch's uplinks evenly over `count` upper switches from `first`, on each
// of which it is lower switch number `place`.
struct Uplinks {
  int used;
  int first;
  int count;
  int place;
};

void wire_uplinks(Level level, int device, const NetworkTier& tier, const Uplinks& to,
                  const CableVisitor& visit) {
  const Level upper = level == Level::kLeaf ? Level::kSpine : Level::kCore;
  const int bundle = to.used / to.count;
  const int first_port = to.place * (tier.up_ports / to.count);
  for (int up = 0; up < to.used; ++up) {
    visit({level, device, tier.down_ports + up},
          {upper, to.first + up / bundle, first_port + up % bundle});
  }
}

void wire_leaves(const Network& network, const CableVisitor& visit) {
  const NetworkTier& tier = network.tiers[0];
  const int leaves = network.island_switches(0);
  const int pod_leaves = network.pod_leaves();
  const int pod_spines = network.island_switches(1) / network.pods();
  for (int device = 0; device < tier.switches; ++device) {
    const int leaf = device % leaves;
    const int pod = device / leaves * network.pods() + leaf / pod_leaves;
    wire_uplinks(Level::kLeaf, device, tier,
                 {tier.up_ports, pod * pod_spines, pod_spines, leaf % pod_leaves}, visit);
  }
}

void wire_spines(const Network& network, const CableVisitor& visit) {
  const NetworkTier& tier = network.tiers[1];
  const int spines = network.island_switches(1);
  const int pod_spines = spines / network.pods();
  const int group_cores = network.island_switches(2) / pod_spines;
  for (int device = 0; device < tier.switches; ++device) {
    const int pod = device % spines / pod_spines;
    const int group = device / spines * pod_spines + device % pod_spines;
    const bool trimmed = network.last_pod_uplinks > 0 && pod == network.pods() - 1;
    const int used = trimmed ? network.last_pod_uplinks : tier.up_ports;
    wire_uplinks(Level::kSpine, device, tier, {used, group * group_cores, group_cores, pod}, visit);
  }
}

bool divides(int part, int whole) { return part > 0 && whole >= part && whole % part == 0; }

// What the rule needs of the figures, so that it divides evenly and ends soon.
bool rule_applies(const Network& n) {
  const int64_t links = int64_t{n.nodes} * n.node_ports.count + n.extra_links;
  if (n.tiers.size() > 3 || links > 2 * int64_t{kMostNodeLinks}) return false;
  if (!divides(n.planes, n.node_ports.count) || !divides(n.rails, n.adapters())) return false;
  if (n.last_unit_leaves > 0 && !divides(n.last_unit_leaves, n.unit_leaves())) return false;
  for (size_t i = 0; i < n.tiers.size(); ++i) {
    const NetworkTier& tier = n.tiers[i];
    if (tier.role != static_cast<TierRole>(i) || !divides(n.islands(), tier.switches) ||
        tier.switches > 2 * links + kMostSwitchPorts * int64_t{kMostSwitchPorts} ||
        int64_t{tier.switches} * tier.up_ports > 4 * int64_t{kMostNodeLinks} ||
        tier.cages * tier.legs > kMostSwitchPorts) {
      return false;
    }
  }
  if (n.unit_nodes() < 1) return false;
  if (n.tiers.size() == 1) return true;
  const int pod_spines = n.island_switches(1) / n.pods();
  if (!divides(n.pods(), n.island_switches(1)) || !divides(pod_spines, n.tiers[0].up_ports)) {
    return false;
  }
  if (n.tiers.size() == 2) return true;
  const int group_cores = n.island_switches(2) / pod_spines;
  return divides(pod_spines, n.island_switches(2)) && divides(group_cores, n.tiers[1].up_ports) &&
         n.last_pod_uplinks % group_cores == 0;
}

// Found without a walk, which then takes no longer than the stated counts suggest.
bool states_its_cables(const Network& n) {
  int64_t cables = int64_t{n.nodes} * n.node_ports.count + n.extra_links;
  for (const NetworkTier& tier : n.tiers) {
    if (tier.cables != cables) return false;
    cables = int64_t{tier.switches} * tier.up_ports;
    if (tier.role != TierRole::kSpine || n.last_pod_uplinks == 0) continue;
    cables -= int64_t{tier.switches} / n.pods() * (tier.up_ports - n.last_pod_uplinks);
  }
  return true;
}

bool exists(const Network& network, const PortId& end) {
  if (end.level == Level::kNode) {
    return end.device < network.nodes && end.port < network.node_ports.count;
  }
  if (end.level == Level::kExtra) return end.device < network.extra_links && end.port == 0;
  const size_t tier = static_cast<size_t>(end.level) - static_cast<size_t>(Level::kLeaf);
  return tier < network.tiers.size() && end.device < network.tiers[tier].switches &&
         end.port < port_count(network, network.tiers[tier]);
}

// Of the ports below `down_ports`, this many share one port of the uplinks' rate.
int breakout_of(const Network& network, const NetworkTier& tier) {
  return tier.role == TierRole::kLeaf ? network.breakout : 1;
}

}  // namespace

void for_each_cable(const Network& network, const CableVisitor& visit) {
  invariant(network.wiring_version == kWiringVersion, "the wiring version is a known one");
  for (const Wire& wire : network.cable_map.wires) visit(wire.lower, wire.upper);
  if (network.tiers.empty() || !network.cable_map.empty()) return;
  wire_endpoints(network, visit);
  if (network.tiers.size() >= 2) wire_leaves(network, visit);
  if (network.tiers.size() == 3) wire_spines(network, visit);
}

bool can_be_wired(const Network& network) {
  const CableMap& map = network.cable_map;
  if (network.tiers.empty()) return map.empty();
  if (!rule_applies(network) || (map.empty() && !states_its_cables(network))) return false;
  if (!map.empty() && (std::ssize(map.switch_names) != network.switches() ||
                       std::ssize(map.nic_names) != network.node_ports.count)) {
    return false;
  }
  bool sound = true;
  int64_t cables = 0;
  for_each_cable(network, [&](const PortId& lower, const PortId& upper) {
    sound =
        sound && upper.level >= Level::kLeaf && exists(network, lower) && exists(network, upper);
    ++cables;
  });
  return sound && cables == network.cables();
}

std::string cable_digest(const Network& network) {
  Digest digest;
  // These turn a port's number into its cage and leg.
  digest.add(network.node_legs);
  digest.add(network.breakout);
  for (const NetworkTier& tier : network.tiers) digest.add(tier.legs);
  for_each_cable(network, [&](const PortId& lower, const PortId& upper) {
    for (const PortId& end : {lower, upper}) {
      digest.add(static_cast<uint32_t>(end.level));
      digest.add(end.device);
      digest.add(end.port);
    }
  });
  return digest.hex();
}

Socket socket_of(const Network& network, const NetworkTier& tier, int port) {
  const int breakout = breakout_of(network, tier);
  const int down_legs = tier.legs * breakout;
  if (port < tier.down_ports) return {port / down_legs, port % down_legs, down_legs};
  const int first_up = ceil_div(tier.down_ports, breakout);
  const int place = first_up + port - tier.down_ports;
  const int cage = place / tier.legs;
  // The cage in which the downlinks end numbers its uplinks after them.
  const int leg = cage * tier.legs < first_up ? port - cage * down_legs : place % tier.legs;
  return {cage, leg, tier.legs};
}

int port_count(const Network& network, const NetworkTier& tier) {
  const int taken = ceil_div(tier.down_ports, breakout_of(network, tier));
  return tier.down_ports + tier.cages * tier.legs - taken;
}

}  // namespace railyard
