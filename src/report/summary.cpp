#include "report/summary.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "report/design_phrases.h"

namespace railyard {
namespace {

std::string timing(const Design& design) {
  if (design.mix) {
    const QueueSummary& queue = design.mix->queue;
    return fmt::format(
        "This cluster carries {} over {}, and is busy {} of the time. Every job kept to its "
        "deadline and its longest wait in {} of {} simulations.",
        counted(queue.runs, "run"), format_duration(queue.period),
        format_percent(queue.utilisation), std::lround(queue.probability * queue.replays),
        queue.replays);
  }
  if (!design.work) return "";
  const RunEstimate& run = design.work->run;
  const Seconds start = design.cluster.start_delay;
  std::string words = fmt::format(
      "Training should take {}, and nine times in ten no more than {}{}.", format_duration(run.p50),
      format_duration(run.p90),
      start > Seconds() ? ", after a wait of " + format_duration(start) + " for the nodes" : "");
  if (const std::optional<Seconds>& deadline = design.spec.goal.deadline) {
    words += fmt::format(
        " Allowing for hardware failures and for the error of this estimate, it is {} likely to "
        "meet the deadline of {}.",
        chance_in_words(run.deadline_probability), format_duration(*deadline));
  }
  return words;
}

std::string what_it_costs(const Design& design) {
  const Cost& cost = design.cost;
  const std::string total = format_usd(cost.total);
  if (design.spec.options.prices.sunk) {
    return fmt::format("The hardware is paid for, and running it costs {} {}.", total,
                       period_in_words(design));
  }
  if (cost.ownership) {
    return fmt::format(
        "The purchase is {}, at {}. Spread over {} at {} use, with power, space and staff, that "
        "comes to {} {}.",
        purchase_in_words(design), price_basis(cost), format_duration(cost.outlay.capital.life),
        format_percent(cost.ownership->utilisation), total, period_in_words(design));
  }
  const std::string price =
      fmt::format("It costs {} {}, at {}", total, period_in_words(design), price_basis(cost));
  if (cost.term > Seconds()) {
    return fmt::format("{}. The contract is {} for {}, used or not.", price,
                       format_usd(cost.commitment), format_duration(cost.term));
  }
  if (format_usd(cost.total_at_confidence) == total) return price + ", with no commitment.";
  return fmt::format("{}, with no commitment. Set aside {} to be {} sure of covering it.", price,
                     format_usd(cost.total_at_confidence),
                     format_percent(design.spec.goal.confidence));
}

std::string the_other_way(const Design& design) {
  if (!design.rent_or_own || design.rent_or_own->rents.empty()) return "";
  const RentOrOwn& comparison = *design.rent_or_own;
  const auto chosen = std::ranges::find_if(comparison.rents, &RentedCase::chosen);
  const bool rented = chosen != comparison.rents.end();
  const std::optional<int> month = (rented ? *chosen : comparison.rents.front()).break_even_month;
  const std::string subject = rented
                                  ? fmt::format("Buying the same GPUs would take {}, and",
                                                format_usd(comparison.own.outlay.capital.purchase))
                                  : "Against the cheapest rental, the purchase";
  if (!month) {
    return fmt::format("{} would not pay back within {}.", subject,
                       format_duration(comparison.life()));
  }
  return fmt::format("{} would pay back in month {} if there is work for the GPUs {} of the time.",
                     subject, *month, format_percent(comparison.utilisation));
}

std::string left_out(const Cost& cost) {
  if (cost.unpriced.empty()) return "";
  return fmt::format("The figures leave out {}.", list_in_words(cost.unpriced, "and"));
}

}  // namespace

std::string headline_of(const Design& design) {
  const ChosenCluster& cluster = design.cluster;
  const std::string gpus =
      fmt::format("{} × {}", format_integer(cluster.gpus), design.resolved.gpu.name);
  if (design.spec.options.prices.sunk) return fmt::format("Use {} that you have", gpus);
  if (design.cost.ownership) return "Buy " + gpus;
  return fmt::format("Rent {} from {}", gpus,
                     cluster.provider.empty() ? cluster.hosting : cluster.provider);
}

std::string summary_of(const Design& design) {
  std::vector<std::string> sentences{timing(design), what_it_costs(design), the_other_way(design),
                                     left_out(design.cost)};
  std::erase(sentences, "");
  return join(sentences, " ");
}

}  // namespace railyard
