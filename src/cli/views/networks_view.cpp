#include "cli/views/networks_view.h"

#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/views/page.h"
#include "cluster/fabric/addresses.h"
#include "cluster/fabric/bisection.h"
#include "cluster/fabric/fabric_counts.h"
#include "cluster/fabric/roce.h"
#include "design/cable_list.h"
#include "design/design.h"
#include "report/design_phrases.h"

namespace railyard {
namespace {

std::string shape_in_words(const Network& network) {
  std::string text = network.rails > 1 ? " on " + counted(network.rails, "rail") : "";
  if (network.rail_only) text += ", which no cable joins,";
  if (network.planes > 1) text += " in " + counted(network.planes, "plane");
  text += fmt::format(" at {}:1", format_number(network.oversubscription));
  if (network.spine_oversubscription() > 1) {
    text += fmt::format(", and {}:1 between pods", format_number(network.spine_oversubscription()));
  }
  return text;
}

std::string paths_in_words(const Network& network) {
  return fmt::format("A path crosses at most {}, and the bisection is {} of full",
                     counted(most_hops(network), "switch", "switches"),
                     format_percent(bisection_share(network)));
}

std::string ports_in_words(const NetworkTier& tier) {
  return fmt::format("{} + {}", tier.down_ports, tier.up_ports);
}

std::string tier_table(const Network& network) {
  TextTable table("llrrrr");
  table.add({"Tier", "Switch", "Count", "Ports down + up", "Cables below", "Rate"});
  for (const NetworkTier& tier : network.tiers | std::views::reverse) {
    table.add({std::string(name_of(tier.role)), printable(tier.switch_id),
               format_integer(tier.switches), ports_in_words(tier), format_integer(tier.cables),
               format_link_rate(network.rate_below(tier))});
  }
  return table.render();
}

std::string roce_text(const BuiltNetwork& built, int cable_m) {
  TextTable table("lrrrl");
  table.add({"Tier", "PFC headroom down", "Up", "Whole switch", "ECN marks"});
  for (const NetworkTier& tier : built.network.tiers | std::views::reverse) {
    const RoceBuffers buffers =
        roce_buffers(built.network, tier, built.switch_of(tier).buffer, cable_m);
    table.add({std::string(name_of(tier.role)), format_bytes(buffers.down_headroom),
               tier.up_ports > 0 ? format_bytes(buffers.up_headroom) : "",
               format_bytes(buffers.all_headroom),
               buffers.fits ? format_bytes(buffers.ecn_min) + " to " + format_bytes(buffers.ecn_max)
                            : "the buffer is too small to be lossless"});
  }
  return '\n' +
         paragraph(
             fmt::format("Data has DSCP {} and priority {} with PFC (NCCL_IB_TC={}), and "
                         "congestion notifications DSCP {} and strict priority {}. The MTU "
                         "is {}, and the headroom is for cables of up to {} m.",
                         kRoceDataDscp, kRoceDataPriority, kRoceTrafficClass, kRoceNotificationDscp,
                         kRoceNotificationPriority, format_integer(kRoceInterfaceMtu), cable_m),
             "  ") +
         table.render();
}

std::string network_section(const Design& design, const BuiltNetwork& built, NetworkRole role) {
  const Network& network = built.network;
  if (network.kind == NetworkKind::kNone) return "";
  const std::string title =
      fmt::format("{} network: {}, {} × {} from each node", capitalised(std::string(built.name)),
                  network_name(network.kind), network.node_ports.count,
                  format_link_rate(network.node_ports.rate));
  if (network.tiers.empty()) {
    const bool owned = design.resolved.equipment.owned();
    return section(title, paragraph(owned ? "The site's own." : "The provider runs it.", "  "));
  }
  std::string body = tier_table(network);
  if (!network.cable_map.empty()) body += paragraph("Cabled by your own map.", "  ");
  if (is_clos(network) && network.switches() > 1) {
    body += paragraph(fmt::format("Built{}, with a bisection of {}.", shape_in_words(network),
                                  format_link_rate(bisection_bandwidth(network))),
                      "  ") +
            paragraph(paths_in_words(network) + '.', "  ");
  }
  if (role == NetworkRole::kCompute && network.kind == NetworkKind::kInfiniband &&
      network.switches() > 1 && network.extra_links == 0) {
    body += paragraph(
        "No ports are kept for fabric managers (UFM); `cluster.fabric.extra_links: 4` adds two.",
        "  ");
  }
  if (network.kind == NetworkKind::kRoce) body += roce_text(built, longest_cable_m(design, role));
  return section(title, body);
}

std::string_view network_in_text(const Design& design, NetworkRole role) {
  return with_parts(design.networks, design.resolved.equipment)[static_cast<size_t>(role)].name;
}

std::string device_table(const Design& design, const Graph& graph) {
  TextTable table("lrl");
  table.add({"Device", "Count", "Names"});
  const auto add = [&](std::string what, IndexRange range) {
    if (range.empty()) return;
    const std::string last = range.size() > 1 ? " to " + graph.devices[range.back()].name : "";
    table.add({std::move(what), format_integer(static_cast<int64_t>(range.size())),
               printable(graph.devices[range.front()].name + last)});
  };
  for (const auto& [role, name] : names_of(DeviceRole{})) {
    if (role < DeviceRole::kLeaf) add(std::string(name), graph.devices_of(role));
  }
  for (const NetworkRole network : kNetworkRoles) {
    for (const DeviceRole role : {DeviceRole::kLeaf, DeviceRole::kSpine, DeviceRole::kCore}) {
      add(fmt::format("{} {}", network_in_text(design, network), name_of(role)),
          graph.devices_of(role, network));
    }
  }
  return table.render();
}

std::string address_table(const Design& design, const Graph& graph) {
  const Result<AddressPlan> plan = plan_addresses(graph, design.networks);
  if (!plan) return paragraph(capitalised(plan.error().front().message), "  ");
  if (plan->blocks.empty()) return "";
  TextTable table("lllr");
  table.add({"Block", "Network", "For", "Subnets"});
  for (const AddressBlock& block : plan->blocks) {
    table.add({format_subnet(block.block), std::string(network_in_text(design, block.network)),
               block.use,
               fmt::format("{} × /{}", format_integer(block.subnets), block.subnet_length)});
  }
  return table.render();
}

}  // namespace

std::string fabric_view(const Network& network) {
  TextTable table("lrrr");
  table.add({"Tier", "Switches", "Ports down + up", "Cables below"});
  for (const NetworkTier& tier : network.tiers | std::views::reverse) {
    table.add({std::string(name_of(tier.role)), format_integer(tier.switches), ports_in_words(tier),
               format_integer(unsplit_cables(network, tier.cables))});
  }
  std::string notes = paths_in_words(network) + '.';
  if (network.planes > 1) {
    notes += fmt::format(" Cables are counted at the full rate; split, they are {}.",
                         counted(network.cables(), "link"));
  }
  return fmt::format(
      "{} and {} join {}{}\n\n{}\n{}", counted(network.switches(), "switch", "switches"),
      counted(unsplit_cables(network, network.cables()), "cable"), counted(network.nodes, "node"),
      shape_in_words(network), table.render(), paragraph(notes));
}

std::string networks_view(const Design& design, const Graph& graph) {
  const auto built = with_parts(design.networks, design.resolved.equipment);
  std::string text;
  for (const NetworkRole role : kNetworkRoles) {
    text += network_section(design, built[static_cast<size_t>(role)], role);
  }
  return text + section("Names", device_table(design, graph)) +
         section("Addresses", address_table(design, graph));
}

}  // namespace railyard
