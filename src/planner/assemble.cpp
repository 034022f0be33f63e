#include "planner/assemble.h"

#include <fmt/core.h>

#include "base/format.h"
#include "cluster/cost/purchase.h"
#include "cluster/storage/storage_review.h"
#include "design/ib_ends.h"
#include "planner/explain/assumptions.h"
#include "planner/explain/like_for_like.h"
#include "planner/quotes/floors.h"
#include "workload/launcher_rules.h"

namespace railyard {
namespace {

// Spares may well take one more group of leaves, and its spines; more than this is worth a warning.
constexpr double kMuchLarger = 1.15;
constexpr int kFewSwitches = 16;

ChosenCluster chosen_cluster(const Candidate& candidate, const ResolvedSpec& spec) {
  const Supply& supply = *candidate.supply;
  ChosenCluster cluster{.gpu = supply.gpu.id,
                        .hosting = supply.hosting,
                        .region = region_of(supply, spec.spec.cluster),
                        .pricing = supply.pricing,
                        .gpus = candidate.gpus(),
                        .nodes = candidate.nodes,
                        .spare_nodes = candidate.spare_nodes,
                        .start_delay = supply.start_delay};
  (supply.owned() ? cluster.node : cluster.offer) = supply.id();
  if (supply.owned()) cluster.fabric = supply.fabric;
  if (!supply.owned()) cluster.provider = spec.catalog.providers.at(supply.hosting).name;
  return cluster;
}

PartsList parts_of(const Priced& priced, const PriceOptions& prices) {
  const Cluster cluster = priced.candidate.cluster();
  if (!cluster.owned()) return rented_parts(cluster, priced.storage, priced.cost);
  return parts_to_buy(cluster, priced.networks, priced.storage, priced.facility, prices);
}

Findings cautions_about(const Priced& priced, const Spec& spec) {
  const Supply& supply = priced.supply();
  Findings cautions;
  if (priced.cost.grade == Grade::kUnsourced && !spec.options.prices.sunk) {
    cautions.push_back({Severity::kWarning, "unsourced-price",
                        supply.owned() ? "cluster.node" : "cluster.offer",
                        fmt::format("the price of `{}` has no source", supply.id()),
                        "get a quote, and give its price under `catalog`"});
  }
  if (!supply.owned() && supply.rate().pricing == Pricing::kSpot) {
    cautions.push_back({Severity::kWarning, "spot-rate", "cluster.pricing",
                        "spot nodes can be taken back at any moment, and the finish date does not "
                        "allow for that",
                        "raise `reliability.failures_per_1000_node_days` to the rate you expect"});
  }
  if (priced.candidate.job && !spec.goal.deadline && priced.run.p50 > kYear) {
    cautions.push_back({Severity::kWarning, "long-run", "goal",
                        fmt::format("this run takes {}", format_duration(priced.run.p50)),
                        "set `goal.deadline`"});
  }
  const Seconds finish = priced.usage.at_confidence;
  const bool reserved = !supply.owned() && supply.rate().pricing == Pricing::kReserved;
  if (priced.candidate.job && reserved && finish > priced.cost.term) {
    cautions.push_back(
        {Severity::kWarning, "term-overrun", "goal.deadline",
         fmt::format("the contract lasts {}, and with {} confidence the run takes up to {} and "
                     "costs up to {}",
                     format_duration(priced.cost.term), format_percent(spec.goal.confidence),
                     format_duration(finish), format_usd(priced.cost.total_at_confidence)),
         "set `goal.deadline` to the contract's end, or agree a price for running over"});
  }
  if (spec.options.prices.sunk && spec.model && finish > spec.goal.deadline.value_or(finish)) {
    cautions.push_back({Severity::kWarning, "goal-missed", "goal.deadline",
                        fmt::format("the deadline is {}, and with {} confidence this run takes {}",
                                    format_duration(*spec.goal.deadline),
                                    format_percent(spec.goal.confidence), format_duration(finish)),
                        "train on fewer tokens, train a smaller model, or add nodes"});
  }
  return cautions;
}

// What a buyer should hear about an owned fabric before ordering it.
Findings cautions_about_fabric(const Priced& priced, const Spec& spec) {
  const Candidate& candidate = priced.candidate;
  const Network& compute = priced.networks.compute;
  Findings cautions;
  if (compute.tiers.empty()) return cautions;
  const Result<Networks> bare =
      design_networks({priced.supply().equipment, candidate.nodes}, priced.supply().fabric);
  if (bare && !spec.options.prices.sunk) {
    const int without = bare->compute.switches();
    const bool adds_tier = bare->compute.tiers.size() < compute.tiers.size();
    const bool adds_many = compute.switches() > kMuchLarger * without + kFewSwitches;
    if (adds_tier || adds_many) {
      cautions.push_back(
          {Severity::kWarning, "spares-enlarge-fabric", "cluster.spare_nodes",
           fmt::format("with its {} the fabric needs {}{} switches in place of {}",
                       counted(candidate.spare_nodes, "spare"), adds_tier ? "another tier: " : "",
                       format_integer(compute.switches()), format_integer(without)),
           "compare it with `cluster.spare_nodes: 0`, with fewer nodes, or with a larger switch"});
    }
  }
  const int addresses = (compute.tiers.front().cables + compute.switches()) / compute.islands();
  if (compute.kind == NetworkKind::kInfiniband && addresses > kMostSubnetLids) {
    cautions.push_back(
        {Severity::kWarning, "subnet-too-large", "cluster.fabric",
         fmt::format("the fabric has {} adapters and switches, and one InfiniBand subnet holds {}",
                     format_integer(addresses), format_integer(kMostSubnetLids)),
         "use `kind: roce`, or plan routers between several subnets with the vendor"});
  }
  const int64_t named = std::ssize(spec.deploy.rdma_devices);
  if (named > 0 && named != compute.node_ports.count) {
    cautions.push_back(
        {Severity::kWarning, "rdma-device-count", "deploy.rdma_devices",
         fmt::format("`deploy.rdma_devices` names {}, and a node has {}", counted(named, "device"),
                     counted(compute.node_ports.count, "compute link")),
         "list one for each link, in the order of the rails"});
  }
  return cautions;
}

}  // namespace

Design assemble_design(const Priced& priced, const ResolvedSpec& spec, Findings& warnings) {
  const Candidate& candidate = priced.candidate;
  Design design{.spec = spec.spec,
                .resolved = {.gpu = priced.supply().gpu,
                             .equipment = priced.supply().equipment,
                             .calibration = spec.calibration},
                .cluster = chosen_cluster(candidate, spec),
                .networks = priced.networks,
                .storage = priced.storage,
                .facility = priced.facility,
                .cost = priced.cost,
                .parts = parts_of(priced, spec.spec.options.prices),
                .rent_or_own = like_for_like(priced, spec),
                .assumptions = assumptions_of(priced, Terms(spec))};
  if (candidate.job) {
    design.work = {*candidate.job, spec.spec.training.tokens, candidate.layout, priced.step,
                   priced.run};
    append(warnings, spec.located(launcher_refusals(*candidate.job, candidate.layout)));
  }
  add_digests(design.networks);
  Findings on_floors;
  design.acceptance = acceptance_of(design, on_floors);
  append(warnings, spec.located(std::move(on_floors)));
  review_storage(design.storage, candidate.cluster(), priced.supply().gpu,
                 candidate.job ? &priced.run : nullptr, spec.spec.options);
  for (const Finding& finding : design.storage.findings) {
    if (finding.severity == Severity::kWarning) append(warnings, spec.located({finding}));
  }
  append(warnings, spec.located(cautions_about(priced, spec.spec)));
  append(warnings, spec.located(cautions_about_fabric(priced, spec.spec)));
  return design;
}

}  // namespace railyard
