#include "planner/sunk/trial.h"

#include "cluster/cost/purchase.h"
#include "planner/candidates/sizes.h"
#include "planner/search/search.h"

namespace railyard {
namespace {

std::optional<Trial> search_once(const ResolvedSpec& spec, Monitor& monitor) {
  const auto search = Search::over(spec, monitor);
  if (!search) return std::nullopt;
  Query query = query_of(spec.spec);
  query.runners_up = false;
  const Standings standings = (*search)->run_closed_forms(query);
  const Priced* best = standings.winner();
  if (!best) return std::nullopt;
  const PartsList parts = parts_to_buy(best->candidate.cluster(), best->networks, best->storage,
                                       best->facility, spec.spec.options.prices);
  return Trial{best->candidate.nodes, best->usage.median, best->usage.at_confidence, parts.total()};
}

}  // namespace

std::optional<ResolvedSpec> with_one_server(const ResolvedSpec& spec) {
  const Result<std::vector<Supply>> supplies = list_supplies(spec);
  if (!supplies) return std::nullopt;
  for (const Supply& supply : *supplies) {
    const std::vector<int> nodes = pinned_nodes(supply, spec.spec.cluster);
    if (!supply.is_contender() || nodes.empty()) continue;
    ResolvedSpec pinned = spec;
    pinned.spec.cluster.node = {supply.id()};
    pinned.spec.cluster.nodes = nodes;
    pinned.spec.cluster.gpus = {};
    return pinned;
  }
  return std::nullopt;
}

ResolvedSpec with_working_nodes(ResolvedSpec spec, int working_nodes) {
  ClusterChoices& cluster = spec.spec.cluster;
  cluster.spare_nodes.front() += cluster.nodes.front() - working_nodes;
  cluster.nodes = {working_nodes};
  return spec;
}

// A batch may not divide among 13 nodes, and then 12 are the fastest.
std::optional<Trial> fastest_run(const ResolvedSpec& spec, Monitor& monitor) {
  const ClusterChoices& owned = spec.spec.cluster;
  const std::optional<Trial> whole = search_once(spec, monitor);
  if (owned.nodes.front() == 1) return whole;

  ResolvedSpec fewer = spec;
  fewer.spec.cluster.nodes = {};
  fewer.spec.cluster.max_gpus =
      (owned.nodes.front() - 1) * spec.catalog.nodes.at(owned.node.front()).shape.gpus;
  std::optional<Trial> part = search_once(fewer, monitor);
  if (part) part = search_once(with_working_nodes(spec, part->working_nodes), monitor);
  return part && (!whole || part->at_confidence < whole->at_confidence) ? part : whole;
}

}  // namespace railyard
