#include <span>

#include <fmt/core.h>

#include "base/format.h"
#include "design/design_file.h"
#include "planner/assemble.h"
#include "planner/candidates/sizes.h"
#include "planner/explain/limits.h"
#include "planner/own_wiring.h"
#include "planner/plan.h"
#include "workload/layout_rules.h"

namespace railyard {
namespace {

Findings unpinned(const ResolvedSpec& spec) {
  const ClusterChoices& cluster = spec.spec.cluster;
  Findings errors;
  const auto need = [&](bool pinned, const char* key, const char* what) {
    if (pinned) return;
    errors.push_back({Severity::kError, "not-pinned", key, fmt::format("`estimate` needs {}", what),
                      "pin it in the spec, or let `railyard plan` choose"});
  };
  need(!spec.jobs.empty(), "model", spec.streams.empty() ? "a `model`" : "one `model`, not `jobs`");
  need(spec.jobs.empty() || spec.spec.training.tokens > 0, "training.tokens", "`training.tokens`");
  need(spec.jobs.size() <= 1, "training", "one value for each key of `training`");
  need(cluster.gpu.size() == 1 || cluster.offer.size() + cluster.node.size() == 1, "cluster.gpu",
       "one `cluster.gpu` or `cluster.offer`");
  need(cluster.nodes.size() == 1 || cluster.gpus.size() == 1, "cluster.nodes",
       "one size, as `cluster.nodes` or `cluster.gpus`");
  return errors;
}

// Only an owner chooses a fabric, so a spec that describes one and names no provider means that.
ResolvedSpec with_hosting_implied(ResolvedSpec spec) {
  ClusterChoices& cluster = spec.spec.cluster;
  if (spec.has("cluster.fabric") && cluster.hosting.empty() && cluster.offer.empty() &&
      cluster.pricing.empty()) {
    cluster.hosting = {std::string(kOwned)};
  }
  return spec;
}

Finding not_offered(const Supply& supply, const ClusterChoices& choices) {
  return {.code = "no-such-cluster",
          .subject = choices.nodes.empty() ? "cluster.gpus" : "cluster.nodes",
          .message = why_not_offered(supply, choices),
          .remedy = "choose another size or another offer"};
}

Result<Priced> price_pinned(const Supply& supply, const ResolvedSpec& spec, const Terms& terms) {
  const ClusterChoices& choices = spec.spec.cluster;
  const std::vector<int> sizes = pinned_nodes(supply, choices);
  if (sizes.empty() || !allows_size(supply, sizes.front(), choices)) {
    return fail(not_offered(supply, choices));
  }
  const std::vector<int> spares = usual_spares(supply, sizes.front(), spec.spec);
  if (spares.empty()) return fail(not_offered(supply, choices));

  const Job& job = spec.jobs.front();
  Candidate candidate{&supply, sizes.front(), spares.front(), &job};
  const Platform platform{supply.gpu, supply.best_network};
  if (Findings errors = check_job(job, platform); has_errors(errors)) return fail(errors);
  candidate.layout = pinned_layout(job, spec.spec.layout, candidate.gpus());
  Findings errors = check_layout(job, platform, candidate.layout);
  if (errors.empty() && candidate.layout.gpus() != candidate.gpus()) {
    errors.push_back({Severity::kError, "layout-gpus", "layout",
                      fmt::format("tp × pp × cp × dp is {}, and the cluster has {}",
                                  candidate.layout.gpus(), counted(candidate.gpus(), "GPU")),
                      "make tp × pp × cp divide the GPUs, and leave `dp` out"});
  }
  if (has_errors(errors)) return fail(errors);
  return price_as_built(candidate, terms);
}

// The cheapest of those that `plan` would be likeliest to recommend.
Result<Priced> cheapest_of(const std::vector<Supply>& supplies, const ResolvedSpec& spec) {
  const Terms terms(spec);
  const Query cheapest;
  const auto is_better = [&](const Priced& a, const Priced& b) {
    if (a.supply().standing != b.supply().standing)
      return a.supply().standing < b.supply().standing;
    return cheapest.admits(a) == cheapest.admits(b) ? cheapest.prefers(a, b) : cheapest.admits(a);
  };
  Result<Priced> best = price_pinned(supplies.front(), spec, terms);
  for (const Supply& supply : std::span(supplies).subspan(1)) {
    Result<Priced> priced = price_pinned(supply, spec, terms);
    const bool says_more = !best && best.error().front().code == "no-such-cluster";
    if (says_more || (priced && (!best || is_better(*priced, *best)))) best = std::move(priced);
  }
  return best;
}

Findings shortfalls_of(const Priced& priced, const Spec& spec) {
  Findings shortfalls;
  const MemoryUse& memory = priced.step.memory;
  if (!memory.fits(spec.layout.memory_headroom)) {
    shortfalls.push_back({Severity::kWarning, memory.fits() ? "tight-memory" : "out-of-memory",
                          "layout",
                          fmt::format("this layout needs {} of a GPU's {}",
                                      format_gib(memory.device), format_gib(memory.capacity)),
                          "recompute or shard more, or let `railyard plan` choose the layout"});
  }
  const Limits limits = query_of(spec).limits;
  for (const LimitKind& limit : kLimitKinds) {
    if (!limit.is_missed(limits, priced)) continue;
    Limits needed;
    shortfalls.push_back({Severity::kWarning, "goal-missed", std::string(limit.key),
                          fmt::format("{} is {}, and this cluster needs {}", limit.noun,
                                      limit.spell(limits), limit.stretch_to(needed, priced)),
                          "let `railyard plan` choose the cluster"});
  }
  return shortfalls;
}

}  // namespace

Result<Design> estimate(const ResolvedSpec& spec, Findings& warnings) {
  if (Findings errors = unpinned(spec); !errors.empty()) return fail(spec.located(errors));
  const auto supplies = list_supplies(with_hosting_implied(spec));
  if (!supplies) return fail(spec.located(supplies.error()));
  const Result<Priced> priced = cheapest_of(*supplies, spec);
  if (!priced) return fail(spec.located(priced.error()));
  append(warnings, spec.located(shortfalls_of(*priced, spec.spec)));
  const Result<Priced> wired = with_own_wiring(*priced, spec, warnings);
  if (!wired) return fail(wired.error());
  Design design = assemble_design(*wired, spec, warnings);
  design.search = {.layouts_evaluated = 1, .clusters_evaluated = 1};
  return as_saved(design);
}

}  // namespace railyard
