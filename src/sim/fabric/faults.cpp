#include "sim/fabric/faults.h"

#include <algorithm>
#include <optional>
#include <unordered_map>
#include <unordered_set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "sim/random.h"

namespace railyard {
namespace {

// Across two tiers at 400 Gb/s, with RoCE's largest packets.
constexpr Seconds kRoundTrip = 8 * kMicrosecond;
constexpr Bytes kPacket = 4096 * kByte;

Finding fault_error(const FabricFault& fault, std::string message, std::string remedy) {
  return {.code = "unknown-part",
          .subject = fault.what,
          .message = std::move(message),
          .remedy = std::move(remedy),
          .location = fault.location};
}

using VertexByName = std::unordered_map<std::string, int>;

// One name, or the two ends of a cable.
std::pair<std::string, std::optional<std::string>> names_in(std::string_view what) {
  const size_t comma = what.find(',');
  std::string one(trim(what.substr(0, comma)));
  if (comma == std::string_view::npos) return {std::move(one), std::nullopt};
  return {std::move(one), std::string(trim(what.substr(comma + 1)))};
}

// Ports' names are made when asked for, so all faults share one pass over them.
VertexByName find_vertices(const SwitchGraph& graph, const std::vector<FabricFault>& faults) {
  std::unordered_set<std::string> wanted;
  for (const FabricFault& fault : faults) {
    const auto [one, other] = names_in(fault.what);
    wanted.insert({one, other.value_or(one)});
  }
  VertexByName found;
  int vertex = graph.ports() + static_cast<int>(graph.switches.size());
  while (found.size() < wanted.size() && vertex > 0) {
    std::string name = graph.name(--vertex);
    if (wanted.contains(name)) found.try_emplace(std::move(name), vertex);
  }
  return found;
}

Result<int> find_vertex(const SwitchGraph& graph, const VertexByName& known,
                        const FabricFault& fault, const std::string& name) {
  if (const auto found = known.find(name); found != known.end()) return found->second;
  const int vertices = graph.ports() + static_cast<int>(graph.switches.size());
  if (graph.switches.empty())
    return fail(fault_error(fault, "this cluster has no fabric", "leave it out"));
  return fail(fault_error(fault,
                          fmt::format("the fabric has no switch or port `{}`", abbreviate(name)),
                          fmt::format("switches run from `{}` to `{}`, and ports from `{}` to `{}`",
                                      graph.name(graph.ports()), graph.name(vertices - 1),
                                      graph.name(0), graph.name(graph.ports() - 1))));
}

Result<void> apply(SwitchGraph& graph, const VertexByName& known, const FabricFault& fault) {
  const auto [name, other_name] = names_in(fault.what);
  const Result<int> one = find_vertex(graph, known, fault, name);
  if (!one) return fail(one.error());
  const auto touches = [](const SimWire& wire, int vertex) {
    return wire.lower == vertex || wire.upper == vertex;
  };
  if (!other_name) {
    for (SimWire& wire : graph.wires) {
      if (touches(wire, *one)) wire.rate *= fault.speed;
    }
    return {};
  }
  const Result<int> other = find_vertex(graph, known, fault, *other_name);
  if (!other) return fail(other.error());
  const auto wire = std::ranges::find_if(graph.wires, [&](const SimWire& candidate) {
    return *one != *other && touches(candidate, *one) && touches(candidate, *other) &&
           candidate.rate > BytesPerSecond();
  });
  if (wire == graph.wires.end()) {
    return fail(fault_error(
        fault,
        fmt::format("no working cable joins `{}` and `{}`", graph.name(*one), graph.name(*other)),
        "name a leaf and one of its spines, or a spine and one of its cores"));
  }
  wire->rate *= fault.speed;
  return {};
}

Result<void> fail_at_random(SwitchGraph& graph, int count, uint64_t seed) {
  std::vector<SimWire*> working;
  for (SimWire& wire : graph.wires) {
    if (wire.lower >= graph.ports() && wire.rate > BytesPerSecond()) working.push_back(&wire);
  }
  if (count > std::ssize(working)) {
    return fail({.code = "out-of-range",
                 .subject = "--fail-links",
                 .message = fmt::format("the fabric has only {} between switches",
                                        counted(std::ssize(working), "link")),
                 .remedy = "fail fewer"});
  }
  Random random(seed, 0);
  random.shuffle(working);
  for (int i = 0; i < count; ++i) working[i]->rate = {};
  return {};
}

}  // namespace

double go_back_n_efficiency(double loss, BytesPerSecond rate) {
  const double window = std::max(rate * kRoundTrip / kPacket, 1.0);
  return (1 - loss) / (1 + (window - 1) * loss);
}

Result<SwitchGraph> with_faults(SwitchGraph graph, const FabricFaults& faults, uint64_t seed) {
  Findings errors;
  const VertexByName known = find_vertices(graph, faults.named);
  for (const FabricFault& fault : faults.named) {
    if (const Result<void> applied = apply(graph, known, fault); !applied)
      append(errors, applied.error());
  }
  if (faults.random_links > 0) {
    const Result<void> failed = fail_at_random(graph, faults.random_links, seed);
    if (!failed) append(errors, failed.error());
  }
  if (!errors.empty()) return fail(std::move(errors));
  if (faults.packet_loss == 0 || graph.wires.empty()) return graph;
  // What is sent again crosses the whole path again, and the sender's rate sets the window.
  const double efficiency = go_back_n_efficiency(faults.packet_loss, graph.wires.front().rate);
  for (SimWire& wire : graph.wires) wire.rate *= efficiency;
  return graph;
}

}  // namespace railyard
