#include "cli/views/plan_view.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/spec_input.h"
#include "cli/views/blend_view.h"
#include "cli/views/headroom_view.h"
#include "cli/views/mix_view.h"
#include "cli/views/money_view.h"
#include "cli/views/page.h"
#include "cli/views/quotes_view.h"
#include "emit/shell.h"
#include "report/design_phrases.h"
#include "report/summary.h"

namespace railyard {
namespace {

// The saved design has them all.
constexpr size_t kMostAlternatives = 6;
constexpr size_t kMostJobs = 12;
constexpr size_t kMostAssumptions = 3;

template <typename T>
std::span<const T> first(const std::vector<T>& items, size_t most) {
  return {items.data(), std::min(items.size(), most)};
}

// The run's cost must not stand alone where a far larger sum has to be signed for.
std::string action(const Design& design) {
  const Cost& cost = design.cost;
  const std::string headline = headline_of(design);
  const std::string cheque = format_usd(cost.commitment);
  if (cost.term > Seconds{})
    return fmt::format("{} for {}, at {}", headline, format_duration(cost.term), cheque);
  return cost.ownership && !design.spec.options.prices.sunk ? headline + " for " + cheque
                                                            : headline;
}

std::string consequence(const Design& design) {
  if (design.mix) return mix_outcome_in_words(design);
  const std::string cost = format_usd(design.cost.total);
  if (!design.work) return fmt::format("It costs {} {}.", cost, period_in_words(design));
  if (design.spec.options.prices.sunk) {
    const bool late = design.headroom && design.headroom->meets_deadline == false;
    return fmt::format("The run takes {} and costs {} to run{}.",
                       format_duration(design.work->run.p50), cost,
                       late ? "; that does not meet the deadline" : "");
  }
  const bool shares = design.cost.ownership ||
                      (design.cost.term > Seconds{} && cost != format_usd(design.cost.commitment));
  return fmt::format("The run takes {} and {} {}.", format_duration(design.work->run.p50),
                     shares ? "its share is" : "costs", cost);
}

// Where the spec gave a budget in place of the tokens.
std::string what_the_budget_buys(const Design& design, const Spec& asked) {
  if (!asked.model || asked.training.tokens > 0) return "";
  const std::optional<Seconds>& deadline = asked.goal.deadline;
  std::string pace = asked.goal.minimize ? "" : " at the pace below";
  if (deadline) pace = " within " + format_duration(*deadline);
  return paragraph(fmt::format("{} buys {} {}{}, with {} confidence.",
                               format_usd(*asked.goal.budget), format_count(design.work->tokens),
                               design.work->job.measured ? "samples" : "tokens", pace,
                               format_percent(asked.goal.confidence)));
}

std::string work_lines(const Design& design) {
  if (design.mix) return queue_lines(design);
  if (!design.work) return "";
  const PlannedWork& work = *design.work;
  const MemoryUse& memory = work.step.memory;
  std::string step = step_in_words(work.step);
  if (memory.device > Bytes{}) {  // measured work may leave it unsaid
    step +=
        fmt::format("; {} of {} on a GPU", format_gib(memory.device), format_gib(memory.capacity));
  }
  return labelled("Layout", summary(work.layout)) + labelled("Step", step) +
         labelled("Finish", finish_in_words(work.run, design.spec.goal)) +
         labelled("Failures", failures_in_words(work.run));
}

// The budget caps this figure, and not the median cost.
std::string budget_in_words(const Design& design) {
  const Goal& goal = design.spec.goal;
  if (!goal.budget || !design.work || design.mix) return "";
  return fmt::format("at most {} of {}, with {} confidence",
                     format_usd(design.cost.total_at_confidence), format_usd(*goal.budget),
                     format_percent(goal.confidence));
}

std::string recommendation(const Design& design) {
  const Seconds delay = design.cluster.start_delay;
  return labelled("Cluster", cluster_in_words(design)) +
         labelled("Start", delay > Seconds{} ? format_duration(delay) + " from day 0" : "") +
         work_lines(design) + labelled("Cost", cost_in_words(design)) +
         labelled("Budget", budget_in_words(design)) + labelled("Cheque", cheque_in_words(design)) +
         labelled(design.cost.ownership ? "Or rent" : "Or own", other_way_in_words(design)) +
         labelled("Blend", blend_in_words(design)) + labelled("Network", network_in_words(design)) +
         labelled("Storage", storage_in_words(design)) + labelled("Power", power_in_words(design));
}

std::string verdict(const Alternative& candidate) {
  if (candidate.why_lost.empty()) return "<- recommended";
  return (candidate.tie ? "a tie: " : "") + candidate.why_lost;
}

// The rate has a column of its own.
std::string variant_in_words(const Alternative& candidate) {
  std::vector<std::string> parts;
  for (const std::string_view part : split(candidate.variant, ',')) parts.emplace_back(trim(part));
  std::erase(parts, candidate.pricing);
  return join(parts, ", ");
}

std::string candidate_rows(std::span<const Alternative> candidates, bool with_variants,
                           bool monthly) {
  const bool runs = candidates.front().finish_p50.has_value();
  // Cheques that equal the costs would only repeat them.
  const bool cheques = std::ranges::any_of(candidates, [](const Alternative& each) {
    return format_usd(each.commitment) != format_usd(each.total);
  });
  TextTable table("rlllrrrl");
  table.add({"GPUs", "GPU", "", "From", runs ? "Finish" : "", monthly ? "A month" : "Cost",
             cheques ? "Cheque" : "", "Why not"});
  for (const Alternative& each : candidates) {
    const bool plain_rate = each.pricing == "on-demand" || each.pricing == each.hosting;
    table.add({format_integer(each.gpus), each.gpu, with_variants ? variant_in_words(each) : "",
               plain_rate ? each.hosting : fmt::format("{} {}", each.hosting, each.pricing),
               each.finish_p50 ? format_duration(*each.finish_p50) : "", format_usd(each.total),
               cheques ? format_usd(each.commitment) : "", verdict(each)});
  }
  return table.render();
}

// Variants that do not fit beside their candidates go under them.
std::string candidates_table(std::span<const Alternative> candidates, const Design& design) {
  if (candidates.empty()) return "";
  const bool monthly = !design.work && !design.mix;
  std::string table = candidate_rows(candidates, true, monthly);
  const auto fits = [](std::string_view row) { return display_width(row) <= kPageWidth; };
  if (std::ranges::all_of(split(table, '\n'), fits)) return table;

  const std::string narrow = candidate_rows(candidates, false, monthly);
  const std::vector<std::string_view> rows = split(narrow, '\n');
  table = fmt::format("{}\n", rows.front());
  for (size_t i = 0; i < candidates.size(); ++i) {
    const std::string variant = variant_in_words(candidates[i]);
    table +=
        fmt::format("{}\n", rows[i + 1]) + labelled("", variant.empty() ? "" : "with " + variant);
  }
  return table;
}

template <typename Q>
std::string change(Q amount, std::string (*format)(Q)) {
  if (amount == Q{}) return "";
  return amount < Q{} ? "-" + format(-amount) : "+" + format(amount);
}

std::string fabrics_table(const Design& design) {
  if (design.other_fabrics.empty()) return "";
  TextTable table("lrrrrl");
  table.add({"Change", "Switches", "Cheque", design.work ? "Finish" : "",
             design.work ? "Cost" : "A month"});
  for (const FabricTrial& trial : design.other_fabrics) {
    std::vector<std::string> notes;
    if (trial.layout && trial.layout != design.work->layout) notes.emplace_back("another layout");
    if (trial.deadline_probability.value_or(1) < design.spec.goal.confidence) {
      notes.push_back(format_percent(*trial.deadline_probability) + " likely in time");
    }
    const bool same_finish = trial.finish_change == Seconds{};
    table.add(
        {trial.change, format_integer(trial.switches), change(trial.commitment_change, format_usd),
         same_finish ? "same" : change(trial.finish_change.value_or(Seconds{}), format_duration),
         change(trial.cost_change, format_usd), join(notes, "; ")});
  }
  return table.render();
}

// Its heading row is the section's title too, which saves a line of the screen.
std::string sensitivities(const Design& design) {
  if (design.assumptions.empty()) return "Assumptions\n";
  const bool timed = design.work && !design.mix;
  TextTable table("lllrr");
  table.add({"Assumptions", "Taken as", "If it were", "Cost", timed ? "Finish" : ""});
  for (const Assumption& each : first(design.assumptions, kMostAssumptions)) {
    table.add({"  " + capitalised(each.figure), each.value, each.other_value,
               change(each.cost_change, format_usd), change(each.finish_change, format_duration)});
  }
  return table.render("");
}

// The user's recipe is theirs, so they must see which parts of it they did not choose.
std::string recipe_line(const Design& design, const ResolvedSpec& asked) {
  if (!design.work || design.mix) return "";
  std::vector<std::string> assumed;
  const bool measured = design.work->job.measured.has_value();
  if (!asked.has("training.global_batch_seqs") && !asked.has("training.global_batch_tokens")) {
    assumed.emplace_back("batch");
  }
  if (!measured && !asked.has("training.sequence_length")) assumed.emplace_back("length");
  if (!measured && !asked.has("training.precision")) assumed.emplace_back("precision");
  if (!measured && !asked.has("training.software")) assumed.emplace_back("software");
  std::string note = fmt::format(" (default {})", list_in_words(assumed, "and"));
  if (assumed.size() == 4) note = " (all by default)";
  return labelled("Recipe", recipe_in_words(*design.work) + (assumed.empty() ? "" : note));
}

std::string assumptions(const Design& design, const ResolvedSpec& asked) {
  return sensitivities(design) + recipe_line(design, asked) +
         labelled("Caveats", design.work ? join(design.work->step.caveats, "; ") : "") +
         labelled("Unpriced", join(design.cost.unpriced, "; "));
}

std::string next_command(const std::optional<std::string>& saved_as) {
  if (!saved_as) {
    return "Next: add `-o design.json` to save this; `railyard show design.json` gives the detail.";
  }
  return fmt::format("Saved. Next: `railyard show {}` gives the detail.", shell_word(*saved_as));
}

}  // namespace

std::string plan_view(const Design& design, const ResolvedSpec& asked,
                      const std::optional<std::string>& saved_as) {
  const std::string trade = design.trade.size() > 1 ? candidates_table(design.trade, design) : "";
  return paragraph(task_in_words(design)) + '\n' + what_the_budget_buys(design, asked.spec) +
         paragraph(action(design) + '.') + paragraph(consequence(design)) + '\n' +
         recommendation(design) + headroom_view(design) + jobs_table(design, kMostJobs) +
         quotes_view(design) +
         section("Time against cost (set --deadline to choose another point)", trade) +
         section("Alternatives",
                 candidates_table(first(design.alternatives, kMostAlternatives), design)) +
         section("Other fabrics for the same nodes", fabrics_table(design)) + '\n' +
         assumptions(design, asked) + '\n' + paragraph(next_command(saved_as));
}

std::string infeasible_view(const Infeasible& infeasible, const Spec& spec) {
  std::string text = paragraph(fmt::format("{}: no design meets this spec.", spec.name));
  for (const InfeasibleReason& reason : infeasible.reasons) {
    const std::string nearest = reason.nearest.empty()
                                    ? ""
                                    : fmt::format("{} works: add {}", reason.nearest,
                                                  flag_for(reason.limit, reason.nearest));
    text += '\n' + labelled("Limit", reason.limit) + labelled("Why", reason.message) +
            labelled("Nearest", nearest) + labelled(nearest.empty() ? "Try" : "Or", reason.remedy);
  }
  return text;
}

}  // namespace railyard
