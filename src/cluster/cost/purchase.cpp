#include "cluster/cost/purchase.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <tuple>

#include <fmt/core.h>

#include "base/invariant.h"
#include "cluster/cost/billing.h"
#include "cluster/fabric/graph.h"

namespace railyard {
namespace {

// In the order of `with_parts`.
constexpr std::array kNetworkGroups{PartGroup::kComputeNetwork, PartGroup::kStorageNetwork,
                                    PartGroup::kInbandNetwork, PartGroup::kOobNetwork};
constexpr std::string_view kSwitch = "switch";

template <typename Entry>
PartLine part_of(std::string name, const Entry& entry, double quantity, std::string_view unit) {
  return {std::move(name),   entry.id,    quantity,
          std::string(unit), entry.price, price_provenance(entry).grade};
}

// Something whose `price` is the facility's figure called `key`.
PartLine fitting(const char* name, int quantity, const char* unit, const FacilityPrices& usual,
                 Usd price, std::string_view key) {
  if (quantity == 0) return {};
  return {name, "", 1.0 * quantity, unit, price, provenance_of(usual, key).grade};
}

void add_servers(PartsList& list, const Cluster& cluster, const Networks& networks) {
  const Node& node = *cluster.equipment.node;
  const FacilityPrices& usual = cluster.equipment.facility;
  list.add(PartGroup::kGpuNodes, part_of("GPU nodes", node, cluster.nodes, "node"));
  list.add(PartGroup::kGpuNodes, part_of("spare nodes", node, cluster.spare_nodes, "node"));
  list.add(PartGroup::kManagement,
           fitting("management servers", networks.management_servers, "server", usual,
                   usual.management_server, "management_server_usd"));
  list.add(PartGroup::kManagement,
           {"fabric managers", "", 1.0 * networks.fabric_managers(), "appliance"});
}

void add_switches(PartsList& list, PartGroup group, const BuiltNetwork& built) {
  for (const NetworkTier& tier : built.network.tiers) {
    list.add(group, part_of(std::string(name_of(tier.role)) + " switches", built.switch_of(tier),
                            tier.switches, kSwitch));
  }
}

void add_storage(PartsList& list, const Cluster& cluster, const Storage& storage) {
  for (const StorageTier& tier : storage.tiers) {
    if (tier.kind == StorageKind::kLocalNvme || is_rented(tier, cluster)) continue;
    const StorageProduct* product = product_of(tier, cluster.equipment);
    list.add(PartGroup::kStorage,
             product ? part_of(item_name(tier), *product, tier.units, "appliance")
                     : PartLine{item_name(tier), "", tier.provided.capacity / kTB, "TB"});
  }
}

template <typename Entry>
const Entry& entry_named(const std::vector<Entry>& entries, const std::string& id) {
  const auto found = std::ranges::find(entries, id, &Entry::id);
  invariant(found != entries.end(), "cabling is made of the equipment's own parts");
  return *found;
}

void add_cabling(PartsList& list, PartGroup group, std::string_view network, const Cabling& cabling,
                 const Equipment& equipment) {
  for (const CableTally& tally : cabling.cables) {
    if (tally.network != network) continue;
    list.add(group, part_of(fmt::format("cables of {} m", tally.length_m),
                            entry_named(equipment.cables, tally.cable), tally.count, "cable"));
  }
  for (const ModuleTally& tally : cabling.modules) {
    if (tally.network != network) continue;
    list.add(group, part_of(tally.in_switch ? "optics for switches" : "optics for servers",
                            entry_named(equipment.optics, tally.optic), tally.count, "module"));
  }
}

void add_networks(PartsList& list, const Networks& networks, const Facility& facility,
                  const Equipment& equipment) {
  for (size_t i = 0; const BuiltNetwork& built : with_parts(networks, equipment)) {
    const NetworkRole role = kNetworkRoles[i];
    const PartGroup group = kNetworkGroups[i++];
    add_switches(list, group, built);
    if (facility.cabling) {
      add_cabling(list, group, name_of(role), *facility.cabling, equipment);
    } else {
      const LinkParts& link = built.parts.link;
      list.add(group, {"links", "", 1.0 * built.network.cables(), "link", link.price, link.grade});
    }
  }
}

void add_racks(PartsList& list, const Cluster& cluster, const Facility& facility) {
  const FacilityPrices& usual = cluster.equipment.facility;
  const Racks& racks = *facility.racks;
  const CoolingMethod method = facility.cooling->method;
  const int tanks = method == CoolingMethod::kImmersion ? racks.compute : 0;
  // A rack-scale system's price has its rack in it.
  const int cabinets = cluster.equipment.node->rack ? racks.support : racks.total() - tanks;
  const int doors = method == CoolingMethod::kRearDoor ? racks.total() : 0;
  list.add(PartGroup::kRacks, fitting("racks", cabinets, "rack", usual, usual.rack, "rack_usd"));
  list.add(PartGroup::kRacks, fitting("PDUs", racks.pdus, "PDU", usual, usual.pdu, "pdu_usd"));
  list.add(PartGroup::kCooling,
           fitting("CDUs", facility.cooling->cdus, "CDU", usual, usual.cdu, "cdu_usd"));
  list.add(PartGroup::kCooling,
           fitting("rear doors", doors, "door", usual, usual.rear_door, "rear_door_usd"));
  list.add(PartGroup::kCooling, fitting("immersion tanks", tanks, "tank", usual,
                                        usual.immersion_tank, "immersion_tank_usd"));
}

// One line for each product that the networks have in use, whichever network has it.
std::vector<PartLine> network_stock(const PartsList& list) {
  std::vector<PartLine> stock;
  for (const PartGroup group : kNetworkGroups) {
    const PartsBranch* branch = list.find(group);
    if (!branch || branch->left_out) continue;
    for (PartLine part : branch->parts) {
      if (part.unit == kSwitch) part.name = "switches";
      const auto same = std::ranges::find_if(stock, [&](const PartLine& other) {
        return other.unit_price == part.unit_price && other.product == part.product &&
               other.name == part.name;
      });
      if (same == stock.end()) {
        stock.push_back(std::move(part));
      } else {
        same->quantity += part.quantity;
      }
    }
  }
  // Switches, cables and then optics, with each product's lengths together.
  std::ranges::sort(stock, {}, [](const PartLine& part) {
    return std::tuple(part.unit != kSwitch, std::string_view(part.unit),
                      std::string_view(part.product), part.name.size(), std::string_view(part.name),
                      part.unit_price);
  });
  return stock;
}

// Every kind of cable and optic gets a spare. A few switches rely on their support contract.
void add_spares(PartsList& list, double share) {
  constexpr double kRounding = 1e-9;
  for (PartLine& part : network_stock(list)) {
    part.quantity = part.unit == kSwitch ? std::floor(share * part.quantity + kRounding)
                                         : std::ceil(share * part.quantity - kRounding);
    part.name.insert(0, "spare ");
    list.add(PartGroup::kSpares, std::move(part));
  }
}

void mark_left_out(PartsList& list, const PriceOptions& prices) {
  for (PartsBranch& branch : list.branches) {
    branch.left_out = std::ranges::count(prices.leave_out, branch.group) > 0;
  }
}

// Spares and installation follow from what else is bought.
PartsList completed(PartsList list, const FacilityPrices& usual, const PriceOptions& prices) {
  mark_left_out(list, prices);
  add_spares(list, prices.spare_parts.value_or(usual.spare_parts));
  mark_left_out(list, prices);
  const auto share =
      given_or_usual(prices.installation, usual, &FacilityPrices::installation, "installation");
  if (share.value > 0) {
    list.add(PartGroup::kServices,
             {"installation", "", 1, "lot", share.value * list.hardware(), share.grade});
  }
  mark_left_out(list, prices);
  return list;
}

}  // namespace

PartsList parts_to_buy(const Cluster& cluster, const Networks& networks, const Storage& storage,
                       const Facility& facility, const PriceOptions& prices) {
  invariant(cluster.owned() && facility.racks && facility.cooling,
            "an owned cluster has a node, racks and cooling");
  PartsList list;
  list.branches.reserve(names_of(PartGroup{}).size());
  add_servers(list, cluster, networks);
  add_networks(list, networks, facility, cluster.equipment);
  add_storage(list, cluster, storage);
  add_racks(list, cluster, facility);
  return completed(std::move(list), cluster.equipment.facility, prices);
}

}  // namespace railyard
