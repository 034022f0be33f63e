#include "cluster/cost/rent_or_own.h"

#include <algorithm>
#include <cmath>

#include "base/document/fields.h"
#include "base/invariant.h"

namespace railyard {
namespace {

// `paid_by` gives the sum from the start until a time after it.
template <typename PaidBy>
YearlyCost year_by_year(std::string name, Grade grade, Seconds life, const PaidBy& paid_by) {
  YearlyCost item{std::move(name), grade};
  const int years = static_cast<int>(std::ceil(life / kYear - 1e-9));
  Usd before;
  for (int year = 1; year <= years; ++year) {
    const Usd paid = paid_by(year == years ? life : year * kYear);
    item.by_year.push_back(paid - before);
    before = paid;
  }
  return item;
}

std::vector<YearlyCost> yearly_costs(const Cost& cost) {
  const Ownership& terms = *cost.ownership;
  const Capital& capital = cost.outlay.capital;
  std::vector<YearlyCost> items;
  const auto add = [&](const std::string& name, Grade grade, const auto& paid_by) {
    if (paid_by(capital.life) == Usd{}) return;
    items.push_back(year_by_year(name, grade, capital.life, paid_by));
  };
  add("purchase", cost.grade, [&](Seconds) { return capital.purchase; });
  for (const RunningCost& each : cost.outlay.running) {
    add(each.name, each.grade, [&](Seconds time) { return each.amount(time, terms.utilisation); });
  }
  add("financing", terms.interest_grade, [&](Seconds time) { return capital.interest_by(time); });
  add("resale", terms.resale_grade, [&](Seconds time) { return Usd{} - capital.resale_by(time); });
  return items;
}

std::vector<Usd> curve_of(const Outlay& outlay, Seconds life, double utilisation) {
  std::vector<Usd> curve;
  for (const Seconds end : month_ends(life)) curve.push_back(outlay.paid_by(end, utilisation));
  return curve;
}

void describe_amounts(Fields& f, std::string_view key, std::vector<Usd>& amounts) {
  std::vector<double> dollars;
  dollars.reserve(amounts.size());
  for (const Usd amount : amounts) dollars.push_back(amount / kUsd);
  f.field(key, dollars, kRequired);
  if (!f.reading()) return;
  amounts.clear();
  for (const double number : dollars) amounts.push_back(number * kUsd);
}

// What owning and renting both have.
template <typename Case>
void describe_sums(Fields& f, Case& each) {
  f.derived("total_usd", each.cumulative.empty() ? 0 : each.cumulative.back() / kUsd);
  f.quantity_as("usd_per_gpu_hour", each.per_gpu, kUsd / kHour);
  f.field("grade", each.grade);
  f.field("unpriced", each.unpriced);
  f.field("outlay", each.outlay, kRequired);
  describe_amounts(f, "cumulative_usd", each.cumulative);
}

// Whoever draws a saved design indexes these by month and by year.
bool spans_the_life(const RentOrOwn& comparison) {
  const size_t points = month_ends(comparison.life()).size();
  const size_t years = (points + 10) / 12;
  return comparison.own.cumulative.size() == points &&
         std::ranges::all_of(comparison.rents,
                             [&](auto& rent) { return rent.cumulative.size() == points; }) &&
         std::ranges::all_of(comparison.own.items,
                             [&](auto& item) { return item.by_year.size() == years; });
}

}  // namespace

Usd YearlyCost::total() const {
  Usd sum;
  for (const Usd amount : by_year) sum += amount;
  return sum;
}

const RentedCase* RentOrOwn::cheaper_rent() const {
  const bool cheaper = !rents.empty() && rents.front().cumulative.back() < own.cumulative.back();
  return cheaper ? &rents.front() : nullptr;
}

RentOrOwn total_cost_of_owning(const Cluster& cluster, const Cost& cost) {
  invariant(cluster.owned() && cost.ownership, "only an owned cluster has a cost of ownership");
  const double utilisation = cost.ownership->utilisation;
  const Seconds life = cost.outlay.capital.life;
  std::vector<Usd> cumulative = curve_of(cost.outlay, life, utilisation);
  const UsdPerSecond per_gpu = cumulative.back() / (cluster.gpus() * utilisation * life);
  return {.utilisation = utilisation,
          .own = {.node = cluster.equipment.node->id,
                  .nodes = cluster.all_nodes(),
                  .gpus = cluster.all_nodes() * cluster.shape().gpus,
                  .grade = cost.grade,
                  .outlay = cost.outlay,
                  .items = yearly_costs(cost),
                  .cumulative = std::move(cumulative),
                  .per_gpu = per_gpu,
                  .unpriced = cost.unpriced}};
}

RentedCase rent_against(const RentOrOwn& owning, const Cluster& cluster,
                        const std::string& rate_name, const Cost& cost) {
  invariant(!cluster.owned(), "a rented cluster has an offer");
  const Offer& offer = *cluster.equipment.offer;
  const Rate& rate = offer.rates.at(rate_name);
  const double utilisation = owning.utilisation;
  std::vector<Usd> cumulative = curve_of(cost.outlay, owning.life(), utilisation);
  const UsdPerSecond per_gpu = cumulative.back() / (cluster.gpus() * utilisation * owning.life());
  return {.hosting = offer.provider,
          .offer = offer.id,
          .pricing = rate_name,
          .term = rate.pricing == Pricing::kReserved ? rate.term : Seconds{},
          .grade = cost.grade,
          .outlay = cost.outlay,
          .cumulative = std::move(cumulative),
          .per_gpu = per_gpu,
          .break_even_month = break_even_month(owning.own.outlay, cost.outlay, utilisation),
          .break_even_utilisation = break_even_utilisation(owning.own.outlay, cost.outlay),
          .unpriced = cost.unpriced};
}

void describe(Fields& f, YearlyCost& item) {
  f.field("name", item.name, kRequired);
  f.field("grade", item.grade);
  f.derived("usd", item.total() / kUsd);
  describe_amounts(f, "by_year_usd", item.by_year);
}

void describe(Fields& f, OwnedCase& own) {
  f.field("node", own.node, kRequired);
  f.field("nodes", own.nodes, kRequiredPositive);
  f.field("gpus", own.gpus, kRequiredPositive);
  f.field("items", own.items);
  describe_sums(f, own);
}

void describe(Fields& f, RentedCase& rent) {
  f.field("hosting", rent.hosting, kRequired);
  f.field("offer", rent.offer, kRequired);
  f.field("pricing", rent.pricing, kRequired);
  f.quantity("term", rent.term, kInDays, kNotNegative);
  f.field("chosen", rent.chosen);
  f.field("break_even_month", rent.break_even_month, kPositive);
  f.field("break_even_utilisation", rent.break_even_utilisation, kFraction);
  describe_sums(f, rent);
}

void describe(Fields& f, RentOrOwn& comparison) {
  f.field("utilisation", comparison.utilisation, kFraction);
  f.field("own", comparison.own, kRequired);
  f.field("rents", comparison.rents);
  if (f.reading() && !spans_the_life(comparison)) {
    f.reject("own", "design-inconsistent", "the months and years do not span the life",
             "plan the design again");
  }
}

}  // namespace railyard
