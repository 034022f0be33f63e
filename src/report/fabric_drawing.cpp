// A few real devices of each tier with the real cables between them, and how many lie in each gap.
// So the drawing is as legible for 16,384 nodes as for two.
#include <algorithm>
#include <map>
#include <set>

#include "cluster/fabric/graph.h"
#include "report/views.h"
#include "sim/design_replay.h"
#include "sim/fabric/design_fabric.h"

namespace railyard {
namespace {

constexpr size_t kMostUnits = 3;
constexpr size_t kMostNodes = 9;
constexpr size_t kMostLeaves = 24;
constexpr size_t kMostUpperSwitches = 12;
constexpr size_t kMostSpinesListed = 64;

// All of them, or the first few and the last.
template <typename T>
std::vector<T> sample(std::vector<T> all, size_t most) {
  if (all.size() > most) all.erase(all.begin() + static_cast<ptrdiff_t>(most) - 1, all.end() - 1);
  return all;
}

class Sampler {
 public:
  explicit Sampler(const Graph& graph) : graph_(graph), adjacency_(graph_, NetworkRole::kCompute) {}

  Value drawing() const {
    Value rows = Value::list();
    Value links = Value::list();
    std::vector<int> row = nodes();
    while (!row.empty()) {
      rows.push(row_of(row));
      const std::vector<int> upper = switches_above(row);
      add_links(row, upper, links);
      row = upper;
    }
    return Value::map({{"rows", rows}, {"links", links}});
  }

 private:
  // A node's unit, or a switch's unit or pod.
  int group_of(int device) const {
    const Device& at = graph_.devices[device];
    return std::max(at.role == DeviceRole::kSpine ? at.pod : at.unit, 0);
  }

  std::vector<int> sample_of_groups(const std::set<int>& devices, size_t most) const {
    std::map<int, std::vector<int>> by_group;
    for (const int device : devices) by_group[group_of(device)].push_back(device);
    std::vector<std::vector<int>> groups;
    groups.reserve(by_group.size());
    for (auto& entry : by_group) groups.push_back(std::move(entry.second));
    groups = sample(std::move(groups), kMostUnits);
    std::vector<int> chosen;
    for (const std::vector<int>& group : groups) {
      std::ranges::copy(sample(group, most / groups.size()), std::back_inserter(chosen));
    }
    std::ranges::sort(chosen);
    return chosen;
  }

  std::vector<int> nodes() const {
    const IndexRange all = graph_.devices_of(DeviceRole::kNode);
    return sample_of_groups({all.begin(), all.end()}, kMostNodes);
  }

  // Planes are alike, so the first stands for all.
  std::vector<int> switches_above(const std::vector<int>& row) const {
    std::set<int> above;
    for (const int device : row) {
      for (const Neighbour& up : adjacency_.above(device)) {
        if (graph_.devices[up.device].plane <= 0) above.insert(up.device);
      }
    }
    const bool leaves = !graph_.devices[row.front()].is_switch();
    return sample_of_groups(above, leaves ? kMostLeaves : kMostUpperSwitches);
  }

  Value row_of(const std::vector<int>& row) const {
    const DeviceRole role = graph_.devices[row.front()].role;
    std::vector<int> peers;
    for (const int device : graph_.devices_of(role)) {
      if (role == DeviceRole::kNode || graph_.devices[device].plane <= 0) peers.push_back(device);
    }
    Value devices = Value::list();
    auto next = peers.begin();
    for (const int device : row) {
      const auto at = std::ranges::lower_bound(peers, device);
      devices.push(Value::map({{"name", graph_.devices[device].name},
                               {"group", group_of(device)},
                               {"rail", graph_.devices[device].rail},
                               {"skipped_before", at - next}}));
      next = at + 1;
    }
    return Value::map({{"role", name_of(role)},
                       {"count", peers.size()},
                       {"devices", devices},
                       {"skipped_after", peers.end() - next}});
  }

  void add_links(const std::vector<int>& lower, const std::vector<int>& upper, Value& links) const {
    for (const int device : lower) {
      std::map<int, int> cables;
      for (const Neighbour& up : adjacency_.above(device)) {
        if (std::ranges::binary_search(upper, up.device)) ++cables[up.device];
      }
      for (const auto& [other, count] : cables) {
        links.push(Value::map({{"lower", graph_.devices[device].name},
                               {"upper", graph_.devices[other].name},
                               {"cables", count}}));
      }
    }
  }

  const Graph& graph_;
  Adjacency adjacency_;
};

// Those that `simulate step --fail` knows; of a provider's fabric, those of its stand-in.
Value spines_of(const Design& design, const Graph& graph) {
  const NetworkProfile profile = platform_of(design).network;
  Value names = Value::list();
  if (!design.work || design.work->layout.gpus() <= profile.scale_up_domain ||
      design.cluster.gpus > kMostSimulatedGpus) {
    return names;
  }
  const auto add = [&](const std::string& name) {
    if (names.items().size() < kMostSpinesListed) names.push(name);
  };
  for (const int spine : graph.devices_of(DeviceRole::kSpine)) add(graph.devices[spine].name);
  if (!design.networks.compute.tiers.empty()) return names;
  const SwitchGraph stand_in = compute_fabric(design.networks, profile);
  for (const SwitchVertex& vertex : stand_in.switches) {
    if (vertex.tier == 1) add(vertex.name);
  }
  return names;
}

}  // namespace

Value fabric_drawing(const Design& design, const Graph& graph) {
  const Network& compute = design.networks.compute;
  if (compute.kind == NetworkKind::kNone || compute.nodes == 1) return {};
  Value drawing = Sampler(graph).drawing();
  drawing.set("spines", spines_of(design, graph));
  return drawing;
}

}  // namespace railyard
