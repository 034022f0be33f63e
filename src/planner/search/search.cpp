#include "planner/search/search.h"

#include <algorithm>
#include <bit>

#include "planner/candidates/sizes.h"
#include "sim/in_parallel.h"
#include "workload/layout_rules.h"

namespace railyard {
namespace {

std::vector<std::vector<const Supply*>> by_platform(const std::vector<Supply>& supplies) {
  std::vector<std::vector<const Supply*>> groups;
  for (const Supply& supply : supplies) {
    auto group = std::ranges::find_if(groups, [&](const auto& members) {
      return members.front()->gpu.id == supply.gpu.id &&
             members.front()->best_network == supply.best_network;
    });
    if (group == groups.end()) group = groups.emplace(group);
    group->push_back(&supply);
  }
  return groups;
}

}  // namespace

Result<std::unique_ptr<Search>> Search::over(const ResolvedSpec& spec, Monitor& monitor) {
  auto supplies = list_supplies(spec);
  if (!supplies) return fail(supplies.error());
  return over(spec, std::move(*supplies), monitor);
}

Result<std::unique_ptr<Search>> Search::over(const ResolvedSpec& spec, std::vector<Supply> supplies,
                                             Monitor& monitor) {
  auto search = std::make_unique<Search>(spec, std::move(supplies), monitor);
  if (Findings errors = search->lay_tracks(); !errors.empty()) return fail(std::move(errors));
  return search;
}

Search::Search(const ResolvedSpec& spec, std::vector<Supply> supplies, Monitor& monitor)
    : spec_(spec), terms_(spec), supplies_(std::move(supplies)), monitor_(monitor) {}

Findings Search::lay_tracks() {
  const auto groups = by_platform(supplies_);
  std::vector<std::pair<const Job*, const std::vector<const Supply*>*>> runnable;
  Findings first_errors;
  for (const Job& job : spec_.jobs) {
    for (const auto& group : groups) {
      Findings errors = check_job(job, {group.front()->gpu, group.front()->best_network});
      if (!has_errors(errors)) {
        runnable.emplace_back(&job, &group);
      } else if (first_errors.empty()) {
        first_errors = std::move(errors);
      }
    }
  }
  if (runnable.empty()) return first_errors;
  tracks_.resize(runnable.size());
  in_parallel(runnable.size(), [&](size_t i) {
    tracks_[i] = std::make_unique<Track>(spec_, terms_, *runnable[i].first, *runnable[i].second);
  });
  return {};
}

Standings Search::run(const Query& query) {
  Standings estimated = run_closed_forms(query);
  const auto contends = [&](const Supply& each) {
    return each.is_contender() && query.considers(each);
  };
  if (std::ranges::none_of(supplies_, contends)) return estimated;
  Standings standings = finals_.open(estimated);
  const Standings finalists = run_closed_forms(finalists_against(standings.winner(), query));
  finals_.hold(finalists.shortlist(), standings);
  return standings;
}

Standings Search::run_closed_forms(const Query& query) {
  return spec_.jobs.empty() ? price_hardware(query) : search_tracks(query);
}

Standings Search::price_hardware(const Query& query) {
  Standings standings(query);
  for (const Supply& supply : supplies_) {
    for (const int nodes : pinned_nodes(supply, spec_.spec.cluster)) {
      if (!query.considers(supply) || !allows_size(supply, nodes, spec_.spec.cluster)) continue;
      for (const int spare_nodes : usual_spares(supply, nodes, spec_.spec)) {
        ++hardware_evaluated_;
        auto priced = price({&supply, nodes, spare_nodes}, terms_);
        if (priced) standings.enter(std::move(*priced));
      }
    }
  }
  return standings;
}

// A track sees what the others found only between rounds, so what it prunes does not depend on
// their timing. The first round takes the powers of two, which are few and usually good.
Standings Search::search_tracks(const Query& query) {
  std::vector<std::vector<Track::Size>> sizes;
  size_t visits = 0;
  for (const auto& track : tracks_) visits += sizes.emplace_back(track->sizes_for(query)).size();
  monitor_.begin_search(visits);

  Standings standings(query);
  for (const bool first_round : {true, false}) {
    std::vector<Standings> found(tracks_.size(), standings);
    in_parallel(tracks_.size(), [&](size_t i) {
      for (const Track::Size& size : sizes[i]) {
        if (std::has_single_bit(static_cast<unsigned>(size.gpus)) != first_round) continue;
        tracks_[i]->visit(size, found[i]);
        monitor_.visited();
      }
    });
    for (const Standings& each : found) standings.merge(each);
  }
  return standings;
}

SearchSummary Search::summary() const {
  SearchSummary summary{.clusters_evaluated = hardware_evaluated_};
  for (const auto& track : tracks_) {
    summary.layouts_evaluated += track->layouts_evaluated();
    summary.clusters_evaluated += track->clusters_evaluated();
  }
  return summary;
}

std::optional<TightestFit> Search::tightest_fit() const {
  std::optional<TightestFit> tightest;
  for (const auto& track : tracks_) {
    const std::optional<TightestFit> fit = track->tightest_fit();
    if (fit && (!tightest || fit->share_of_capacity() < tightest->share_of_capacity())) {
      tightest = fit;
    }
  }
  return tightest;
}

}  // namespace railyard
