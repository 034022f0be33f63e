// Clusters are racked, cabled and addressed by these rules, and a saved design holds only the
// figures that they start from. So no digest here may ever change: a new rule takes a new
// `kWiringVersion` or `kPlacementVersion`, and the old one stays for the designs that name it.
#include <algorithm>

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "base/digest.h"
#include "cluster/fabric/addresses.h"
#include "cluster/fabric/port_numbers.h"
#include "cluster/physical/physical_design.h"
#include "cluster/test_equipment.h"

namespace railyard {
namespace {

struct Case {
  int nodes = 0;
  FabricOptions fabric{};
  SiteOptions site{};
  bool rack_scale = false;
};

// Made-up parts, so that no change to the catalog reaches the digests.
Equipment equipment_for(const Case& each) {
  Equipment equipment = test::owned_equipment();
  equipment.node->compute_cages = 4;
  equipment.node->weight_kg = 130;
  if (each.rack_scale) {
    equipment.node->rack_units = 1;
    equipment.node->cooling = Cooling::kLiquid;
    equipment.node->liquid_share = 0.9;
    RackSystem& rack = equipment.node->rack.emplace();
    rack.nodes = 12;
    rack.switch_trays = 9;
    rack.rack_units = 48;
  }
  const int planes = each.fabric.planes;
  equipment.compute.node_ports = {8 * planes,
                                  400 * kGbps / (planes * each.fabric.details.breakout)};
  Switch& leaf = equipment.compute.switches[0];
  leaf.kind = each.fabric.kind;
  leaf.cages = 32;
  leaf.breakout = 4;
  Cable& cable = equipment.cables.emplace_back();
  cable.medium = Medium::kTwistedPair;
  cable.max_rate = 400 * kGbps;
  cable.reach_m = 1000;
  return equipment;
}

void add_text(Digest& digest, std::string_view text) {
  for (const char c : text) digest.add(static_cast<unsigned char>(c));
  digest.add(0);
}

// Everything on a cable's label, and the number by which a switch knows the port.
std::string labels_digest(const Graph& graph, const Networks& networks) {
  Digest digest;
  for (const Link& link : graph.links) {
    for (const LinkEnd& end : {link.lower, link.upper}) {
      add_text(digest, graph.devices[end.device].name);
      add_text(digest, graph.port_name(link, end));
    }
    const Network& network = network_in(networks, link.network);
    digest.add(port_number(network, network.tiers[graph.devices[link.upper.device].tier()],
                           link.upper.port));
  }
  return digest.hex();
}

std::string addresses_digest(const AddressPlan& plan) {
  Digest digest;
  for (const LinkAddresses& link : plan.links) {
    digest.add(link.lower);
    digest.add(link.upper);
    digest.add(link.length);
  }
  for (const RouterIdentity& router : plan.routers) {
    digest.add(router.loopback);
    digest.add(router.as_number);
  }
  return digest.hex();
}

std::string digests_of(Case each) {
  each.fabric.details.breakout = std::max(each.fabric.details.breakout, 1);
  const Equipment equipment = equipment_for(each);
  const Cluster cluster{equipment, each.nodes};
  Networks networks = design_networks(cluster, each.fabric).value();
  const Storage storage{.tiers = {{StorageKind::kParallelFileSystem, "appliance", 5}}};
  EXPECT_TRUE(connect_storage(networks, equipment, 5));
  add_digests(networks);
  const PhysicalDesign physical = build_physical(cluster, networks, storage, each.site).value();

  Digest saved;
  for (const NetworkRole role : kNetworkRoles) add_text(saved, network_in(networks, role).digest);
  Digest racks;
  add_text(racks, tally_cabling(physical, equipment).digest);
  for (const Rack& rack : physical.placement.racks) add_text(racks, rack.name);
  return fmt::format("wiring {}, labels {}, addresses {}, racks {}", saved.hex(),
                     labels_digest(physical.graph, networks),
                     addresses_digest(plan_addresses(physical.graph, networks).value()),
                     racks.hex());
}

TEST(ReleasedWiring, OneSwitch) {
  EXPECT_EQ(digests_of({.nodes = 4}),
            "wiring 797b5eef3d4ca13f, labels 4218b9f89c20d019, addresses 30e4f059e2bb90f3, racks "
            "d7660a764d6bef15");
}

TEST(ReleasedWiring, TwoTiersWithATrimmedUnitAndFabricManagers) {
  EXPECT_EQ(digests_of({.nodes = 99, .fabric = {.details = {.extra_links = 4}}}),
            "wiring 3db5a4ac087004ca, labels 035d2124c0f3bda7, addresses cfdd82ec8aad5a35, racks "
            "c257504f2ed490a4");
}

TEST(ReleasedWiring, ThreeTiersWithATrimmedPodInSeveralBanksOfRows) {
  EXPECT_EQ(digests_of({.nodes = 518, .site = {.rack_power = 15 * kKilowatt, .racks_per_row = 10}}),
            "wiring e8136c6a9cd2e9c2, labels 0aca7b2d9a3925c0, addresses 00679c38cef2bef1, racks "
            "4432798753980e89");
}

TEST(ReleasedWiring, RoceInTwoPlanesWithSplitPorts) {
  EXPECT_EQ(digests_of({.nodes = 200,
                        .fabric = {.kind = NetworkKind::kRoce,
                                   .oversubscription = 2,
                                   .planes = 2,
                                   .details = {.breakout = 2}}}),
            "wiring db637d7d845afa8b, labels aa550b2a481b1f39, addresses e05f6fe9d8907237, racks "
            "6d3421b0e52e4f4d");
}

TEST(ReleasedWiring, RoceInThreeTiersWithRoomToGrow) {
  EXPECT_EQ(digests_of({.nodes = 140,
                        .fabric = {.kind = NetworkKind::kRoce, .details = {.grow_to = 600}}}),
            "wiring dc541041e24dc36c, labels 52544972e1070204, addresses cf34ddf9089010ec, racks "
            "5b35168406ee66f3");
}

TEST(ReleasedWiring, TopOfRackBehindRearDoors) {
  EXPECT_EQ(digests_of({.nodes = 100,
                        .fabric = {.topology = Topology::kTopOfRack},
                        .site = {.cooling = CoolingMethod::kRearDoor}}),
            "wiring 67a3199a09ce8bd0, labels 0af0501b4c48726e, addresses a72bf1b0ce3d74c9, racks "
            "8f0bf7927db0154f");
}

TEST(ReleasedWiring, RailOnlyInTanks) {
  EXPECT_EQ(digests_of({.nodes = 80,
                        .fabric = {.topology = Topology::kRailOnly},
                        .site = {.cooling = CoolingMethod::kImmersion}}),
            "wiring 117b3102f0a16034, labels a9bae7ebfe54705b, addresses ad16982ad0826292, racks "
            "b80a11a673999cd1");
}

TEST(ReleasedWiring, RackScaleSystems) {
  EXPECT_EQ(digests_of({.nodes = 96, .rack_scale = true}),
            "wiring 3f1509796bcd24cb, labels 8d82aee7d62e9fa0, addresses 96ba4116071b348c, racks "
            "acc56c53dac2b959");
}

}  // namespace
}  // namespace railyard
