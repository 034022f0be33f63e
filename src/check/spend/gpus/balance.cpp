#include "check/spend/gpus/balance.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/format.h"
#include "design/design.h"

namespace railyard {
namespace {

// sacct's times are local and a bill's are UTC, so the ends of the two need not meet.
constexpr double kMostAllocatedOfPaid = 1.05;

RateCurve paid_by_bills(const Ledger& ledger, GpuBalance& balance) {
  RateCurve paid;
  std::set<std::string> currencies;
  Decimal cost;
  for (const ProviderSpend* provider : ledger.providers()) {
    for (const auto& [family, gpus] : provider->gpus) {
      balance.paid = balance.paid.value_or(0) + gpus.hours;
      paid.add(gpus.in_use);
      currencies.insert(provider->currency);
      // Usage under a commitment is billed as nothing, and some exports leave the effective cost 0.
      cost += gpus.cost.effective.is_zero() ? gpus.cost.billed : gpus.cost.effective;
    }
  }
  if (currencies.size() == 1 && balance.paid > 0 && cost > Decimal())
    balance.price = {*currencies.begin(), cost.approximate() / *balance.paid};
  return paid;
}

RateCurve paid_by_design(const Design& design, DateSpan days, GpuBalance& balance) {
  const int nodes = design.cluster.nodes + design.cluster.spare_nodes;
  balance.paid = nodes * design.resolved.equipment.shape().gpus * (days.length() / kHour);
  balance.paid_by_design = true;
  RateCurve paid;
  paid.add(days, *balance.paid);
  return paid;
}

std::string in_dates(DateSpan days) {
  return fmt::format("{} to {}", format_date(days.from), format_date(days.to - kDay));
}

}  // namespace

GpuBalance balance_of(const Ledger& ledger, const JobUse& use, const Design* design,
                      Findings& warnings) {
  GpuBalance balance;
  RateCurve paid = paid_by_bills(ledger, balance);
  if (use.busy.empty()) return balance;
  const DateSpan worked = rounded_out(use.busy.span(), kDay);
  if (!balance.paid && design &&
      (design->resolved.equipment.owned() || design->cost.term > Seconds{}))
    paid = paid_by_design(*design, worked, balance);
  if (paid.empty()) return balance;

  const DateSpan billed = rounded_out(paid.span(), kDay);
  const DateSpan span{std::max(worked.from, billed.from), std::min(worked.to, billed.to)};
  if (span.length() <= Seconds{}) {
    balance.price.reset();
    warnings.push_back(
        {Severity::kWarning, "different-periods", "gpus",
         fmt::format(
             "the GPUs are billed from {} and the jobs ran from {}, so the two are not compared",
             in_dates(billed), in_dates(worked)),
         "export the same days, with sacct's `--starttime` and `--endtime`"});
    return balance;
  }
  balance.shared = {span, paid.amount_in(span), use.busy.amount_in(span)};
  // An export does not say which days it is of, so a cluster that stands empty looks like its end.
  if (const double outside = paid.amount_in(billed) - balance.shared->paid; outside >= 1) {
    warnings.push_back(
        {Severity::kWarning, "paid-without-jobs", "gpus",
         fmt::format("the jobs ran from {}; {} GPU-hours of other days are paid for, and are in "
                     "neither the idle time nor the blend",
                     in_dates(worked), format_number(outside)),
         "if sacct's export covers those days, they were idle too; if not, export them"});
  }
  if (balance.shared->allocated > kMostAllocatedOfPaid * balance.shared->paid) {
    warnings.push_back(
        {Severity::kWarning, "allocated-over-paid", "gpus",
         fmt::format("from {}, jobs held {} GPU-hours and only {} were paid for", in_dates(span),
                     format_number(balance.shared->allocated), format_number(balance.shared->paid)),
         "check that a bill is not missing, and that the files are of one cluster"});
  }
  return balance;
}

}  // namespace railyard
