#include "report/design_phrases.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "catalog/model/parameters.h"

namespace railyard {
namespace {

std::string parameters_in_words(const ModelShape& model) {
  const std::string total = format_count(total_parameters(model));
  if (model.experts == 0) return total + " parameters";
  return fmt::format("{} parameters ({} active)", total, format_count(active_parameters(model)));
}

std::string objective_in_words(const Design& design) {
  if (!design.spec.goal.minimize) return design.trade.size() > 1 ? "time against cost" : "";
  const Objective objective = *design.spec.goal.minimize;
  return objective == Objective::kGpus ? "fewest GPUs"
                                       : fmt::format("least {}", name_of(objective));
}

std::string mix_in_words(const Design& design) {
  const QueueSummary& queue = design.mix->queue;
  return fmt::format("{}: {} in {} over {}", design.spec.name,
                     counted(std::ssize(design.mix->jobs), "job"), counted(queue.runs, "run"),
                     format_duration(queue.period));
}

std::string switches_in_words(const Network& network) {
  // A model's name follows the last tier that is made of it.
  std::vector<std::string> tiers;
  tiers.reserve(network.tiers.size());
  for (auto tier = network.tiers.begin(); tier != network.tiers.end(); ++tier) {
    const bool last = tier + 1 == network.tiers.end() || (tier + 1)->switch_id != tier->switch_id;
    tiers.push_back(fmt::format("{} {}{}", format_integer(tier->switches), name_of(tier->role),
                                last ? ' ' + tier->switch_id : ""));
  }
  const std::string thinning =
      network.oversubscription > 1
          ? fmt::format(" at {}:1", format_number(network.oversubscription))
          : "";
  return fmt::format("{}{}, {}", join(tiers, " + "), thinning, counted(network.cables(), "cable"));
}

std::string tier_in_words(const StorageTier& tier) {
  const std::string capacity = format_bytes(tier.provided.capacity);
  if (tier.kind == StorageKind::kLocalNvme) return capacity + " local NVMe";
  if (tier.kind == StorageKind::kObjectStore) return capacity + " object store";
  return fmt::format("{} file system at {}", capacity, format_throughput(tier.provided.read));
}

}  // namespace

// Rounding must not promise a deadline, which the model's error never allows.
std::string chance_in_words(double probability) {
  return probability > 0.99 ? "over 99%" : format_percent(probability);
}

std::string price_basis(const Cost& cost) {
  if (cost.grade == Grade::kUser) return "your price";
  if (cost.grade == Grade::kUnsourced) return "an unsourced price";
  const std::string date = cost.price_date.empty() ? "" : " of " + cost.price_date;
  if (cost.ownership) return "reported prices" + date;
  return (cost.list_price ? "the list price" : "your discount on the list price") + date;
}

std::string_view network_name(NetworkKind kind) {
  switch (kind) {
    case NetworkKind::kInfiniband:
      return "InfiniBand";
    case NetworkKind::kRoce:
      return "RoCE";
    case NetworkKind::kEfa:
      return "EFA";
    case NetworkKind::kSlingshot:
      return "Slingshot";
    case NetworkKind::kTcpx:
      return "GPUDirect-TCPX";
    default:
      return "Ethernet";
  }
}

std::string task_in_words(const Design& design) {
  if (design.mix) return mix_in_words(design);
  if (!design.work) return design.spec.name + ": hardware alone, with no model to train";
  const Job& job = design.work->job;
  const Goal& goal = design.spec.goal;
  std::vector<std::string> parts;
  if (!job.measured) parts.push_back(parameters_in_words(job.model));
  parts.push_back(format_count(design.work->tokens) + (job.measured ? " samples" : " tokens"));
  if (goal.deadline) parts.push_back("within " + format_duration(*goal.deadline));
  if (goal.budget) parts.push_back("under " + format_usd(*goal.budget));
  if (std::string aim = objective_in_words(design); !aim.empty()) parts.push_back(std::move(aim));
  return fmt::format("{}: {}", design.spec.name, join(parts, ", "));
}

std::string cluster_in_words(const Design& design) {
  const ChosenCluster& cluster = design.cluster;
  const bool owned = design.resolved.equipment.owned();
  std::string words =
      fmt::format("{} of {}", counted(cluster.nodes, "node"), owned ? cluster.node : cluster.offer);
  if (cluster.spare_nodes > 0) words += " and " + counted(cluster.spare_nodes, "spare");
  if (!cluster.region.empty()) words += " in " + cluster.region;
  return words + (owned ? ", owned" : fmt::format(", at the {} rate", cluster.pricing));
}

std::string recipe_in_words(const PlannedWork& work) {
  const Job& job = work.job;
  if (job.measured) return counted(job.global_batch_seqs, "sample") + " a step, as measured";
  return fmt::format("{} × {} tokens a step, {}{}, {}", format_integer(job.global_batch_seqs),
                     format_integer(job.sequence_length), name_of(job.precision),
                     job.lora_rank > 0 ? fmt::format(", LoRA of rank {}", job.lora_rank) : "",
                     job.software.release());
}

std::string step_in_words(const StepEstimate& step) {
  std::string words = fmt::format(
      "{} s (80% interval {} to {} s)", format_number(step.time / kSecond),
      format_number(step.time_low() / kSecond), format_number(step.time_high() / kSecond));
  if (step.mfu > 0) words += fmt::format(", {} MFU", format_percent(step.mfu));
  return words;
}

std::string finish_in_words(const RunEstimate& run, const Goal& goal) {
  std::string spread = fmt::format("{}, and within {} nine times in ten", format_duration(run.p50),
                                   format_duration(run.p90));
  if (!goal.deadline) return spread;
  return fmt::format("{}; {} likely to meet the deadline", spread,
                     chance_in_words(run.deadline_probability));
}

std::string failures_in_words(const RunEstimate& run) {
  const std::string failures = run.expected_failures < 0.95
                                   ? "less than one"
                                   : format_integer(std::llround(run.expected_failures));
  const std::string saves = run.checkpoint_interval >= run.p50
                                ? "save at the end"
                                : "checkpoint every " + format_duration(run.checkpoint_interval);
  return fmt::format("expect {}; {}; {} goodput", failures, saves, format_percent(run.goodput));
}

std::string period_in_words(const Design& design) {
  if (design.mix) return "for " + format_duration(design.mix->queue.period);
  if (design.work) return "for the run";
  if (design.storage.transfer) return "for a month's work and the dataset's move";
  // A month of work bears its share of the idle months too.
  return design.cost.ownership ? "a month in use" : "a month";
}

std::string cost_in_words(const Design& design) {
  const Cost& cost = design.cost;
  const std::string basis = design.spec.options.prices.sunk ? "in running costs alone"
                                                            : "in all, at " + price_basis(cost);
  return fmt::format("{} {}, or {} a GPU-hour {}", format_usd(cost.total), period_in_words(design),
                     format_usd(cost.per_gpu * kHour), basis);
}

std::string cheque_in_words(const Design& design) {
  const Cost& cost = design.cost;
  if (design.spec.options.prices.sunk) return "none: the hardware is paid for";
  const std::string cheque = format_usd(cost.commitment);
  if (cost.ownership) {
    return fmt::format("{} to buy; the cost above bears {} of it, spread over {} at {} use", cheque,
                       format_percent(cost.ownership->run_share),
                       format_duration(cost.outlay.capital.life),
                       format_percent(cost.ownership->utilisation));
  }
  if (cost.term > Seconds{}) {
    return fmt::format("{} for a term of {}, used or not", cheque, format_duration(cost.term));
  }
  return fmt::format("{}{}, paid by the hour with no term", cheque,
                     design.work || design.mix ? "" : " a month");
}

std::string purchase_in_words(const Design& design) {
  const Usd purchase = design.cost.commitment;
  return fmt::format("{}, or {} a GPU", format_usd(purchase),
                     format_usd(purchase / design.cluster.gpus));
}

std::string network_in_words(const Design& design) {
  const Network& network = design.networks.compute;
  if (network.kind == NetworkKind::kNone || network.nodes == 1) {
    return "none needed: the GPUs' own links carry the job";
  }
  return fmt::format("{}, {} × {} a node; {}", network_name(network.kind), network.node_ports.count,
                     format_link_rate(network.node_ports.rate),
                     network.tiers.empty() ? "the provider runs it" : switches_in_words(network));
}

std::string storage_in_words(const Design& design) {
  std::vector<std::string> tiers;
  tiers.reserve(design.storage.tiers.size());
  for (const StorageTier& tier : design.storage.tiers) tiers.push_back(tier_in_words(tier));
  return join(tiers, ", ");
}

std::string power_in_words(const Design& design) {
  const Facility& facility = design.facility;
  std::string words =
      fmt::format("{} of IT, {} with cooling; {} {}", format_power(facility.it.total()),
                  format_power(facility.total_power()), format_energy(facility.energy),
                  design.work || design.mix ? "in all" : "a month");
  if (!facility.racks) return words;
  const Racks& racks = *facility.racks;
  const int nodes = std::min(racks.nodes_per_rack, design.networks.compute.nodes);
  words += fmt::format("; {} of {} at {}", counted(racks.compute, "rack"), counted(nodes, "node"),
                       format_power(racks.power_per_rack));
  return racks.support == 0 ? words
                            : fmt::format("{}, and {} more", words, format_integer(racks.support));
}

}  // namespace railyard
