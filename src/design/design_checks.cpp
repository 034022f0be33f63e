#include "design/design_checks.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "workload/degree_rules.h"
#include "workload/platform.h"

namespace railyard {
namespace {

// Far above the bytes of the largest dataset that a spec can ask for.
constexpr double kLargestFigure = 1e27;

constexpr std::string_view kPlanAgain =
    "change the spec and plan again: the figures of a design depend on each other";

// The path of the first number that is too large, or is no number.
std::optional<std::string> absurd_within(const Value& value) {
  const double size = std::abs(value.number());
  if (std::isnan(size) || size > kLargestFigure) return "";
  for (size_t i = 0; i < value.items().size(); ++i) {
    if (const auto rest = absurd_within(value.items()[i])) return fmt::format(".{}{}", i, *rest);
  }
  for (const Value::Entry& entry : value.entries()) {
    if (const auto rest = absurd_within(entry.value)) return '.' + abbreviate(entry.key) + *rest;
  }
  return std::nullopt;
}

// Keeps the first failure, since later checks may rest on earlier ones.
class Checks {
 public:
  bool require(bool holds, std::string_view key, std::string_view message) {
    if (!holds && !first_) {
      first_ = {.code = "design-inconsistent",
                .subject = std::string(key),
                .message = std::string(message),
                .remedy = std::string(kPlanAgain)};
    }
    return !first_;
  }

  bool same(std::string_view key, const Value& value, std::string_view other, const Value& wanted) {
    return require(
        value.text() == wanted.text(), key,
        fmt::format("`{}` is {}, but {} is {}", key, in_words(value), other, in_words(wanted)));
  }

  const std::optional<Finding>& first() const { return first_; }

 private:
  std::optional<Finding> first_;
};

void check_cluster(const Design& design, Checks& checks) {
  const ChosenCluster& cluster = design.cluster;
  const NodeShape& shape = design.resolved.equipment.shape();
  const int64_t in_nodes = int64_t{cluster.nodes} * shape.gpus;
  checks.require(in_nodes == cluster.gpus, "cluster.nodes",
                 fmt::format("the nodes hold {}, but `cluster.gpus` is {}",
                             counted(in_nodes, "GPU"), format_integer(cluster.gpus)));
  checks.same("cluster.gpu", cluster.gpu, "the nodes' GPU", shape.gpu);
  checks.same("cluster.gpu", cluster.gpu, "`resolved.gpu.id`", design.resolved.gpu.id);
  const int nodes = design.as_cluster().all_nodes();
  checks.require(
      nodes == design.networks.compute.nodes, "cluster.spare_nodes",
      fmt::format("with its spares the cluster has {}, but its networks join {}",
                  counted(nodes, "node"), format_integer(design.networks.compute.nodes)));
}

void check_networks(const Design& design, Checks& checks) {
  const Equipment& equipment = design.resolved.equipment;
  for (const BuiltNetwork& built : with_parts(design.networks, equipment)) {
    const NetworkParts& parts = built.parts;
    for (const NetworkTier& tier : built.network.tiers) {
      const bool known = std::ranges::count(parts.switches, tier.switch_id, &Switch::id) > 0 ||
                         (parts.spine && parts.spine->id == tier.switch_id);
      checks.require(known, "resolved.equipment",
                     fmt::format("the networks have the switch `{}`, and the equipment lacks it",
                                 abbreviate(tier.switch_id)));
    }
  }
  if (checks.first()) return;
  const NetworkProfile network = network_profile(equipment, design.networks);
  checks.require(network.kind != NetworkKind::kNone || design.cluster.gpus <= island_of(network),
                 "networks.compute", "the job spans several nodes, and no network joins them");
}

void check_rented(const Design& design, const Offer& offer, Checks& checks) {
  const ChosenCluster& cluster = design.cluster;
  checks.same("cluster.hosting", cluster.hosting, "the offer's provider", offer.provider);
  checks.same("cluster.offer", cluster.offer, "the equipment's offer", offer.id);
  checks.require(offer.rates.contains(cluster.pricing), "cluster.pricing",
                 fmt::format("the offer has no rate `{}`", abbreviate(cluster.pricing)));
}

void check_owned(const Design& design, const Node& node, Checks& checks) {
  const ChosenCluster& cluster = design.cluster;
  checks.same("cluster.hosting", cluster.hosting, "the equipment", kOwned);
  checks.same("cluster.node", cluster.node, "the equipment's node", node.id);
  const Facility& facility = design.facility;
  for (const auto& [key, present] : {std::pair("cluster.fabric", cluster.fabric.has_value()),
                                     {"facility.rack_plan", facility.racks.has_value()},
                                     {"facility.cooling", facility.cooling.has_value()},
                                     {"facility.cabling", facility.cabling.has_value()},
                                     {"cost.ownership", design.cost.ownership.has_value()}}) {
    checks.require(present, key, fmt::format("an owned cluster needs `{}`", key));
  }
  const StorageTier* files = design.storage.tier(StorageKind::kParallelFileSystem);
  const bool has_units =
      files != nullptr && product_of(*files, design.resolved.equipment) != nullptr;
  checks.same("hosts.storage_units", design.networks.storage_units,
              "the count of a known file system's units", has_units ? files->units : 0);
}

void check_work(const Design& design, const PlannedWork& work, Checks& checks) {
  const Layout& layout = work.layout;
  const Job& job = work.job;
  const double gpus = 1.0 * layout.tp * layout.pp * layout.cp * layout.dp;
  if (!checks.require(design.mix ? gpus <= design.cluster.gpus : gpus == design.cluster.gpus,
                      "layout",
                      fmt::format("the layout uses {} GPUs, but `cluster.gpus` is {}",
                                  format_number(gpus), format_integer(design.cluster.gpus)))) {
    return;
  }
  checks.require(job.global_batch_seqs % (int64_t{layout.dp} * layout.micro_batch) == 0,
                 "training.global_batch_seqs", "the batch is no multiple of dp × micro_batch");
  checks.require(layout.replicas() % layout.shard_degree == 0, "layout.shard_degree",
                 "`shard_degree` does not divide dp × cp");
  const int layers = job.measured ? 1 : job.model.layers;
  checks.require(layout.pp <= layers, "layout.pp", "there are more stages than layers");
  // The embedding and the output head may each fill a chunk of their own.
  checks.require(layout.vp == 1 || (layout.pp > 1 && int64_t{layout.pp} * layout.vp <= layers + 2 &&
                                    fills_interleaving(layout, micro_batches_of(job, layout))),
                 "layout.vp", "the layers and micro-batches do not fill so many chunks");
  checks.require(layout.ep == 1 || (layout.ep <= job.model.experts && layout.ep <= gpus &&
                                    places_experts(layout)),
                 "layout.ep", "the experts cannot be spread over so many GPUs");
}

}  // namespace

std::optional<Finding> absurd_figure(const Value& document) {
  const std::optional<std::string> path = absurd_within(document);
  if (!path) return std::nullopt;
  return Finding{
      .code = "out-of-range",
      .subject = path->substr(1),
      .message = fmt::format("`{}` must be a number below {:g}", path->substr(1), kLargestFigure),
      .remedy = std::string(kPlanAgain)};
}

std::optional<Finding> contradiction_in(const Design& design) {
  Checks checks;
  check_cluster(design, checks);
  check_networks(design, checks);
  const Equipment& equipment = design.resolved.equipment;
  if (equipment.offer) check_rented(design, *equipment.offer, checks);
  if (equipment.node) check_owned(design, *equipment.node, checks);
  if (design.work) check_work(design, *design.work, checks);
  return checks.first();
}

}  // namespace railyard
