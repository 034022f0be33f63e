#include "cluster/cost/purchase.h"

#include <cmath>
#include <map>
#include <set>
#include <tuple>

#include <fmt/core.h>
#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "catalog/catalog.h"
#include "cluster/physical/physical_design.h"
#include "cluster/test_equipment.h"

namespace railyard {
namespace {

struct Sized {
  Networks networks;
  Storage storage;
  Facility facility;
};

Result<Sized> sized(const Cluster& cluster, const FabricOptions& fabric, const SiteOptions& site) {
  Result<Networks> networks = design_networks(cluster, fabric);
  if (!networks) return fail(networks.error());
  const Storage storage = design_storage(cluster, *networks, std::nullopt, {});
  if (const StorageTier* files = storage.tier(StorageKind::kParallelFileSystem)) {
    EXPECT_TRUE(connect_storage(*networks, cluster.equipment, files->units));
  }
  return design_facility(cluster, *networks, storage, kMonth, site).map([&](Facility facility) {
    return Sized{*networks, storage, std::move(facility)};
  });
}

// By "group: part", with the product of a cable or an optic.
using Counts = std::map<std::string, double>;

Counts listed(const PartsList& list) {
  Counts counts;
  for (const PartsBranch& branch : list.branches) {
    if (branch.group == PartGroup::kSpares || branch.group == PartGroup::kServices) continue;
    for (const PartLine& part : branch.parts) {
      if (part.name == "object store") continue;  // it is on no network of the graph
      const bool by_product = part.unit == "cable" || part.unit == "module";
      const std::string name = part.unit == "node" ? "nodes" : part.name;
      counts[fmt::format("{}: {}{}", name_of(branch.group), name,
                         by_product ? " " + part.product : "")] += part.quantity;
    }
  }
  return counts;
}

std::string group_of(NetworkRole network) {
  const std::map<std::string_view, std::string> in_words{{"inband", "in-band"},
                                                         {"oob", "out-of-band"}};
  const std::string_view key = name_of(network);
  return (in_words.contains(key) ? in_words.at(key) : std::string(key)) + " network";
}

std::string key_of(const Device& device) {
  switch (device.role) {
    case DeviceRole::kNode:
      return "GPU nodes: nodes";
    case DeviceRole::kManagement:
      return "management: management servers";
    case DeviceRole::kFabricManager:
      return "management: fabric managers";
    case DeviceRole::kStorage:
      return "storage: file system";
    default:
      return fmt::format("{}: {} switches", group_of(device.network), name_of(device.role));
  }
}

void count_links(Counts& counts, const PhysicalDesign& built, const Equipment& equipment) {
  std::set<std::tuple<NetworkRole, int, int>> cages;
  for (size_t i = 0; i < built.cables.size(); ++i) {
    const Link& link = built.graph.links[i];
    const CableRun& run = built.cables[i];
    ++counts[fmt::format("{}: cables of {} m {}", group_of(link.network), run.length_m,
                         equipment.cables[run.cable].id)];
    for (const auto& [end, optic] :
         {std::pair(link.lower, run.lower_optic), {link.upper, run.upper_optic}}) {
      if (optic == kNoOptic || !cages.emplace(link.network, end.device, end.cage).second) continue;
      ++counts[fmt::format("{}: optics for {} {}", group_of(link.network),
                           built.graph.devices[end.device].is_switch() ? "switches" : "servers",
                           equipment.optics[optic].id)];
    }
  }
}

// One device, cable, cage and rack at a time.
Counts walked(const PhysicalDesign& built, const Equipment& equipment) {
  Counts counts;
  for (const Device& device : built.graph.devices) ++counts[key_of(device)];
  count_links(counts, built, equipment);
  for (const Rack& rack : built.placement.racks) {
    if (rack.pdus > 0) counts["racks: PDUs"] += rack.pdus;
    if (rack.role == RackRole::kCdu) {
      ++counts["cooling: CDUs"];
    } else if (rack.role != RackRole::kCompute || !equipment.node->rack) {
      ++counts["racks: racks"];
    }
  }
  return counts;
}

RC_GTEST_PROP(PartsList, MatchesTheGraphAndAddsUpToTheCheque, ()) {
  const Catalog& catalog = shipped_catalog();
  const Node& node = catalog.nodes.at(
      *rc::gen::element<std::string>("dgx-h100", "dgx-b200", "dgx-b300", "gb200-nvl72", "l40s-8"));
  const auto between = [](int least, int most) {
    return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange(least, most + 1));
  };
  FabricOptions fabric{*rc::gen::element(NetworkKind::kInfiniband, NetworkKind::kRoce)};
  fabric.oversubscription = between(1, 3);
  fabric.topology = *rc::gen::element(Topology::kRailOptimised, Topology::kTopOfRack);
  fabric.details.extra_links = 4 * between(0, 1);
  const SiteOptions site{.all_optical = between(0, 1) == 1};
  const Equipment equipment = equip_owned(catalog, node, fabric).value();
  const Cluster cluster{equipment, between(1, 1 << between(1, 8)), between(0, 3)};
  Result<Sized> design = sized(cluster, fabric, site);
  RC_PRE(design.has_value());
  auto& [networks, storage, facility] = *design;
  const PhysicalDesign built = build_physical(cluster, networks, storage, site).value();
  facility.cabling = tally_cabling(built, equipment);

  const PartsList list = parts_to_buy(cluster, networks, storage, facility, {});
  RC_ASSERT(listed(list) == walked(built, equipment));
  Usd sum;
  for (const PartsBranch& branch : list.branches) {
    for (const PartLine& part : branch.parts)
      sum += part.quantity * part.unit_price.value_or(Usd{});
  }
  const Cost cost = price_owned(cluster, networks, storage, facility, {}, {});
  RC_ASSERT(std::abs(sum / cost.commitment - 1) < 1e-12);
}

PartsList parts_of_128_nodes(const Equipment& equipment, const PriceOptions& prices,
                             const SiteOptions& site = {}) {
  const Cluster cluster{equipment, 128};
  const Sized design = sized(cluster, {}, site).value();
  return parts_to_buy(cluster, design.networks, design.storage, design.facility, prices);
}

TEST(PartsList, SparesAndInstallationFollowFromWhatIsBought) {
  const PartsList list = parts_of_128_nodes(
      test::owned_equipment(),
      {.installation = 0.1,
       .spare_parts = 0.05,
       .leave_out = {PartGroup::kManagement, PartGroup::kStorageNetwork, PartGroup::kInbandNetwork,
                     PartGroup::kOobNetwork, PartGroup::kStorage, PartGroup::kRacks}});
  // 5% of 48 switches is 2.4, and of 2,048 links 102.4.
  const double hardware = 128 * 310'000 + (48 + 2) * 36'000 + (2048 + 103) * 1280;
  EXPECT_NEAR(list.hardware() / kUsd, hardware, 1e-6);
  EXPECT_NEAR(list.total() / kUsd, 1.1 * hardware, 1e-6);
  EXPECT_EQ(list.unpriced().size(), 6);
}

TEST(PartsList, WhatHasNoPriceIsListedAndNotFree) {
  Equipment equipment = test::owned_equipment();
  equipment.node->price.reset();
  equipment.node->sources = {{Grade::kPrimary}};
  const PartsList list = parts_of_128_nodes(equipment, {});
  const PartLine& nodes = list.find(PartGroup::kGpuNodes)->parts.front();
  EXPECT_EQ(nodes.quantity, 128);
  EXPECT_EQ(nodes.amount(), std::nullopt);
  EXPECT_EQ(nodes.grade, Grade::kUnsourced);
  EXPECT_EQ(list.unpriced(), (std::vector<std::string>{"GPU nodes", "object store"}));
}

TEST(PartsList, HasWhatEachWayOfCoolingNeeds) {
  const auto counts = [](CoolingMethod method) {
    return listed(parts_of_128_nodes(test::owned_equipment(), {}, {.cooling = method}));
  };
  EXPECT_FALSE(counts(CoolingMethod::kAir).contains("cooling: CDUs"));
  Counts doors = counts(CoolingMethod::kRearDoor);
  EXPECT_EQ(doors["cooling: rear doors"], doors["racks: racks"]);
  Counts tanks = counts(CoolingMethod::kImmersion);
  EXPECT_GT(tanks["cooling: CDUs"], 0);
  EXPECT_GT(tanks["cooling: immersion tanks"], tanks["racks: racks"]);
}

}  // namespace
}  // namespace railyard
