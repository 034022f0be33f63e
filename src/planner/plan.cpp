#include "planner/plan.h"

#include <algorithm>

#include <fmt/core.h>
#include <tbb/global_control.h>
#include <tbb/task_arena.h>

#include "base/format.h"
#include "base/invariant.h"
#include "cluster/fabric/fabric_parts.h"
#include "design/design_file.h"
#include "planner/assemble.h"
#include "planner/explain/alternatives.h"
#include "planner/explain/confirmation.h"
#include "planner/explain/fabric_trials.h"
#include "planner/explain/limits.h"
#include "planner/explain/relax.h"
#include "planner/mix/plan_mix.h"
#include "planner/own_wiring.h"
#include "planner/quotes/ranking.h"
#include "planner/search/most_tokens.h"
#include "planner/search/search.h"
#include "planner/sunk/headroom.h"

namespace railyard {
namespace {

Standings best_for_goal(Search& search) {
  Query query = query_of(search.spec().spec);
  Standings standings = search.run(query);
  if (standings.winner() || query.long_contracts) return standings;
  query.long_contracts = true;
  return search.run(query);
}

Finding surer_warning(const Priced& winner, const Priced& surer, double confidence) {
  return {Severity::kWarning, "surer-choice", "cluster.gpu",
          fmt::format("{} are a surer prediction: with {} confidence they cost at most {}, "
                      "and the recommendation {}",
                      in_words(surer), format_percent(confidence),
                      format_usd(surer.cost.total_at_confidence),
                      format_usd(winner.cost.total_at_confidence)),
          fmt::format("time a short run on {} and give it to `railyard calibrate`, or set "
                      "`cluster.gpu` to {}",
                      winner.supply().gpu.id, surer.supply().gpu.id)};
}

// Hardware that cannot be had makes a goal infeasible; any other error is in the spec.
Result<PlanResult> refusal(Findings errors) {
  if (!std::ranges::all_of(errors, is_impossible_fabric)) return fail(std::move(errors));
  Infeasible infeasible;
  for (const Finding& error : errors) {
    infeasible.reasons.push_back({error.subject, error.message, "", error.remedy});
  }
  return infeasible;
}

Result<PlanResult> design_of(const Standings& standings, Search& search, Findings& warnings) {
  // The search knew only the step's time; this gives its parts too.
  const Result<Priced> winner = price_as_built(standings.winner()->candidate, search.terms());
  invariant(winner && winner->cost.total == standings.winner()->cost.total,
            "the search prices a candidate as `estimate` does");
  const Result<Priced> wired = with_own_wiring(*winner, search.spec(), warnings);
  if (!wired) return refusal(wired.error());
  Design design = assemble_design(*wired, search.spec(), warnings);
  if (const Priced* surer = surer_choice(standings)) {
    warnings.push_back(surer_warning(*winner, *surer, search.terms().confidence));
  }
  design.alternatives = alternatives_in(standings, search);
  if (standings.query().measure == Measure::kKnee) design.trade = trade_around(standings, search);
  if (!design.spec.options.prices.sunk) design.other_fabrics = fabric_trials(*winner, search);
  design.search = search.summary();
  design.quotes = rank_quotes(standings, search);
  return design;
}

Result<PlanResult> plan_by_search(const ResolvedSpec& spec, Monitor& monitor, Findings& warnings) {
  const auto search = Search::over(spec, monitor);
  if (!search) return refusal(spec.located(search.error()));
  const Standings standings = best_for_goal(**search);
  if (!standings.winner()) return explain_infeasible(standings, **search);
  if (monitor.options().confirm) append(warnings, confirm_finalists(standings, (*search)->terms()));
  return design_of(standings, **search, warnings);
}

Result<PlanResult> plan_paid_for(const ResolvedSpec& spec, Monitor& monitor, Findings& warnings) {
  const std::optional<ResolvedSpec> owned = with_one_server(spec);
  const std::optional<Trial> run = owned ? fastest_run(*owned, monitor) : std::nullopt;
  if (!run) return plan_by_search(spec, monitor, warnings);  // which says why not
  Result<PlanResult> result =
      plan_by_search(with_working_nodes(*owned, run->working_nodes), monitor, warnings);
  if (Design* design = result ? std::get_if<Design>(&*result) : nullptr) {
    design->spec = spec.spec;
    design->headroom = headroom_of(*owned, *run, monitor);
  }
  return result;
}

// Where the budget buys none, the search for one step says why not.
Result<PlanResult> plan_for_budget(const ResolvedSpec& spec, Monitor& monitor, Findings& warnings) {
  std::optional<ResolvedSpec> bought = with_most_tokens(spec, monitor);
  if (!bought) {
    bought = spec;
    bought->spec.training.tokens = spec.jobs.front().tokens_per_step();
  }
  return plan_by_search(*bought, monitor, warnings);
}

Result<PlanResult> plan_here(const ResolvedSpec& spec, Monitor& monitor, Findings& warnings) {
  if (!spec.streams.empty()) {
    if (monitor.options().confirm) {
      warnings.push_back({Severity::kInfo, "not-replayed", "--confirm",
                          "a mix is sized by replaying its queue, and `--confirm` adds nothing",
                          "`railyard simulate step` replays the step of its largest job"});
    }
    return plan_mix(spec, monitor, warnings);
  }
  if (spec.spec.options.prices.sunk && spec.spec.model) {
    return plan_paid_for(spec, monitor, warnings);
  }
  if (spec.spec.model && spec.spec.training.tokens == 0) {
    return plan_for_budget(spec, monitor, warnings);
  }
  return plan_by_search(spec, monitor, warnings);
}

}  // namespace

Result<PlanResult> plan(const ResolvedSpec& spec, const PlanOptions& options, Findings& warnings) {
  Monitor monitor(options);
  // Asked for more threads than it has, oneTBB prints a warning.
  const int most_threads = static_cast<int>(
      tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism));
  tbb::task_arena arena(options.threads > 0 ? std::min(options.threads, most_threads)
                                            : most_threads);
  try {
    Result<PlanResult> result = arena.execute([&] { return plan_here(spec, monitor, warnings); });
    if (options.progress) options.progress(1);
    const Design* design = result ? std::get_if<Design>(&*result) : nullptr;
    if (!design) return result;
    return as_saved(*design).map([](Design saved) { return PlanResult(std::move(saved)); });
  } catch (const Cancelled&) {
    return fail(Finding{.code = "cancelled", .message = "the search was cancelled"});
  }
}

}  // namespace railyard
