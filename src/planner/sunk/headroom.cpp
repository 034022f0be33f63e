#include "planner/sunk/headroom.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <set>

#include "base/arithmetic.h"
#include "catalog/model/parameters.h"
#include "design/resolve/other_work.h"
#include "planner/sunk/scaled_model.h"

namespace railyard {
namespace {

// Token counts have three significant digits, and so a decade has this many.
constexpr int kCountsInADecade = 900;
constexpr int kLastCount = 14 * kCountsInADecade;  // 10^16
constexpr int kMostLayers = 1024;
// A model's work goes with its parameters, which go with depth times width squared.
constexpr double kWorkExponent = 3;
// Past this many times the cluster, it is a new cluster to plan.
constexpr int kMostGrowth = 8;

double token_count(int index) {
  const int decade = index / kCountsInADecade;
  return (100 + index % kCountsInADecade) * std::pow(10.0, decade);
}

int index_of_count(double tokens) {
  const double decade = std::max(0.0, std::floor(std::log10(tokens)) - 2);
  return static_cast<int>(decade * kCountsInADecade + tokens / std::pow(10.0, decade) - 100);
}

// A number in [least, most] that holds while the next does not. It strides from `guess` and then
// bisects. Nothing if `least` was reached and does not hold.
template <typename Holds>
std::optional<int> last_that(const Holds& holds, int least, int most, int guess) {
  int good = least - 1;
  int bad = most + 1;
  int probe = std::clamp(guess, least, most);
  for (int stride = 1; bad - good > 1; stride = std::min(4 * stride, most)) {
    (holds(probe) ? good : bad) = probe;
    probe = good + (bad - good) / 2;
    if (good < least) probe = std::max(bad - stride, least);
    if (bad > most) probe = std::min(good + stride, most);
  }
  return good < least ? std::nullopt : std::optional(good);
}

// The questions that can be asked of one cluster.
class Capacity {
 public:
  Capacity(const ResolvedSpec& spec, const Trial& run, Monitor& monitor)
      : spec_(spec), run_(run), monitor_(monitor), deadline_(spec.spec.goal.deadline.value()) {}

  std::optional<double> most_tokens() const {
    const ModelChoice model = own_model(spec_);
    double guess = tokens() * (deadline_ / run_.at_confidence);
    // Time is nearly in proportion to tokens, so one correction comes close.
    if (const auto near = run_of(model, guess)) guess *= deadline_ / near->at_confidence;
    const auto fits = [&](int index) { return in_time(model, token_count(index)).has_value(); };
    const std::optional<int> index = last_that(fits, 0, kLastCount, index_of_count(guess));
    std::optional<double> most;
    if (index) most = token_count(*index);
    if (run_.at_confidence <= deadline_) most = std::max(most.value_or(0), tokens());
    return most;
  }

  std::optional<FittingModel> largest_scaled() const {
    const ModelShape& family = spec_.jobs.front().model;
    const auto scaled = [&](int layers, int widths_of) -> std::optional<FittingModel> {
      const auto shape = scaled_model(family, layers, 1.0 * widths_of / family.layers);
      return shape ? fitting({.shape = shape}, *shape) : std::nullopt;
    };
    const double guess =
        family.layers * std::pow(deadline_ / run_.at_confidence, 1 / kWorkExponent);
    const std::optional<int> size =
        last_that([&](int layers) { return scaled(layers, layers).has_value(); }, 1, kMostLayers,
                  static_cast<int>(std::min<double>(guess, kMostLayers)));
    if (!size) return std::nullopt;
    // Widths come in coarse steps, so more layers take up the time that is left.
    const auto deeper = [&](int layers) { return scaled(layers, *size).has_value(); };
    return scaled(last_that(deeper, *size + 1, 2 * *size, *size + 1).value_or(*size), *size);
  }

  std::optional<FittingModel> largest_preset() const {
    std::multimap<double, const ModelPreset*, std::greater<>> by_size;
    for (const ModelPreset& preset : spec_.catalog.models) {
      by_size.emplace(total_parameters(preset.shape), &preset);
    }
    for (const auto& [size, preset] : by_size) {
      if (!within_peak(preset->shape)) continue;
      if (auto found = fitting({.reference = preset->id}, preset->shape)) return found;
    }
    return std::nullopt;
  }

 private:
  double tokens() const { return spec_.spec.training.tokens; }

  // A forward pass alone takes two FLOPs a token for each active weight outside the embeddings.
  bool within_peak(const ModelShape& model) const {
    const ClusterChoices& cluster = spec_.spec.cluster;
    const NodeShape& node = spec_.catalog.nodes.at(cluster.node.front()).shape;
    const double weights = active_parameters(model) - 2.0 * model.vocab * model.hidden;
    const Gpu& gpu = spec_.catalog.gpus.at(node.gpu);
    const FlopsPerSecond peak = gpu.fp8_peak.value_or(gpu.bf16_peak);
    return 2 * weights * tokens() * kFlop <= cluster.nodes.front() * (node.gpus * peak) * deadline_;
  }

  std::optional<Trial> run_of(const ModelChoice& model, double count) const {
    const std::optional<ResolvedSpec> other = with_work(spec_, model, count);
    return other ? fastest_run(*other, monitor_) : std::nullopt;
  }

  std::optional<Trial> in_time(const ModelChoice& model, double count) const {
    const std::optional<Trial> run = run_of(model, count);
    return run && run->at_confidence <= deadline_ ? run : std::nullopt;
  }

  std::optional<FittingModel> fitting(const ModelChoice& model, const ModelShape& shape) const {
    const std::optional<Trial> run = in_time(model, tokens());
    if (!run) return std::nullopt;
    return FittingModel{write_custom(model), shape.name, total_parameters(shape),
                        run->at_confidence};
  }

  const ResolvedSpec& spec_;
  const Trial& run_;
  Monitor& monitor_;
  Seconds deadline_;
};

ResolvedSpec with_more_nodes(ResolvedSpec spec, int added) {
  spec.spec.cluster.nodes.front() += added;
  return spec;
}

// A quarter, a half and as many again, and the fewest that meet a deadline which is now missed.
std::set<int> additions(const ResolvedSpec& spec, const Trial& run, Monitor& monitor) {
  const int nodes = spec.spec.cluster.nodes.front();
  const Node& node = spec.catalog.nodes.at(spec.spec.cluster.node.front());
  const int lot = node.rack ? node.rack->nodes : 1;
  std::set<int> added;
  for (const int part : {4, 2, 1}) added.insert(round_up(ceil_div(nodes, part), lot));

  const Seconds deadline = spec.spec.goal.deadline.value_or(run.at_confidence);
  const double shortfall = run.at_confidence / deadline - 1;
  if (shortfall <= 0 || shortfall > kMostGrowth) return added;
  const int most = ceil_div(kMostGrowth * nodes, lot);
  const auto misses = [&](int lots) {
    const std::optional<Trial> grown = fastest_run(with_more_nodes(spec, lots * lot), monitor);
    return !grown || grown->at_confidence > deadline;
  };
  const int too_few =
      last_that(misses, 1, most, static_cast<int>(shortfall * nodes / lot)).value_or(0);
  if (too_few < most) added.insert((too_few + 1) * lot);
  return added;
}

}  // namespace

Headroom headroom_of(const ResolvedSpec& spec, const Trial& run, Monitor& monitor) {
  const std::optional<Seconds>& deadline = spec.spec.goal.deadline;
  Headroom headroom;
  if (deadline) {
    const Capacity capacity(spec, run, monitor);
    headroom.meets_deadline = run.at_confidence <= *deadline;
    headroom.most_tokens = capacity.most_tokens();
    if (!spec.spec.model->measured) {
      headroom.largest_scaled = capacity.largest_scaled();
      headroom.largest_preset = capacity.largest_preset();
    }
  }
  for (const int added : additions(spec, run, monitor)) {
    const ResolvedSpec larger = with_more_nodes(spec, added);
    const std::optional<Trial> grown = fastest_run(larger, monitor);
    if (!grown) continue;
    Expansion& expansion = headroom.expansions.emplace_back(Expansion{
        added, grown->purchase - run.purchase, grown->median, run.median - grown->median});
    if (!deadline) continue;
    expansion.meets_deadline = grown->at_confidence <= *deadline;
    if (const std::optional<double> tokens = Capacity(larger, *grown, monitor).most_tokens()) {
      expansion.tokens_gained = *tokens - headroom.most_tokens.value_or(0);
    }
  }
  return headroom;
}

}  // namespace railyard
