#include "workload/search/layout_search.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <set>

#include "workload/degree_rules.h"
#include "workload/launcher_rules.h"
#include "workload/search/layout_space.h"
#include "workload/step/step_memory.h"
#include "workload/step/step_time.h"
#include "workload/step/uncertainty.h"

namespace railyard {
namespace {

// The normal quantile of the highest confidence that a goal may ask for, 99.9%.
constexpr double kMostSigmas = 3.1;
// Hybrid sharding is tried over one island, and then over this many times more GPUs each time.
constexpr int kShardGrowth = 4;

// The layouts that are fastest at some confidence from 50% up.
class Front {
 public:
  explicit Front(double sigma_floor) : floor_factor_(std::exp(kMostSigmas * sigma_floor)) {}

  // A slower layout cannot join, however small its sigma.
  Seconds limit() const { return limit_; }

  void offer(const RankedLayout& candidate) {
    if (candidate.time > limit_) return;
    const Member joining{candidate, candidate.time * std::exp(kMostSigmas * candidate.sigma)};
    const auto beats_it = [&](const Member& member) { return beats(member, joining); };
    if (std::ranges::any_of(members_, beats_it)) return;
    std::erase_if(members_, [&](const Member& member) { return beats(joining, member); });
    members_.push_back(joining);
    limit_ = std::min(limit_, std::max(joining.worst_case / floor_factor_, candidate.time));
  }

  std::vector<RankedLayout> fastest_first() const {
    std::vector<RankedLayout> layouts;
    layouts.reserve(members_.size());
    for (const Member& member : members_) layouts.push_back(member.ranked);
    std::ranges::sort(layouts, {},
                      [](const RankedLayout& ranked) { return ranked.time / kSecond; });
    return layouts;
  }

 private:
  struct Member {
    RankedLayout ranked;
    Seconds worst_case;
  };

  // An exact tie goes to the simpler layout, so the order of the offers does not matter.
  static bool beats(const Member& a, const Member& b) {
    if (a.ranked.time == b.ranked.time && a.worst_case == b.worst_case) {
      return a.ranked.layout < b.ranked.layout;
    }
    return a.ranked.time <= b.ranked.time && a.worst_case <= b.worst_case;
  }

  double floor_factor_;
  Seconds limit_ = std::numeric_limits<double>::infinity() * kSecond;
  std::vector<Member> members_;
};

std::vector<int> divisors_of(int number) {
  std::vector<int> divisors;
  for (int small = 1; small <= number / small; ++small) {
    if (number % small != 0) continue;
    divisors.push_back(small);
    if (small != number / small) divisors.push_back(number / small);
  }
  return divisors;
}

}  // namespace

class LayoutSearch::Space {
 public:
  // A layout's layer part, priced once for every size and pipeline.
  struct PricedLayers {
    Layout layout;
    LayerCosts costs;
    Seconds per_sequence;  // of GPU time
  };

  Space(const Job& job, const Platform& platform, const Calibration& calibration,
        const LayoutChoices& given)
      : context(job, platform, calibration),
        uncertainty(job, platform, calibration),
        choices(given),
        launcher(job, given),
        network(platform.network),
        capacity(platform.gpu.memory),
        pipelines(pipeline_shapes(job, given)) {
    const Stages whole(job.model, 1);
    for (const Layout& layout : layer_layouts(job, choices, context.collectives.island())) {
      if (!connects(std::max(layout.tp * layout.cp, layout.ep))) continue;
      const LayerCosts costs = price_layers(context, layout);
      layers.push_back({layout, costs, gpu_time_per_sequence(costs, whole, layout)});
    }
    std::ranges::sort(layers, {}, [](const PricedLayers& priced) {
      return std::pair(priced.per_sequence / kSecond, priced.layout);
    });
  }

  bool connects(int64_t gpus) const {
    return network.kind != NetworkKind::kNone || gpus <= context.collectives.island();
  }

  // Calls `visit(layout, stages)` for each launchable layout with these layers on `gpus` GPUs.
  template <typename Visit>
  void for_each(Layout layout, int gpus, Visit visit) const {
    if (gpus % (layout.tp * layout.cp) != 0 || !connects(gpus)) return;
    const int cells = gpus / (layout.tp * layout.cp);
    const int batches = context.job.global_batch_seqs / layout.micro_batch;
    for (const PipelineShape& pipeline : pipelines) {
      if (cells % pipeline.pp != 0) continue;
      layout.pp = pipeline.pp;
      layout.dp = cells / pipeline.pp;
      if (batches % layout.dp != 0 || !places_experts(layout)) continue;
      if (!choices.dp.empty() && std::ranges::count(choices.dp, layout.dp) == 0) continue;
      for (const int vp : pipeline.vp) {
        layout.vp = vp;
        if (!fills_interleaving(layout, batches / layout.dp)) continue;
        for (const int zero : pipeline.zero) {
          layout.zero = zero;
          for_each_shard_degree(layout, [&] { visit(layout, pipeline.stages); });
        }
      }
    }
  }

  MemoryUse memory(const PricedLayers& priced, const Stages& stages, const Layout& layout) const {
    return step_memory(context.job, capacity, priced.costs, stages, layout);
  }

  StepContext context;
  Uncertainty uncertainty;
  LayoutChoices choices;
  LauncherFilter launcher;
  NetworkProfile network;
  Bytes capacity;
  std::vector<PipelineShape> pipelines;
  std::vector<PricedLayers> layers;  // cheapest first

 private:
  template <typename Visit>
  void for_each_shard_degree(Layout& layout, Visit visit) const {
    const auto offer = [&](int degree) {
      layout.shard_degree = degree;
      if (shards(context.job, layout) && launcher.allows(context.job, layout)) visit();
    };
    for (const int degree : choices.shard_degree) offer(degree);
    if (!choices.shard_degree.empty()) return;
    offer(layout.zero == 0 ? 1 : layout.replicas());
    if (layout.zero < 3) return;
    const int island =
        static_cast<int>(std::bit_floor(static_cast<unsigned>(context.collectives.island())));
    for (int degree = std::max(island / layout.tp, 2); degree < layout.replicas();
         degree *= kShardGrowth) {
      offer(degree);
    }
  }
};

LayoutSearch::LayoutSearch(const Job& job, const Platform& platform, const Calibration& calibration,
                           const LayoutChoices& choices)
    : space_(std::make_unique<Space>(job, platform, calibration, choices)) {}

LayoutSearch::LayoutSearch(LayoutSearch&& other) noexcept = default;
LayoutSearch& LayoutSearch::operator=(LayoutSearch&& other) noexcept = default;
LayoutSearch::~LayoutSearch() = default;

std::vector<int> LayoutSearch::gpu_counts(int max_gpus) const {
  std::set<int> widths;
  for (const Space::PricedLayers& priced : space_->layers) {
    widths.insert(priced.layout.tp * priced.layout.cp);
  }
  std::set<int> products;
  for (const int dp : divisors_of(space_->context.job.global_batch_seqs)) {
    for (const PipelineShape& pipeline : space_->pipelines) {
      for (const int width : widths) {
        const int64_t gpus = static_cast<int64_t>(width) * pipeline.pp * dp;
        if (gpus <= max_gpus && gpus % space_->network.gpus_per_node == 0 &&
            space_->connects(gpus)) {
          products.insert(static_cast<int>(gpus));
        }
      }
    }
  }
  std::vector<int> counts;
  for (const int gpus : products) {
    bool launches = false;
    for (auto priced = space_->layers.begin(); !launches && priced != space_->layers.end();
         ++priced) {
      space_->for_each(priced->layout, gpus,
                       [&](const Layout&, const Stages&) { launches = true; });
    }
    if (launches) counts.push_back(gpus);
  }
  return counts;
}

Seconds LayoutSearch::time_floor(int gpus) const {
  if (space_->layers.empty()) return std::numeric_limits<double>::infinity() * kSecond;
  return step_time_floor(space_->context, space_->layers.front().per_sequence, gpus);
}

double LayoutSearch::sigma_floor() const { return space_->uncertainty.sigma_floor(); }

SearchResult LayoutSearch::search(int gpus, Seconds cutoff, Pruning pruning) const {
  const Space& space = *space_;
  Front front(sigma_floor());
  SearchResult result;
  for (const Space::PricedLayers& priced : space.layers) {
    const Seconds floor = step_time_floor(space.context, priced.per_sequence, gpus);
    if (pruning == Pruning::kOn && floor > std::min(cutoff, front.limit())) break;
    space.for_each(priced.layout, gpus, [&](const Layout& layout, const Stages& stages) {
      if (!space.memory(priced, stages, layout).fits(space.choices.memory_headroom)) return;
      const StepBreakdown step = step_time(space.context, priced.costs, stages, layout);
      const RankedLayout ranked{layout, step.total(), space.uncertainty.sigma(layout, step)};
      ++result.layouts_evaluated;
      if (ranked.time <= cutoff) front.offer(ranked);
    });
  }
  result.best = front.fastest_first();
  return result;
}

std::optional<Bytes> LayoutSearch::least_memory(int gpus) const {
  std::optional<Bytes> least;
  for (const Space::PricedLayers& priced : space_->layers) {
    space_->for_each(priced.layout, gpus, [&](const Layout& layout, const Stages& stages) {
      const Bytes device = space_->memory(priced, stages, layout).device;
      if (!least || device < *least) least = device;
    });
  }
  return least;
}

}  // namespace railyard
