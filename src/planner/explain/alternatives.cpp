#include "planner/explain/alternatives.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "planner/explain/pins.h"

namespace railyard {
namespace {

constexpr size_t kMostRunnersUp = 4;
// Even where two share one prediction, their storage and spares rest on assumed figures.
constexpr double kLeastError = 0.01;
constexpr double kLittleMore = 1.05;
// Of the winner's time. Twice the GPUs never quite halve it, so none of these is a power of two.
constexpr double kMuchSooner = 0.6;
constexpr std::array kTradeDeadlines{4.4, 2.2, kMuchSooner, 0.35};

std::string variant_of(const Priced& priced, const Spec& spec) {
  std::vector<std::string> parts;
  if (const Job* job = priced.candidate.job) {
    const TrainingChoices& listed = spec.training;
    if (listed.precision.size() > 1) parts.emplace_back(name_of(job->precision));
    if (listed.software.size() > 1) parts.push_back(job->software.release());
    if (listed.sequence_length.size() > 1) {
      parts.push_back("sequence " + format_integer(job->sequence_length));
    }
    if (listed.global_batch_seqs.size() > 1 || listed.global_batch_tokens.size() > 1) {
      parts.push_back("batch " + format_integer(job->global_batch_seqs));
    }
  }
  if (!priced.supply().variant.empty()) parts.push_back(priced.supply().variant);
  return join(parts, ", ");
}

Alternative in_brief(const Priced& priced, const Spec& spec, std::string why_lost) {
  const Supply& supply = priced.supply();
  Alternative brief{.gpu = supply.gpu.id,
                    .hosting = supply.hosting,
                    .offer = supply.owned() ? "" : supply.id(),
                    .pricing = supply.pricing,
                    .gpus = priced.candidate.gpus(),
                    .nodes = priced.candidate.nodes,
                    .variant = variant_of(priced, spec),
                    .total = priced.cost.total,
                    .commitment = priced.cost.commitment,
                    .price_grade = priced.cost.grade,
                    .why_lost = std::move(why_lost),
                    .pins = pins_of(priced.candidate, spec)};
  if (!priced.candidate.job) return brief;
  brief.layout = priced.candidate.layout;
  brief.finish_p50 = supply.start_delay + priced.run.p50;
  brief.finish_p90 = supply.start_delay + priced.run.p90;
  if (spec.goal.deadline) brief.deadline_probability = priced.run.deadline_probability;
  return brief;
}

// "12% more", "2.1 times as much"
std::string excess(double ratio, std::string_view more, std::string_view as_much) {
  return ratio < 1.995
             ? fmt::format("{} {}", format_percent(ratio - 1), more)
             : fmt::format("{} times {}", format_number(std::round(10 * ratio) / 10), as_much);
}

std::string costs_more(double ratio) {
  return ratio < 1.0005 ? "costs the same" : "costs " + excess(ratio, "more", "as much");
}

std::string takes_longer(double ratio) {
  return ratio < 1.0005 ? "takes as long" : "takes " + excess(ratio, "longer", "as long");
}

std::string why_lost(const Priced& winner, const Priced& other, const Query& query) {
  const double ratio = query.score(other) / query.score(winner);
  const double cost_ratio = other.cost.total / winner.cost.total;
  switch (query.measure) {
    case Measure::kTime:
      return ratio > 1 ? takes_longer(ratio) : costs_more(cost_ratio);
    case Measure::kEnergy:
      return "uses " + excess(ratio, "more energy", "the energy");
    case Measure::kGpus:
      return ratio > 1 ? "needs " + excess(ratio, "more GPUs", "the GPUs") : costs_more(cost_ratio);
    case Measure::kKnee:
      if (cost_ratio > 1) return costs_more(cost_ratio);
      return fmt::format("saves {}, {}", format_percent(1 - cost_ratio),
                         takes_longer(other.run.p50 / winner.run.p50));
    default:
      break;
  }
  const bool long_contract = other.supply().charges_whole_term && other.cost.term > kMonth &&
                             other.cost.term > 1.5 * other.usage.median;
  return long_contract ? "is let for " + format_duration(other.cost.term) : costs_more(ratio);
}

// Each brings a GPU or a variant that is not yet shown, but for one that brings only a provider.
// If there are too few of those, as when the spec pins the GPU, the next best fill the list.
std::vector<const Priced*> distinct_runners_up(const Standings& standings, const Spec& spec) {
  const auto kind_of = [&](const Priced& priced) {
    return std::pair(priced.supply().gpu.id, variant_of(priced, spec));
  };
  const Priced& winner = *standings.winner();
  std::set gpus{winner.supply().gpu.id};
  std::set variants{variant_of(winner, spec)};
  std::set hostings{winner.supply().hosting};
  bool has_other_provider = false;

  std::vector<const Priced*> others = standings.runners_up();
  const auto surer = std::ranges::find(others, surer_choice(standings));
  if (surer != others.end()) std::rotate(others.begin(), surer, surer + 1);

  std::vector<const Priced*> chosen;
  std::vector<const Priced*> similar;
  for (const Priced* other : others) {
    const auto [gpu, variant] = kind_of(*other);
    const bool new_kind = !gpus.contains(gpu) || !variants.contains(variant);
    const bool new_provider = !hostings.contains(other->supply().hosting) && !has_other_provider;
    if (!new_kind && !new_provider) {
      similar.push_back(other);
      continue;
    }
    has_other_provider = has_other_provider || !new_kind;
    gpus.insert(gpu);
    variants.insert(variant);
    hostings.insert(other->supply().hosting);
    chosen.push_back(other);
  }
  chosen.insert(chosen.end(), similar.begin(), similar.end());
  chosen.resize(std::min(chosen.size(), kMostRunnersUp));
  std::ranges::sort(chosen, [&](auto* a, auto* b) { return standings.query().prefers(*a, *b); });
  return chosen;
}

// The cheapest that finishes within `share` of the winner's time, and within the other limits.
Query cheapest_within(double share, const Standings& standings) {
  Query query = standings.query();
  query.measure = Measure::kCost;
  query.runners_up = false;
  query.limits.deadline = share * standings.winner()->latest_finish();
  return query;
}

// A run's share of a purchase hardly changes with its size, and the cheque does. This finds the
// smallest cheque on the same hardware that costs the run little more.
Standings least_capital_like(const Priced& purchase, const Query& goal, Search& search) {
  Query query = goal;
  query.measure = Measure::kCapital;
  query.only = &purchase.supply();
  const Usd little_more = kLittleMore * purchase.cost.total_at_confidence;
  query.limits.budget = std::min(little_more, goal.limits.budget.value_or(little_more));
  return search.run(query);
}

// The same supply at another size: for a buyer a smaller one, and for a renter a faster one.
Standings other_size(const Standings& standings, Search& search) {
  const Priced& winner = *standings.winner();
  if (winner.supply().owned()) return least_capital_like(winner, standings.query(), search);
  Query sooner = cheapest_within(kMuchSooner, standings);
  sooner.only = &winner.supply();
  return search.run(sooner);
}

bool is_cheapest_by_a_deadline(const Query& query) {
  return query.measure == Measure::kCost && query.limits.deadline;
}

// Whether the step model's error could swap the two.
bool is_tie_on(const Query& query, const Priced& winner, const Priced& other) {
  // On one GPU and one kind of network the model errs alike for both, and prices decide.
  const bool errs_alike = other.candidate.job == winner.candidate.job &&
                          other.supply().gpu.id == winner.supply().gpu.id &&
                          other.networks.compute.kind == winner.networks.compute.kind;
  const double error = errs_alike ? 0 : std::max(winner.step.sigma, other.step.sigma);
  return std::log(query.score(other) / query.score(winner)) < std::max(error, kLeastError);
}

bool is_tie(const Priced& winner, const Priced& other, const Query& query) {
  if (query.measure == Measure::kGpus) {
    return other.candidate.gpus() == winner.candidate.gpus() && is_tie_on(Query(), winner, other);
  }
  return is_tie_on(query, winner, other);
}

}  // namespace

const Priced* surer_choice(const Standings& standings) {
  const Query& query = standings.query();
  if (query.measure != Measure::kCost && query.measure != Measure::kKnee) return nullptr;
  const Priced& winner = *standings.winner();
  const Priced* surest = nullptr;
  Usd least = (1 - kLeastError) * winner.cost.total_at_confidence;
  for (const Priced* other : standings.runners_up()) {
    if (other->supply().gpu.id != winner.supply().gpu.id && other->step.sigma < winner.step.sigma &&
        other->cost.total > winner.cost.total && other->cost.total_at_confidence < least) {
      surest = other;
      least = other->cost.total_at_confidence;
    }
  }
  return surest;
}

std::string why_barred(Standing standing) {
  if (standing == Standing::kUnmeasuredGpu) return "no measured run on this GPU";
  return standing == Standing::kInterruptible ? "spot can be taken back" : "price is unsourced";
}

std::vector<Alternative> alternatives_in(const Standings& standings, Search& search) {
  const Spec& spec = search.spec().spec;
  const Query& query = standings.query();
  const Priced& winner = *standings.winner();
  std::vector<Alternative> alternatives;
  const auto add = [&](const Priced& other) {
    alternatives.push_back(in_brief(other, spec, why_lost(winner, other, query)));
    alternatives.back().tie = is_tie(winner, other, query);
    if (&other == surer_choice(standings)) alternatives.back().why_lost += ", but is surer";
  };
  for (const Priced* other : distinct_runners_up(standings, spec)) add(*other);

  const bool has_room = alternatives.size() < kMostRunnersUp || winner.supply().owned();
  if (has_room && is_cheapest_by_a_deadline(query)) {
    const Standings found = other_size(standings, search);
    if (found.winner() && found.winner()->candidate.nodes != winner.candidate.nodes) {
      add(*found.winner());
    }
    std::ranges::sort(alternatives, {}, &Alternative::total);
  }
  for (const Standing bar :
       {Standing::kUnmeasuredGpu, Standing::kUnsourcedPrice, Standing::kInterruptible}) {
    if (const Priced* barred = standings.barred(bar)) {
      alternatives.push_back(in_brief(*barred, spec, why_barred(bar)));
    }
  }
  return alternatives;
}

std::vector<Alternative> trade_around(const Standings& standings, Search& search) {
  const Spec& spec = search.spec().spec;
  const Priced& knee = *standings.winner();
  std::vector<Alternative> trade{in_brief(knee, spec, "")};
  const auto add_winner_of = [&](const Query& query) {
    const Standings found = search.run(query);
    const Priced* point = found.winner();
    // A point belongs on the curve if no other is about as fast and as cheap.
    const auto matches_or_beats = [&](const Alternative& shown) {
      return *shown.finish_p50 <= kLittleMore * point->run.p50 && shown.total <= point->cost.total;
    };
    if (point && std::ranges::none_of(trade, matches_or_beats)) {
      trade.push_back(in_brief(*point, spec, why_lost(knee, *point, standings.query())));
    }
  };
  for (const double share : kTradeDeadlines) add_winner_of(cheapest_within(share, standings));
  Query fastest = cheapest_within(1, standings);
  fastest.measure = Measure::kTime;
  add_winner_of(fastest);
  std::ranges::sort(trade, std::greater(), &Alternative::finish_p50);
  return trade;
}

}  // namespace railyard
