#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "base/document/fields.h"
#include "cluster/fabric/bisection.h"
#include "cluster/fabric/fabric_counts.h"
#include "cluster/fabric/networks.h"
#include "cluster/fabric/roce.h"
#include "cluster/fabric/wiring.h"
#include "cluster/test_equipment.h"

namespace railyard {
namespace {

using Counts = std::array<int, 6>;

Counts counts(const ClosRequest& request) {
  const Network network = size_with_split_ports(request).value();
  Counts result{};
  for (size_t i = 0; i < network.tiers.size(); ++i) {
    result[i] = network.tiers[i].switches;
    result[i + 3] = unsplit_cables(network, network.tiers[i].cables);
  }
  return result;
}

// NVIDIA RA-11333-001 V11, Tables 3 and 4, and Table 3 of the two DGX B300 reference architectures.
TEST(Clos, ReproducesNvidiasReferenceDesigns) {
  EXPECT_EQ(counts({.nodes = 31, .shape = {.extra_links = 4}}), (Counts{8, 4, 0, 252, 256, 0}));
  EXPECT_EQ(counts({.nodes = 95, .shape = {.extra_links = 4}}), (Counts{24, 16, 0, 764, 768, 0}));
  EXPECT_EQ(counts({.nodes = 512}), (Counts{128, 128, 64, 4096, 4096, 4096}));
  EXPECT_EQ(counts({.nodes = 288, .switch_ports = 144}), (Counts{32, 18, 0, 2304, 2304, 0}));
  EXPECT_EQ(counts({.nodes = 1024, .shape = {.planes = 2}}), (Counts{256, 128, 0, 8192, 8192, 0}));
}

// Juniper's terraform-apstra-examples, ai-cluster-designs.
TEST(Clos, ReproducesJunipersTemplates) {
  EXPECT_EQ(counts({.nodes = 640, .switch_ports = 32, .spine_ports = 576}),
            (Counts{320, 16, 0, 5120, 5120, 0}));
  EXPECT_EQ(counts({.nodes = 256,
                    .switch_ports = 32,
                    .spine_ports = 288,
                    .breakout = 2,
                    .shape = {.parallel_links = 2}}),
            (Counts{64, 8, 0, 2048, 1024, 0}));
}

TEST(Clos, UsesOneSwitchWhileItHasPorts) {
  EXPECT_EQ(counts({.nodes = 8}), (Counts{1, 0, 0, 64, 0, 0}));
  EXPECT_EQ(counts({.nodes = 8, .shape = {.extra_links = 1}}), (Counts{8, 4, 0, 65, 256, 0}));
  EXPECT_EQ(counts({.nodes = 64, .shape = {.topology = Topology::kRailOnly}}),
            (Counts{8, 0, 0, 512, 0, 0}));
}

TEST(Clos, ThinsEachTier) {
  // 48 down and 16 up: two units, and 256 uplinks fill four spines.
  EXPECT_EQ(counts({.nodes = 96, .shape = {.oversubscription = 3}}),
            (Counts{16, 4, 0, 768, 256, 0}));
  // 42 down and 21 up would need 21 spines for the same 32 leaves.
  EXPECT_EQ(counts({.nodes = 128, .shape = {.oversubscription = 2}}),
            (Counts{32, 8, 0, 1024, 512, 0}));
  // Eight pods of 56 leaves, whose 32 spines have 8 uplinks each.
  EXPECT_EQ(counts({.nodes = 1792, .shape = {.spine_oversubscription = 7}}),
            (Counts{448, 256, 32, 14336, 14336, 2048}));
}

TEST(Clos, ASpareNodeTakesOneLeafAndNotAUnit) {
  const FabricShape trimmed{.last_unit = LastUnit::kTrimmed};
  EXPECT_EQ(counts({.nodes = 97}), (Counts{32, 16, 0, 776, 1024, 0}));
  EXPECT_EQ(counts({.nodes = 97, .shape = trimmed}), (Counts{25, 16, 0, 776, 800, 0}));
  // The third pod has one leaf, so each of its spines has one link to each of its two cores.
  EXPECT_EQ(counts({.nodes = 257, .shape = trimmed}), (Counts{65, 96, 64, 2056, 2080, 2112}));
}

TEST(Clos, AUnitHoldsWholeRacks) {
  const Network network = size_clos({.nodes = 144, .adapters = 4, .rack_nodes = 18}).value();
  EXPECT_EQ(network.unit_nodes(), 18);
  EXPECT_EQ(network.tiers[0].switches, 32);
  EXPECT_EQ(network.tiers[0].up_ports, 18);
}

TEST(Clos, SaysWhyThereIsNoFabric) {
  // 64 pods of 32 leaves with 32 ports each are 65,536 links.
  EXPECT_TRUE(size_clos({.nodes = 8192}));
  EXPECT_EQ(size_clos({.nodes = 8193}).error()[0].message,
            "three tiers of 64-port switches hold 8,192 nodes with 8 links each, not 8,193");
  EXPECT_EQ(size_clos({.nodes = 64, .shape = {.unit_nodes = 33}}).error()[0].code,
            "leaf-too-small");
}

RC_GTEST_PROP(Clos, MoreOversubscriptionNeverTakesMoreSwitches, ()) {
  ClosRequest request{.nodes = *rc::gen::inRange(1, 8000)};
  double& ratio = request.shape.oversubscription;
  ratio = *rc::gen::inRange(10, 80) / 10.0;
  const Network before = size_clos(request).value();
  RC_ASSERT(before.oversubscription <= ratio + 1e-9);
  ratio += *rc::gen::inRange(0, 30) / 10.0;
  RC_ASSERT(size_clos(request).value().switches() <= before.switches());
}

TEST(Bisection, KeepsUnitsWholeWhereItCan) {
  const FabricShape thin{.oversubscription = 3};
  EXPECT_EQ(bisection_links(size_clos({.nodes = 128}).value()), 512);
  // Two units of 48 nodes: one unit's 8 x 16 uplinks.
  EXPECT_EQ(bisection_links(size_clos({.nodes = 96, .shape = thin}).value()), 128);
  // Three: one unit's uplinks, and 24 nodes' links.
  EXPECT_EQ(bisection_links(size_clos({.nodes = 144, .shape = thin}).value()), 128 + 24 * 8);
}

// Clusters are cabled by this rule. If a digest changes, the rule needs a new version.
TEST(Wiring, VersionOneNeverChanges) {
  const auto digest = [](const ClosRequest& request) {
    return cable_digest(size_clos(request).value());
  };
  EXPECT_EQ(digest({.nodes = 64}), "34f5dcce290c0145");
  EXPECT_EQ(digest({.nodes = 131,
                    .switch_ports = 16,
                    .breakout = 2,
                    .shape = {.planes = 2,
                              .spine_oversubscription = 2,
                              .extra_links = 3,
                              .last_unit = LastUnit::kTrimmed}}),
            "39a1a95452235d42");
  EXPECT_EQ(digest({.nodes = 99, .shape = {.topology = Topology::kRailOnly, .planes = 2}}),
            "90429067b7a214c5");
}

TEST(Wiring, ASavedNetworkThatWasEditedIsRefused) {
  Network network = size_clos({.nodes = 304}).value();
  network.digest = cable_digest(network);
  const Value saved = to_value(network);
  EXPECT_EQ(cable_digest(from_value<Network>(saved).value()), network.digest);
  for (const char* key : {"nodes", "rails", "planes", "breakout", "last_unit_leaves"}) {
    Value edited = saved;
    edited.set(key, 3);
    EXPECT_EQ(from_value<Network>(edited).error()[0].code, "wiring-changed") << key;
  }
}

TEST(Wiring, EachTierMustStateItsOwnCables) {
  Network network = size_clos({.nodes = 304, .shape = {.last_unit = LastUnit::kTrimmed}}).value();
  EXPECT_TRUE(can_be_wired(network));
  ++network.tiers[1].cables;
  --network.tiers[2].cables;
  EXPECT_FALSE(can_be_wired(network));
}

TEST(Networks, TheStepModelSeesTheUnitOrPodAndItsUplinks) {
  const Equipment equipment = test::owned_equipment();
  const auto seen = [&](int nodes, const FabricOptions& fabric) {
    const NetworkProfile profile =
        network_profile(equipment, design_networks({equipment, nodes}, fabric).value());
    return std::pair(profile.nonblocking_nodes, profile.oversubscription);
  };
  EXPECT_EQ(seen(96, {}), std::pair(0, 1.0));
  EXPECT_EQ(seen(96, {.oversubscription = 3}), std::pair(48, 3.0));
  EXPECT_EQ(seen(8, {.oversubscription = 3}), std::pair(0, 1.0));  // one switch blocks nothing
  EXPECT_EQ(seen(96, {.oversubscription = 3, .topology = Topology::kTopOfRack}), std::pair(6, 3.0));
  EXPECT_EQ(seen(1792, {.spine_oversubscription = 7}), std::pair(224, 7.0));
}

TEST(Networks, AProvidersNetworksHaveNoTiers) {
  const Equipment equipment = test::rented_equipment();
  const Value saved = to_value(design_networks({equipment, 16}, {}).value());
  EXPECT_EQ(saved.find("compute")->find("kind")->text(), "roce");
  EXPECT_EQ(saved.find("compute")->find("gbps_per_node")->number(), 3200);
  EXPECT_EQ(saved.find("storage")->find("gbps_per_node")->number(), 100);
  for (const Value::Entry& network : saved.entries()) {
    EXPECT_TRUE(network.value.find("tiers")->items().empty()) << network.key;
  }
}

TEST(Roce, HeadroomGrowsWithTheCable) {
  // A frame of 4,220, 905 quanta of 64, and 50 GB/s for 200 m at 1.98e8 m/s.
  EXPECT_NEAR(bytes_in_flight(400 * kGbps, 100) / kByte, 4220 + 57'920 + 50'505, 1);
  EXPECT_EQ(pfc_headroom(400 * kGbps, 100), 225 * kKiB);  // 4,220 + 2 x 112,645
  EXPECT_EQ(kRoceTrafficClass, 106);
}

TEST(Roce, MarkingEndsBeforeAPortsShareOfTheBufferDoes) {
  Network network = size_clos({.nodes = 64}).value();
  network.node_ports.rate = 400 * kGbps;
  const auto buffers = [&](Bytes size) {
    return roce_buffers(network, network.tiers[0], size, 100);
  };
  EXPECT_EQ(buffers(160 * kMB).ecn_max, 1500 * kKB);
  EXPECT_EQ(buffers(64 * kMB).ecn_max, 769 * kKB);  // 1 MB less 225 KiB
  EXPECT_TRUE(buffers(64 * kMB).fits);
  EXPECT_FALSE(buffers(14 * kMB).fits);
}

TEST(FabricChoices, ReadsRatiosAndListsEveryCombination) {
  const Value spec = Value::map(
      {{"kind", Value::list({"infiniband", "roce"})},
       {"oversubscription", Value::list({1, "3:2", "1:1", Value::map({{"spine", "7:1"}})})}});
  const std::vector<FabricOptions> options = all_options(from_value<FabricChoices>(spec).value());
  ASSERT_EQ(options.size(), 6);
  EXPECT_EQ(options[4], (FabricOptions{NetworkKind::kRoce, 1.5}));
  EXPECT_EQ(options[5], (FabricOptions{NetworkKind::kRoce, 1, 7}));
  EXPECT_EQ(from_value<FabricOptions>(to_value(options[5])).value(), options[5]);
  for (const char* bad : {"1:2", "2:0", "0.5", "a:b", "100:1"}) {
    EXPECT_FALSE(from_value<FabricChoices>(Value::map({{"oversubscription", bad}}))) << bad;
  }
  EXPECT_FALSE(from_value<FabricChoices>(Value::map({{"kind", "efa"}})));
}

}  // namespace
}  // namespace railyard
