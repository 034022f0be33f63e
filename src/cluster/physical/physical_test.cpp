#include <algorithm>
#include <map>
#include <set>

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "catalog/catalog.h"
#include "cluster/facility/facility.h"
#include "cluster/physical/physical_design.h"

namespace railyard {
namespace {

struct Request {
  std::string node = "dgx-h100";
  int nodes = 1;
  FabricOptions fabric{};
  SiteOptions site{};
};

struct Built {
  Equipment equipment;
  Facility facility;
  PhysicalDesign physical;
};

Equipment equipment_for(const Request& request) {
  const Catalog& catalog = shipped_catalog();
  return equip_owned(catalog, catalog.nodes.at(request.node), request.fabric).value();
}

Result<Built> build(const Request& request, const Equipment& equipment) {
  const Cluster cluster{equipment, request.nodes};
  Result<Networks> networks = design_networks(cluster, request.fabric);
  if (!networks) return fail(networks.error());
  const Storage storage = design_storage(cluster, *networks, std::nullopt, {});
  if (const StorageTier* files = storage.tier(StorageKind::kParallelFileSystem)) {
    EXPECT_TRUE(connect_storage(*networks, equipment, files->units));
  }
  const Result<Facility> facility =
      design_facility(cluster, *networks, storage, kMonth, request.site);
  if (!facility) return fail(facility.error());
  return build_physical(cluster, *networks, storage, request.site).map([&](PhysicalDesign&& built) {
    return Built{equipment, *facility, std::move(built)};
  });
}

Built build(const Request& request) { return build(request, equipment_for(request)).value(); }

// Of the compute network, by id.
std::map<std::string, int> parts_of(const Built& built) {
  const Cabling cabling = tally_cabling(built.physical, built.equipment);
  std::map<std::string, int> parts;
  for (const CableTally& tally : cabling.cables) {
    if (tally.network == "compute") parts[tally.cable] += tally.count;
  }
  for (const ModuleTally& tally : cabling.modules) {
    if (tally.network != "compute") continue;
    parts[tally.optic + (tally.in_switch ? " switch" : " host")] += tally.count;
  }
  return parts;
}

using Parts = std::map<std::string, int>;

// NVIDIA RA-11333-001, Tables 7 and 8.
TEST(Physical, TheSuperPodHasItsPublishedParts) {
  const Built built = build({.nodes = 127, .site = {.all_optical = true}});
  EXPECT_EQ(parts_of(built),
            (Parts{{"mmf", 2040}, {"2x400g-mm switch", 1536}, {"2x400g-mm host", 508}}));
  int compute_pdus = 0;
  for (const Rack& rack : built.physical.placement.racks) {
    if (rack.role == RackRole::kCompute) compute_pdus += rack.pdus;
  }
  EXPECT_EQ(compute_pdus, 96);
}

// A node's cage goes to two leaves, each of whose cages goes to two nodes.
TEST(Physical, CopperCannotCrossBetweenTwinPortCages) {
  const Built built = build({.nodes = 32});
  for (const int index : built.physical.graph.links_of(NetworkRole::kCompute)) {
    if (built.physical.graph.links[index].lower.device >= 32) continue;
    EXPECT_EQ(built.equipment.cables[built.physical.cables[index].cable].id, "mmf");
  }
}

TEST(Physical, ShortLinksAreCopperUnlessTheSiteIsAllOptical) {
  Request request{.node = "mi300x-8", .nodes = 2};
  EXPECT_EQ(parts_of(build(request)).count("mmf"), 0);
  request.site.all_optical = true;
  EXPECT_EQ(parts_of(build(request)),
            (Parts{{"mmf", 16}, {"2x400g-mm switch", 8}, {"400g-mm host", 16}}));
}

TEST(Physical, XdrTakesNeitherPassiveCopperNorMultimode) {
  const Parts parts = parts_of(build({.node = "dgx-b300", .nodes = 72}));
  EXPECT_EQ(parts.count("dac") + parts.count("mmf"), 0);
  EXPECT_GT(parts.at("2x800g-sm switch"), 0);
}

TEST(Physical, ARouteRunsOverTheTraysUnlessTheRacksTouch) {
  const Placement placement = build({.nodes = 12}).physical.placement;
  constexpr double kUnit = 0.04445;
  ASSERT_EQ(placement.racks[placement.mounts[8].rack].name, "r01-04");
  EXPECT_NEAR(route_m(placement, 0, 1), 1 + 8 * kUnit, 1e-9);
  EXPECT_NEAR(route_m(placement, 0, 4), 1 + 0.6, 1e-9);
  EXPECT_NEAR(route_m(placement, 0, 8), 1 + 3 * 0.6 + 2 * (44 * kUnit + 0.5), 1e-9);
}

TEST(Physical, NamesALinkThatNothingReaches) {
  const Request request{.nodes = 127};
  Equipment equipment = equipment_for(request);
  for (Optic& optic : equipment.optics) optic.reach_m = 6;
  const Finding fault = build(request, equipment).error().front();
  EXPECT_EQ(fault.code, "beyond-reach");
  EXPECT_NE(fault.message.find("no cable for it reaches past 6 m"), std::string::npos);
}

TEST(Physical, ALargeHallKeepsLeavesNearTheirNodes) {
  const Built built = build({.nodes = 8192});
  const Parts parts = parts_of(built);
  EXPECT_EQ(parts.at("2x400g-mm host"), 8192 * 4);
  EXPECT_GT(parts.at("smf"), 0);  // to the core
}

template <typename T>
T one_of(std::vector<T> choices) {
  return *rc::gen::resize(100, rc::gen::elementOf(std::move(choices)));
}

int between(int least, int most) {
  return *rc::gen::resize(100, rc::gen::inRange(least, most + 1));
}

Request any_request() {
  std::vector<std::string> nodes;
  for (const Node& node : shipped_catalog().nodes) nodes.push_back(node.id);
  Request request{.node = one_of(nodes), .nodes = between(1, one_of<int>({8, 80, 400}))};
  request.fabric.kind = between(0, 1) == 1 ? NetworkKind::kInfiniband : NetworkKind::kRoce;
  request.fabric.oversubscription = one_of<double>({1, 1.5, 2, 3});
  request.fabric.details.extra_links = 2 * between(0, 2);
  request.fabric.topology = static_cast<Topology>(between(0, 2));
  request.fabric.planes = one_of<int>({1, 1, 2});
  SiteOptions& site = request.site;
  if (between(0, 1) == 1) site.rack_power = between(5, 150) * kKilowatt;
  if (between(0, 1) == 1) site.rack_weight_kg = between(250, 1800);
  if (between(0, 2) == 0) site.cooling = static_cast<CoolingMethod>(between(0, 3));
  site.rack_units = between(10, 52);
  site.racks_per_row = between(2, 30);
  site.all_optical = between(0, 1) != 0;
  site.redundancy = static_cast<Redundancy>(between(0, 2));
  return request;
}

void check_rack(const Rack& rack, const Placement& placement, const Request& request) {
  const SiteOptions& site = request.site;
  const std::optional<RackSystem>& system = shipped_catalog().nodes.at(request.node).rack;
  const bool own_rack = system && rack.role == RackRole::kCompute;
  RackLoad load{.weight_kg = own_rack ? system->weight_kg : 180};
  int next_unit = 1;
  std::vector<Mount> mounts = rack.others;
  for (const int device : rack.devices) mounts.push_back(placement.mounts[device]);
  std::ranges::sort(mounts, {}, &Mount::unit);
  for (const Mount& mount : mounts) {
    RC_ASSERT(placement.racks[mount.rack].name == rack.name);
    RC_ASSERT(mount.unit >= next_unit);
    next_unit = mount.unit + mount.load.units;
    load.add(mount.load);
  }
  RC_ASSERT(!mounts.empty());
  RC_ASSERT(next_unit - 1 <= (own_rack ? system->rack_units : site.rack_units));
  RC_ASSERT(load.power / site.rack_power.value_or(rack.limit.power) < 1 + 1e-6);
  RC_ASSERT(load.weight_kg <= site.rack_weight_kg.value_or(rack.limit.weight_kg));
  const int after_one_loss = site.redundancy == Redundancy::kN ? rack.feeds : rack.feeds - 1;
  const int after_a_loss = site.redundancy == Redundancy::kTwoN ? rack.feeds / 2 : after_one_loss;
  RC_ASSERT(load.power / site.feed_power < after_a_loss + 1e-6);
}

void check_racks(const Built& built, const Request& request) {
  const Placement& placement = built.physical.placement;
  std::set<std::string> names;
  Watts power;
  size_t devices = 0;
  int racks = 0;
  int pdus = 0;
  for (const Rack& rack : placement.racks) {
    RC_ASSERT(names.insert(rack.name).second);
    if (rack.role == RackRole::kCdu) continue;
    check_rack(rack, placement, request);
    power += rack.load.power;
    devices += rack.devices.size();
    pdus += rack.pdus;
    ++racks;
  }
  RC_ASSERT(devices == built.physical.graph.devices.size());
  RC_ASSERT(racks == built.facility.racks->total());
  RC_ASSERT(pdus == built.facility.racks->pdus);
  RC_ASSERT(placement.floor.area_m2() == built.facility.racks->floor.area_m2());
  RC_ASSERT(std::abs(power / built.facility.it.total() - 1) < 1e-9);
}

// The parts that the links take, counted one by one.
struct Count {
  std::map<std::tuple<NetworkRole, int, int>, int> optic_in_cage;
  std::map<std::string, int> parts;
};

void check_link(const Built& built, size_t index, Count& count) {
  const Link& link = built.physical.graph.links[index];
  const CableRun& run = built.physical.cables[index];
  const Cable& cable = built.equipment.cables[run.cable];
  const std::string network(name_of(link.network));
  RC_ASSERT(run.length_m + 1e-6 >=
            route_m(built.physical.placement, link.lower.device, link.upper.device));
  RC_ASSERT(run.length_m <= cable.reach_m && link.rate <= cable.max_rate);
  ++count.parts[network + cable.id + std::to_string(run.length_m)];
  for (const auto& [end, optic] :
       {std::pair(link.lower, run.lower_optic), {link.upper, run.upper_optic}}) {
    const auto [cage, first] =
        count.optic_in_cage.try_emplace({link.network, end.device, end.cage}, optic);
    RC_ASSERT(cage->second == optic);
    RC_ASSERT((optic != kNoOptic) == needs_optics(cable.medium));
    if (optic == kNoOptic) continue;
    const Optic& module = built.equipment.optics[optic];
    RC_ASSERT(module.medium == cable.medium && run.length_m <= module.reach_m);
    RC_ASSERT(module.ports.total() / link.rate > end.legs - 1e-6);
    RC_ASSERT(module.ports.rate == built.equipment.optics[run.upper_optic].ports.rate);
    if (first) ++count.parts[network + module.id];
  }
}

void check_cables(const Built& built) {
  Count count;
  for (size_t link = 0; link < built.physical.graph.links.size(); ++link) {
    check_link(built, link, count);
  }
  const Cabling cabling = tally_cabling(built.physical, built.equipment);
  std::map<std::string, int> tallied;
  for (const CableTally& tally : cabling.cables) {
    tallied[tally.network + tally.cable + std::to_string(tally.length_m)] += tally.count;
  }
  for (const ModuleTally& tally : cabling.modules)
    tallied[tally.network + tally.optic] += tally.count;
  RC_ASSERT(tallied == count.parts);
}

RC_GTEST_PROP(Physical, WhatTheClosedFormAdmitsCanBeRackedAndCabled, ()) {
  const Request request = any_request();
  const Catalog& catalog = shipped_catalog();
  const Result<Equipment> equipment =
      equip_owned(catalog, catalog.nodes.at(request.node), request.fabric);
  // Apart, since RapidCheck evaluates both sides of `&&`.
  RC_PRE(equipment.has_value());
  RC_PRE(design_networks({*equipment, request.nodes}, request.fabric).has_value());
  const Result<Built> built = build(request, *equipment);
  if (!built) {
    RC_LOG() << request.node << ": " << built.error().front().message;
    RC_ASSERT(built.error().front().code == "site-limit");
    RC_DISCARD("no rack of this site holds the node");
  }
  check_racks(*built, request);
  check_cables(*built);
}

}  // namespace
}  // namespace railyard
