#include "check/spend/burn.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/format.h"
#include "base/text.h"
#include "design/design.h"

namespace railyard {
namespace {

using Providers = std::vector<const ProviderSpend*>;

constexpr Seconds kFarAhead = 100 * kYear;

// Some providers' dollars, taken together.
class Dollars {
 public:
  explicit Dollars(Providers providers) : providers_(std::move(providers)) {
    for (const ProviderSpend* each : providers_) running_.add(each->running);
  }

  Usd running_in(DateSpan span) const { return running_.amount_in(span) * kUsd; }
  UsdPerSecond rate_in(DateSpan span) const {
    return std::max(Usd{}, running_in(span)) / span.length();
  }

  DaySpend since(Seconds from) const {
    DaySpend sum;
    for (const ProviderSpend* each : providers_) {
      for (auto day = each->days.lower_bound(from); day != each->days.end(); ++day) {
        sum.all += day->second.all;
        sum.credits += day->second.credits;
      }
    }
    return sum;
  }

 private:
  Providers providers_;
  RateCurve running_;
};

Providers in_dollars(const Ledger& ledger, Findings& warnings) {
  Providers dollars;
  std::vector<std::string> left_out;
  for (const ProviderSpend* each : ledger.providers()) {
    const bool counts = each->currency == "USD";
    if (counts && !each->days.empty()) dollars.push_back(each);
    const Decimal& missed = counts ? each->undated.billed : each->total.billed;
    if (!missed.is_zero())
      left_out.push_back(fmt::format("{} {}{}", missed.in_cents(), each->currency,
                                     counts ? " without a date" : ""));
  }
  if (!left_out.empty()) {
    warnings.push_back(
        {Severity::kWarning, "outside-budget", "budget",
         "the burn and the forecast leave out " + abbreviate(list_in_words(left_out, "and"), 200),
         "a design is in US dollars, and railyard converts no currency"});
  }
  return dollars;
}

// A row for a whole month is written before the month is over, so it sets the end only if no finer
// row does.
DateSpan span_of(const Providers& providers) {
  Seconds first = providers.front()->days.begin()->first;
  Seconds metered;
  Seconds billed;
  Seconds dated;
  for (const ProviderSpend* each : providers) {
    first = std::min(first, each->days.begin()->first);
    metered = std::max(metered, each->metered_until);
    billed = std::max(billed, each->billed_until);
    dated = std::max(dated, each->days.rbegin()->first + kDay);
  }
  if (metered > Seconds{}) return {first, metered};
  return {first, billed > Seconds{} ? billed : dated};
}

// The last week. Usage reaches a bill up to a day late, so the last day is left out if it can be.
DateSpan recent_part(DateSpan span) {
  if (span.length() >= 3 * kDay) span.to -= kDay;
  return {std::max(span.from, span.to - kWeek), span.to};
}

// Without a date for day 0, the first charge marks the arrival of the nodes.
Seconds delay_of(const Design& design) {
  return design.spec.goal.start ? design.cluster.start_delay : Seconds();
}

// Hardware alone is priced, and budgeted, by the month.
DateSpan period_of(const Design& design, Seconds start, Seconds now) {
  if (!design.work && !design.mix) return month_of(now - kSecond);
  return {start, start + delay_of(design) + design.cost.period};
}

std::optional<Seconds> expiry_of(const Quote& quote, const Design& design, Seconds start) {
  if (!quote.credits_expire) return std::nullopt;
  if (quote.credits_expire->is_date) return quote.credits_expire->time;
  return start + delay_of(design) + quote.credits_expire->time;
}

// Credits are good only with the provider that gave them, if the bills can be told apart.
Providers granting(const Design& design, const Providers& providers) {
  Providers own;
  std::ranges::copy_if(providers, std::back_inserter(own), [&](const ProviderSpend* each) {
    return each->catalog_id() == design.cluster.hosting ||
           lower(each->name) == lower(design.cluster.offer);
  });
  return own.empty() ? providers : own;
}

// Returns the credits that can still be used, whenever that is.
Usd apply_credits(const Quote& quote, const Dollars& dollars, Seconds start, Burn& burn) {
  CreditOutlook& credits = *burn.credits;
  const Seconds expiry = credits.expiry.value_or(burn.now + kFarAhead);
  const auto drawn_by = [&](Seconds moment) {
    return std::clamp(dollars.running_in({start, std::min(moment, expiry)}), Usd{}, quote.credits);
  };
  const Decimal shown = -dollars.since(start).credits;
  credits.on_bills = shown > Decimal();
  credits.used =
      credits.on_bills ? std::min(quote.credits, shown.approximate() * kUsd) : drawn_by(burn.now);
  if (!credits.on_bills) burn.spent -= credits.used - drawn_by(burn.period.from);

  const UsdPerSecond rate = dollars.rate_in(burn.rate_span);
  const Usd left = quote.credits - credits.used;
  const auto usable_by = [&](Seconds moment) {
    return std::clamp(rate * (std::min(moment, expiry) - burn.now), Usd{}, left);
  };
  credits.to_use = usable_by(burn.period.to);
  if (left > Usd{} && usable_by(expiry) == left) credits.run_out = burn.now + left / rate;
  return usable_by(expiry);
}

void project(const Dollars& dollars, Usd usable_credits, Burn& burn) {
  // A recurring fee that is billed already covers some of the time to come.
  const DateSpan ahead{burn.now, std::max(burn.now, burn.period.to)};
  const Usd prepaid = dollars.running_in(ahead);
  const Usd to_come =
      burn.rate * ahead.length() - prepaid - (burn.credits ? burn.credits->to_use : Usd{});
  burn.forecast = burn.spent + std::max(Usd{}, to_come);
  if (burn.budget && burn.spent <= *burn.budget) {
    const Usd left = *burn.budget - burn.spent + prepaid + usable_credits;
    if (left < burn.rate * kFarAhead) burn.budget_runs_out = burn.now + left / burn.rate;
  }
}

void judge(const Burn& burn, Findings& warnings) {
  if (burn.budget && std::max(burn.spent, burn.forecast) > *burn.budget) {
    const bool already = burn.spent > *burn.budget;
    warnings.push_back(
        {Severity::kWarning, already ? "over-budget" : "forecast-over-budget", "goal.budget",
         fmt::format(
             "{} {}, and the budget is {}", format_usd(already ? burn.spent : burn.forecast),
             already ? "is spent" : "will be spent by " + format_date(burn.period.to - kSecond),
             format_usd(*burn.budget)),
         "look for idle GPUs and failed jobs, with sacct's output; or plan again"});
  }
  if (!burn.credits || !burn.credits->expiry || burn.credits->run_out) return;
  const CreditOutlook& credits = *burn.credits;
  const Usd unused = credits.granted - credits.used - credits.to_use;
  if (unused < kUsd) return;
  warnings.push_back({Severity::kWarning, "credits-expire", "quotes",
                      fmt::format("{} of the credits go unused, and expire on {}",
                                  format_usd(unused), format_date(*credits.expiry)),
                      "bring work forward, or ask the provider for more time"});
}

}  // namespace

std::optional<Burn> burn_against(const Design& design, const Ledger& ledger, Findings& warnings) {
  const Providers providers = in_dollars(ledger, warnings);
  const DateSpan billed = providers.empty() ? DateSpan{} : span_of(providers);
  const Seconds day_zero = design.spec.goal.start.value_or(billed.from);
  const Seconds start = rounded_out({day_zero, day_zero}, kDay).from;
  if (billed.to <= start) {
    warnings.push_back(
        {Severity::kWarning, "no-forecast", "budget",
         providers.empty()
             ? "there is no forecast, since no dated charge is in US dollars"
             : "there is no forecast, since the bills end before the design starts, on " +
                   format_date(start),
         "give the bills of the design's cluster"});
    return std::nullopt;
  }
  const Dollars dollars(providers);
  Burn burn{.period = period_of(design, start, billed.to),
            .now = billed.to,
            .budget = design.spec.goal.budget};
  burn.billed = dollars.since(burn.period.from).all.billed;
  burn.spent = burn.billed.approximate() * kUsd;
  burn.rate_span = recent_part({std::max(start, billed.from), billed.to});
  burn.rate = dollars.rate_in(burn.rate_span);
  if (!design.resolved.equipment.owned()) burn.planned = design.cost.total;

  Usd usable;
  const auto quote = std::ranges::find(design.spec.quotes, design.cluster.offer, &Quote::name);
  if (quote != design.spec.quotes.end() && quote->credits > Usd{}) {
    burn.credits = {.granted = quote->credits, .expiry = expiry_of(*quote, design, start)};
    usable = apply_credits(*quote, Dollars(granting(design, providers)), start, burn);
  }
  project(dollars, usable, burn);
  if (billed.from > burn.period.from + delay_of(design) + kDay) {
    warnings.push_back({Severity::kWarning, "bills-start-late", "budget",
                        fmt::format("the budget counts from {}, and the bills begin on {}",
                                    format_date(burn.period.from), format_date(billed.from)),
                        "add the earlier bills, if anything was spent then"});
  }
  judge(burn, warnings);
  return burn;
}

}  // namespace railyard
