#include "planner/explain/relax.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <span>
#include <utility>

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/text.h"
#include "planner/explain/limits.h"
#include "planner/explain/obstacle.h"
#include "planner/search/most_tokens.h"

namespace railyard {
namespace {

std::string outcome_of(const Priced& priced) {
  if (!priced.candidate.job && capital_of(priced) > Usd{}) {
    return fmt::format("{} cost {} to buy", in_words(priced), format_usd(capital_of(priced)));
  }
  if (!priced.candidate.job) {
    return fmt::format("{} cost {} a month", in_words(priced), format_usd(priced.cost.total));
  }
  return fmt::format("{} take {} and cost {}", in_words(priced), format_duration(priced.run.p50),
                     format_usd(priced.cost.total));
}

// A hall is often sold by its IT power, and `site.power` is not.
std::string power_of(const Priced& priced) {
  const Facility& facility = priced.facility;
  return fmt::format("; they draw {} with cooling, which is {} of IT at a PUE of {}",
                     format_power(facility.total_power()), format_power(facility.it.total()),
                     format_number(facility.pue));
}

struct LayoutPin {
  std::string_view key;
  bool (*lift)(LayoutChoices&);  // false if it was not pinned
  std::string (*value_in)(const Layout&);
};

template <auto Choice, auto Member>
constexpr LayoutPin pin(std::string_view key) {
  return {key, [](LayoutChoices& choices) { return !std::exchange(choices.*Choice, {}).empty(); },
          [](const Layout& layout) {
            if constexpr (NamedEnum<std::decay_t<decltype(layout.*Member)>>) {
              return std::string(name_of(layout.*Member));
            } else {
              return fmt::format("{}", layout.*Member);
            }
          }};
}

constexpr std::array kLayoutPins{
    pin<&LayoutChoices::recompute, &Layout::recompute>("layout.recompute"),
    pin<&LayoutChoices::micro_batch, &Layout::micro_batch>("layout.micro_batch"),
    pin<&LayoutChoices::zero, &Layout::zero>("layout.zero"),
    pin<&LayoutChoices::shard_degree, &Layout::shard_degree>("layout.shard_degree"),
    pin<&LayoutChoices::tp, &Layout::tp>("layout.tp"),
    pin<&LayoutChoices::pp, &Layout::pp>("layout.pp"),
    pin<&LayoutChoices::vp, &Layout::vp>("layout.vp"),
    pin<&LayoutChoices::cp, &Layout::cp>("layout.cp"),
    pin<&LayoutChoices::ep, &Layout::ep>("layout.ep"),
    pin<&LayoutChoices::dp, &Layout::dp>("layout.dp"),
    pin<&LayoutChoices::sequence_parallel, &Layout::sequence_parallel>("layout.sequence_parallel"),
};

class Relaxer {
 public:
  Relaxer(const Standings& standings, Search& search)
      : standings_(standings), search_(search), spec_(search.spec().spec) {
    goal_ = standings.query();
    goal_.runners_up = false;
    goal_.long_contracts = true;
  }

  Infeasible explain() {
    Query any = goal_;
    any.limits = {};
    any.measure = Measure::kGpus;  // the quickest to find
    const bool something_runs = search_.run(any).winner() != nullptr;
    if (something_runs) {
      for (const LimitKind& limit : kLimitKinds) relax_limit(limit);
      if (reasons_.empty()) relax_limits_together();
      relax_tokens();
    } else {
      reasons_.push_back(obstacle_of(search_));
    }
    if (spec_.model) {
      relax_size();
    } else if (something_runs) {
      shrink_hardware();
    }
    relax_layout();
    relax_gpu();
    lift_bars();
    return {reasons_, search_.summary().layouts_evaluated + layouts_elsewhere_};
  }

 private:
  using Use = std::function<void(const Priced&)>;

  std::string missed(const LimitKind& limit) const {
    const bool uncertain = spec_.model && (limit.measure == Measure::kTime ||
                                           limit.measure == Measure::kCostAtConfidence);
    return fmt::format(
        "no design is within {} of {}{}", limit.noun, limit.spell(goal_.limits),
        uncertain ? fmt::format(" with {} confidence", format_percent(spec_.goal.confidence)) : "");
  }

  void relax_limit(const LimitKind& limit) {
    if (!limit.is_set(goal_.limits)) return;
    Query query = goal_;
    query.measure = limit.measure;
    limit.lift(query.limits);
    const Standings found = search_.run(query);
    const Priced* nearest = found.winner();
    if (!nearest) return;
    reasons_.push_back({std::string(limit.key),
                        fmt::format("{}; at the nearest, {}", missed(limit), outcome_of(*nearest)),
                        limit.stretch_to(query.limits, *nearest)});
    if (limit.measure == Measure::kSitePower) reasons_.back().message += power_of(*nearest);
    if (limit.measure == Measure::kTime) {
      advise_on_deadline(*nearest);
    } else {
      advise_on_more_room(limit, *nearest);
    }
  }

  // The nearest design gives up everything for one limit: its spares, or years of time.
  void advise_on_more_room(const LimitKind& limit, const Priced& nearest) {
    constexpr double kMuchSooner = 0.8;
    Query query = query_of(spec_);
    query.runners_up = false;
    limit.lift(query.limits);
    const Standings found = search_.run(query);
    const Priced* usual = found.winner();
    if (!usual || usual->usage.median > kMuchSooner * nearest.usage.median) return;
    reasons_.back().remedy =
        fmt::format("with {}, {}", limit.stretch_to(query.limits, *usual), outcome_of(*usual));
  }

  void advise_on_deadline(const Priced& fastest) {
    const ClusterChoices& cluster = spec_.cluster;
    if (cluster.nodes.empty() && cluster.gpus.empty() && !cluster.max_gpus &&
        !goal_.limits.budget) {
      reasons_.back().remedy =
          "train on fewer tokens, or raise `training.global_batch_seqs` so that more GPUs can "
          "share a step";
    }
    const double odds = std::floor(100 * fastest.run.deadline_probability) / 100;
    if (odds < 0.5) return;
    reasons_.push_back({"goal.confidence",
                        fmt::format("{} meet the deadline with a chance of {}", in_words(fastest),
                                    format_percent(odds)),
                        format_number(odds)});
  }

  // No one limit is to blame, so each in turn comes as near as those before it allow.
  void relax_limits_together() {
    Limits stretched = goal_.limits;
    std::vector<std::string> settings;
    for (size_t i = 0; i < kLimitKinds.size(); ++i) {
      const LimitKind& limit = kLimitKinds[i];
      if (!limit.is_set(stretched)) continue;
      Query query = goal_;
      query.measure = limit.measure;
      query.limits = stretched;
      for (const LimitKind& later : std::span(kLimitKinds).subspan(i)) later.lift(query.limits);
      const Standings found = search_.run(query);
      if (!limit.is_missed(stretched, *found.winner())) continue;
      const std::string needed = limit.stretch_to(stretched, *found.winner());
      settings.push_back(fmt::format("`{}` to {}", limit.key, needed));
      reasons_.push_back(
          {std::string(limit.key),
           fmt::format("{}; at the nearest, {}", missed(limit), outcome_of(*found.winner()))});
      reasons_.front().together.emplace(limit.key, needed);
    }
    reasons_.front().remedy =
        "raising one limit is not enough: set " + list_in_words(settings, "and");
  }

  // Searches a changed copy of the spec, and shows `use` the winner if there is one.
  void search_changed(const ResolvedSpec& changed, const Query& query, const Use& use) {
    const auto search = Search::over(changed, search_.monitor());
    if (!search) return;
    const Standings found = (*search)->run(query);
    layouts_elsewhere_ += (*search)->summary().layouts_evaluated;
    if (found.winner()) use(*found.winner());
  }

  // Where the obstacle has this key, or is one with no key of its own, this completes it.
  void offer(std::string_view key, std::string nearest, const Priced& priced) {
    InfeasibleReason& first = reasons_.front();
    if (first.nearest.empty() &&
        (first.limit == key || first.limit == "memory" || first.limit == "layout")) {
      first.limit = key;
      first.message += "; at the nearest, " + outcome_of(priced);
      first.nearest = std::move(nearest);
      return;
    }
    reasons_.push_back({std::string(key), outcome_of(priced), std::move(nearest)});
  }

  // What the money or the time that there is would buy.
  void relax_tokens() {
    const auto binds = [](const InfeasibleReason& reason) {
      return reason.limit == "goal.budget" || reason.limit == "goal.deadline";
    };
    if (!spec_.model || std::ranges::none_of(reasons_, binds)) return;
    const std::optional<ResolvedSpec> fewer = with_most_tokens(search_.spec(), search_.monitor());
    if (!fewer) return;
    Query query = query_of(fewer->spec);
    query.runners_up = false;
    search_changed(*fewer, query, [&](const Priced& priced) {
      reasons_.push_back({spec_.model->measured ? "training.samples" : "training.tokens",
                          "on as many as the goal allows, " + outcome_of(priced),
                          format_count(fewer->spec.training.tokens)});
    });
  }

  void relax_size() {
    const ClusterChoices& pinned = spec_.cluster;
    ResolvedSpec changed = search_.spec();
    Query query = goal_;
    std::string_view key = "cluster.max_gpus";
    if (!pinned.nodes.empty()) {
      key = "cluster.nodes";
      query.measure = Measure::kNodesFromTarget;
      query.target = std::exchange(changed.spec.cluster.nodes, {}).front();
    } else if (!pinned.gpus.empty()) {
      key = "cluster.gpus";
      query.measure = Measure::kGpusFromTarget;
      query.target = std::exchange(changed.spec.cluster.gpus, {}).front();
    } else if (std::exchange(changed.spec.cluster.max_gpus, {})) {
      query.measure = Measure::kGpus;
    } else {
      return;
    }
    search_changed(changed, query, [&](const Priced& priced) {
      const Candidate& found = priced.candidate;
      offer(key, std::to_string(pinned.nodes.empty() ? found.gpus() : found.nodes), priced);
    });
  }

  // Hardware alone has no search over sizes, and each of its limits grows with the size.
  void shrink_hardware() {
    ResolvedSpec changed = search_.spec();
    ClusterChoices& cluster = changed.spec.cluster;
    const bool in_nodes = cluster.gpus.empty();
    std::vector<int>& sizes = in_nodes ? cluster.nodes : cluster.gpus;
    const int step = in_nodes ? 1 : search_.supplies().front().gpus_per_node();
    std::optional<InfeasibleReason> largest;
    int fits = 0;
    for (int fails = ceil_div(std::ranges::min(sizes), step); fails - fits > 1;) {
      const int middle = std::midpoint(fits, fails);
      sizes = {middle * step};
      search_changed(changed, goal_, [&](const Priced& priced) {
        fits = middle;
        largest = {in_nodes ? "cluster.nodes" : "cluster.gpus",
                   "the most that is within every limit: " + outcome_of(priced),
                   std::to_string(sizes.front())};
      });
      if (fits != middle) fails = middle;
    }
    if (largest) reasons_.push_back(*largest);
  }

  void relax_layout() {
    constexpr size_t kEnoughReasons = 4;
    ResolvedSpec changed = search_.spec();
    for (const LayoutPin& pin : kLayoutPins) {
      changed.spec.layout = spec_.layout;
      if (reasons_.size() >= kEnoughReasons || !pin.lift(changed.spec.layout)) continue;
      search_changed(changed, goal_, [&](const Priced& priced) {
        offer(pin.key, pin.value_in(priced.candidate.layout), priced);
      });
    }
  }

  void relax_gpu() {
    if (spec_.cluster.gpu.empty() || !spec_.model) return;
    ResolvedSpec changed = search_.spec();
    changed.spec.cluster.gpu.clear();
    search_changed(changed, goal_, [&](const Priced& priced) {
      offer("cluster.gpu", priced.supply().gpu.id, priced);
    });
  }

  // What would work, and is not recommended unless the spec names it.
  void lift_bars() {
    const auto name = [&](const Priced* priced, std::string_view why) {
      if (!priced) return;
      const Supply& supply = priced->supply();
      reasons_.push_back({supply.owned() ? "cluster.node" : "cluster.offer",
                          fmt::format("{}, {}", outcome_of(*priced), why), supply.id()});
    };
    name(standings_.barred(Standing::kUnmeasuredGpu), "on a GPU that has no measured run");
    name(standings_.barred(Standing::kUnsourcedPrice), "at a price that is unsourced");
    if (const Priced* purchase = standings_.best_purchase()) {
      name(purchase, fmt::format("for {} of capital", format_usd(capital_of(*purchase))));
    }
  }

  const Standings& standings_;
  Search& search_;
  const Spec& spec_;
  Query goal_;
  std::vector<InfeasibleReason> reasons_;
  int64_t layouts_elsewhere_ = 0;
};

}  // namespace

Infeasible explain_infeasible(const Standings& standings, Search& search) {
  return Relaxer(standings, search).explain();
}

}  // namespace railyard
