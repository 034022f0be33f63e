#include "cluster/facility/rack_plan.h"

#include <algorithm>
#include <cmath>
#include <span>

#include <fmt/format.h>

#include "base/arithmetic.h"
#include "base/format.h"
#include "cluster/facility/cooling.h"

namespace railyard {
namespace {

constexpr Watts kUsualRackPower = 45 * kKilowatt;  // holds four DGX H100
// These are assumed.
constexpr double kUsualRackWeightKg = 1360;
constexpr RackLoad kEmptyRack{.weight_kg = 180};  // with its PDUs and cables
constexpr RackLoad kManagementServer{1, 0.8 * kKilowatt, 20};
constexpr double kStorageKgPerUnit = 20;
constexpr double kRounding = 1 + 1e-9;
// Of one tier, each of which is given a place: tens of exabytes.
constexpr int kMostStorageUnits = 100'000;

// The maker's maximum, or else the hungriest module that fits in every cage.
Watts peak_power(const Switch& device, const std::vector<Optic>& optics) {
  if (device.max_power) return *device.max_power;
  const int cages = device.cages;
  Watts module;
  for (const Optic& optic : optics) {
    if (cages * optic.ports.total() <= kRounding * device.ports.total()) {
      module = std::max(module, optic.power);
    }
  }
  return device.power + cages * module;
}

// Until the groups are formed, a batch's `group` is the role of the racks that suit it.
std::vector<Batch> batches_of(const Cluster& cluster, const Networks& networks,
                              const Storage& storage) {
  const Node& node = *cluster.equipment.node;
  std::vector<Batch> batches;
  batches.reserve(16);
  const auto add = [&](Batch batch, RackRole role) {
    batch.group = static_cast<int>(role);
    if (batch.count > 0) batches.push_back(batch);
  };
  // A rack-scale system weighs the same with a tray or two left out.
  const RackLoad each{std::max(1, node.rack_units), node.shape.power,
                      node.rack ? 0 : node.weight_kg};
  add({BatchKind::kNodes, node.id, 0, 0, cluster.all_nodes(), each}, RackRole::kCompute);
  int network = 0;
  for (const BuiltNetwork& built : with_parts(networks, cluster.equipment)) {
    const int tiers = static_cast<int>(built.network.tiers.size());
    for (int tier = 0; tier < tiers; ++tier) {
      const Switch& device = built.switch_of(built.network.tiers[tier]);
      const RackRole upper = tier + 1 < tiers ? RackRole::kSpine : RackRole::kCentral;
      add({BatchKind::kSwitches,
           device.id,
           network,
           tier,
           built.network.tiers[tier].switches,
           {device.rack_units, peak_power(device, cluster.equipment.optics), device.weight_kg}},
          tier == 0 ? RackRole::kLeaf : upper);
    }
    ++network;
  }
  add({BatchKind::kManagement, "management server", 0, 0, networks.management_servers,
       kManagementServer},
      RackRole::kCentral);
  add({BatchKind::kFabricManagers, "fabric manager", 0, 0, networks.fabric_managers(),
       kManagementServer},
      RackRole::kCentral);
  for (int tier = 0; tier < std::ssize(storage.tiers); ++tier) {
    const StorageProduct* product = product_of(storage.tiers[tier], cluster.equipment);
    if (!product || product->kind == StorageKind::kLocalNvme || !product->provider.empty())
      continue;
    const bool cabled =
        product->kind == StorageKind::kParallelFileSystem && networks.storage_units > 0;
    const int units = std::max(1, product->rack_units);
    add({cabled ? BatchKind::kStorage : BatchKind::kOtherStorage,
         product->id,
         0,
         tier,
         storage.tiers[tier].units,
         {units, product->power, units * kStorageKgPerUnit}},
        RackRole::kCentral);
  }
  return batches;
}

Result<void> check_storage_units(const std::vector<Batch>& batches) {
  for (const Batch& batch : batches) {
    const bool stores = batch.kind == BatchKind::kStorage || batch.kind == BatchKind::kOtherStorage;
    if (!stores || batch.count <= kMostStorageUnits) continue;
    return fail({.code = "storage-too-large",
                 .subject = "data.size",
                 .message = fmt::format("the storage needs {} of `{}`, and a design can have {}",
                                        counted(batch.count, "unit"), batch.model,
                                        format_integer(kMostStorageUnits)),
                 .remedy = "store less, or keep fewer versions and checkpoints"});
  }
  return {};
}

// The site's limits for a rack that must at least hold `least`. Its cooling removes `cooled`.
Result<RackLoad> rack_limit(std::string_view model, const RackLoad& least, Watts cooled,
                            const SiteOptions& site, bool own_rack = false) {
  const bool dense =
      site.cooling == CoolingMethod::kRearDoor || site.cooling == CoolingMethod::kImmersion;
  const RackLoad limit{
      own_rack ? least.units : site.rack_units,
      site.rack_power.value_or(std::max(dense ? cooled : kUsualRackPower, least.power)),
      site.rack_weight_kg.value_or(std::max(kUsualRackWeightKg, least.weight_kg))};
  if (least.within(limit) && least.power <= cooled) {
    return RackLoad{limit.units, std::min(limit.power, cooled), limit.weight_kg};
  }
  const std::string what = fmt::format("a rack with `{}`", model);
  if (least.power > limit.power) {
    return fail(
        over_limit("rack_power", what, whole_kilowatts(least.power), format_power(limit.power)));
  }
  if (least.units > limit.units) {
    return fail(over_limit("rack_units", what, std::to_string(least.units),
                           std::to_string(limit.units), "U"));
  }
  if (least.weight_kg > limit.weight_kg) {
    return fail(over_limit("rack_weight_kg", what,
                           fmt::format("{:.0f}", std::ceil(least.weight_kg)),
                           fmt::format("{:g}", limit.weight_kg), " kg"));
  }
  return fail(Finding{.code = "site-limit",
                      .subject = "site.cooling",
                      .message = fmt::format("{} gives off {}, and its cooling removes {}", what,
                                             format_power(least.power), format_power(cooled)),
                      .remedy = "choose a denser `site.cooling`, or other hardware"});
}

RackLoad plus(RackLoad load, const RackLoad& each, int count = 1) {
  load.add(each, count);
  return load;
}

int feeds_for(Watts peak, const SiteOptions& site) {
  const int needed = static_cast<int>(std::ceil(peak / site.feed_power / kRounding));
  return with_redundancy(std::max(1, needed), site.redundancy);
}

Result<RackGroup> compute_racks(RackPlan& plan, const Node& node, const SiteOptions& site) {
  const Batch& nodes = plan.batches.front();
  RackGroup group{.empty = kEmptyRack};
  RackLoad least = plus(kEmptyRack, nodes.each);
  if (node.rack) {
    group.empty = {.units = node.rack->switch_trays, .weight_kg = node.rack->weight_kg};
    least = plus(group.empty, nodes.each, node.rack->nodes);
    least.units = std::max(least.units, node.rack->rack_units);
    least.power = std::max(least.power, node.rack->power);
  }
  const Result<RackLoad> limit = rack_limit(
      node.id, least, most_cooled(plan.cooling, node.liquid_share), site, node.rack.has_value());
  if (!limit) return fail(limit.error());
  group.limit = *limit;

  int& fit = plan.nodes_per_rack = node.rack ? node.rack->nodes : 1;
  while (!node.rack && fit != node.max_per_rack &&
         plus(group.empty, nodes.each, fit + 1).within(*limit)) {
    ++fit;
  }
  group.racks = ceil_div(nodes.count, fit);
  group.fullest = plus(group.empty, nodes.each, std::min(fit, nodes.count));
  return group;
}

// The leaves of a top-of-rack fabric go above their nodes, if there is room.
void lift_leaves(RackPlan& plan, const Network& compute, const Node& node) {
  if (compute.tiers.size() < 2 || compute.rails > 1 || node.rack ||
      plan.cooling == CoolingMethod::kImmersion) {
    return;
  }
  RackGroup& group = plan.groups.front();
  Batch& leaves = plan.batches[1];
  const RackLoad load = plus(group.fullest, leaves.each, ceil_div(leaves.count, group.racks));
  if (!load.within(group.limit)) return;
  group.fullest = load;
  leaves.group = static_cast<int>(RackRole::kCompute);
}

RackLoad fullest_of(std::span<const Batch> batches, int racks) {
  RackLoad load = kEmptyRack;
  for (const Batch& batch : batches) load.add(batch.each, ceil_div(batch.count, racks));
  return load;
}

// One of each batch fits a rack, so as many racks as the largest batch are enough.
int fewest_racks(std::span<const Batch> batches, const RackLoad& limit) {
  int too_few = 0;
  int enough = std::ranges::max(batches, {}, &Batch::count).count;
  while (enough - too_few > 1) {
    const int racks = too_few + (enough - too_few) / 2;
    (fullest_of(batches, racks).within(limit) ? enough : too_few) = racks;
  }
  return enough;
}

// Groups the first of `rest` with the batches after it that have its role, for as long as a
// rack can take one of each, and drops them from `rest`.
Result<RackGroup> support_racks(std::span<Batch>& rest, int index, const SiteOptions& site) {
  const Batch& first = rest.front();
  RackLoad one_of_each = plus(kEmptyRack, first.each);
  const Result<RackLoad> limit =
      rack_limit(first.model, one_of_each, most_cooled(support_cooling(site)), site);
  if (!limit) return fail(limit.error());
  size_t taken = 1;
  for (; taken < rest.size() && rest[taken].group == first.group; ++taken) {
    one_of_each.add(rest[taken].each);
    if (!one_of_each.within(*limit)) break;
  }
  const std::span<Batch> batches = rest.first(taken);
  rest = rest.subspan(taken);
  const int racks = fewest_racks(batches, *limit);
  const RackGroup group{static_cast<RackRole>(first.group), racks, *limit, kEmptyRack,
                        fullest_of(batches, racks)};
  for (Batch& batch : batches) batch.group = index;
  return group;
}

// Storage comes last, so that a cluster never needs more racks without it.
void sort_by_role(std::vector<Batch>& batches) {
  std::ranges::sort(batches, {}, [](const Batch& batch) {
    return std::tuple(batch.group, batch.kind, batch.network, batch.tier);
  });
}

}  // namespace

void RackLoad::add(const RackLoad& each, int count) {
  units += count * each.units;
  power += count * each.power;
  weight_kg += count * each.weight_kg;
}

bool RackLoad::within(const RackLoad& limit) const {
  return units <= limit.units && power <= kRounding * limit.power &&
         weight_kg <= kRounding * limit.weight_kg;
}

Result<RackPlan> plan_racks(const Cluster& cluster, const Networks& networks,
                            const Storage& storage, const SiteOptions& site) {
  const Node& node = *cluster.equipment.node;
  const Result<CoolingMethod> method = cooling_method(node, site);
  if (!method) return fail(method.error());
  RackPlan plan{.cooling = *method, .batches = batches_of(cluster, networks, storage)};
  if (const Result<void> few = check_storage_units(plan.batches); !few) return fail(few.error());
  const Result<RackGroup> compute = compute_racks(plan, node, site);
  if (!compute) return fail(compute.error());
  plan.groups.reserve(4);
  plan.groups.push_back(*compute);
  lift_leaves(plan, networks.compute, node);

  // In one row everything is near everything else, and sharing racks saves some.
  const bool one_row = compute->racks <= site.racks_per_row;
  for (Batch& batch : plan.batches) {
    if (one_row && batch.group != 0) batch.group = static_cast<int>(RackRole::kCentral);
  }
  sort_by_role(plan.batches);
  std::span<Batch> rest(std::ranges::find_if(plan.batches, &Batch::group), plan.batches.end());
  while (!rest.empty()) {
    const Result<RackGroup> group = support_racks(rest, static_cast<int>(plan.groups.size()), site);
    if (!group) return fail(group.error());
    plan.groups.push_back(*group);
  }

  for (RackGroup& group : plan.groups) {
    const bool shelves = node.rack && group.role == RackRole::kCompute;
    group.feeds_per_rack = feeds_for(
        shelves ? node.rack->peak_power.value_or(node.rack->power) : group.fullest.power, site);
    group.pdus_per_rack = shelves ? 0 : group.feeds_per_rack;
  }
  return plan;
}

ItPower it_power(const RackPlan& plan) {
  const auto power_of = [&](BatchKind kind) {
    Watts power;
    for (const Batch& batch : plan.batches) {
      if (batch.kind == kind) power += batch.count * batch.each.power;
    }
    return power;
  };
  return {.nodes = power_of(BatchKind::kNodes),
          .networks = power_of(BatchKind::kSwitches),
          .storage = power_of(BatchKind::kStorage) + power_of(BatchKind::kOtherStorage),
          .management = power_of(BatchKind::kManagement) + power_of(BatchKind::kFabricManagers)};
}

std::string whole_kilowatts(Watts power) {
  return fmt::format("{:.0f} kW", std::ceil(power / kKilowatt));
}

Finding over_limit(std::string_view key, const std::string& what, const std::string& needed,
                   const std::string& allowed, std::string_view unit) {
  return {
      .code = "site-limit",
      .subject = fmt::format("site.{}", key),
      .message = fmt::format("{} needs {}{}, and the site allows {}", what, needed, unit, allowed),
      .remedy = fmt::format("raise `site.{}` to {}", key, needed)};
}

}  // namespace railyard
