#include "workload/search/layout_search.h"

#include <gtest/gtest.h>
#include <rapidcheck/gtest.h>

#include "workload/launcher_rules.h"
#include "workload/layout_rules.h"
#include "workload/step/step_model.h"
#include "workload/test_jobs.h"

namespace railyard {
namespace {

constexpr Seconds kNever = std::numeric_limits<double>::infinity() * kSecond;

struct Case {
  Job job;
  Platform platform;
  int gpus = 0;
};

Case any_case() {
  using rc::gen::element;
  return {
      samples::job(*element<std::string>("llama3-8b", "llama3-70b", "mixtral-8x7b", "deepseek-v3"),
                   *element(4096, 32768), *element(64, 384),
                   *element<std::string>("megatron-core", "torchtitan")),
      samples::platform(*element<std::string>("h100-sxm", "b200", "mi300x"), *element(400, 3200)),
      *element(8, 48, 256, 1024)};
}

// The naive twin: every combination, through the public rules and the public model.
Seconds fastest_by_brute_force(const Case& drawn, const LayoutChoices& choices) {
  std::vector<LayoutChoices> picks(1);
  for (const auto list :
       {&LayoutChoices::tp, &LayoutChoices::pp, &LayoutChoices::vp, &LayoutChoices::cp,
        &LayoutChoices::ep, &LayoutChoices::zero, &LayoutChoices::micro_batch}) {
    std::vector<LayoutChoices> longer;
    for (LayoutChoices pick : picks) {
      for (const int value : choices.*list) {
        pick.*list = {value};
        longer.push_back(pick);
      }
    }
    picks = std::move(longer);
  }
  Seconds fastest = kNever;
  for (const LayoutChoices& pick : picks) {
    Layout layout = pinned_layout(drawn.job, pick, drawn.gpus);
    layout.recompute = choices.recompute.front();
    if (layout.gpus() != drawn.gpus || !check_layout(drawn.job, drawn.platform, layout).empty() ||
        !launcher_refusals(drawn.job, layout).empty()) {
      continue;
    }
    const StepEstimate step =
        estimate_step(drawn.job, drawn.platform, shipped_calibration(), layout);
    if (step.memory.fits(choices.memory_headroom)) fastest = std::min(fastest, step.time);
  }
  return fastest;
}

RC_GTEST_PROP(LayoutSearch, AgreesWithBruteForce, ()) {
  Case drawn = any_case();
  drawn.job.software.launches.hybrid_sharding = false;
  const LayoutChoices choices{.tp = {1, 8},
                              .pp = {1, 3, 8},
                              .vp = {1, 2},
                              .cp = {1, 2},
                              .ep = {1, 8},
                              .zero = {1, 3},
                              .micro_batch = {1, 2},
                              .recompute = {*rc::gen::element(Recompute::kNone, Recompute::kFull)}};
  const SearchResult found =
      LayoutSearch(drawn.job, drawn.platform, shipped_calibration(), choices).search(drawn.gpus);
  RC_ASSERT((found.best.empty() ? kNever : found.best.front().time) ==
            fastest_by_brute_force(drawn, choices));
}

RC_GTEST_PROP(LayoutSearch, PruningChangesNoResultAndEachCanBeLaunched, ()) {
  const auto [job, platform, gpus] = any_case();
  const LayoutSearch search(job, platform, shipped_calibration(), {});
  const SearchResult pruned = search.search(gpus);
  const SearchResult whole = search.search(gpus, kNever, Pruning::kOff);
  RC_ASSERT(pruned.best.size() == whole.best.size());
  RC_ASSERT(pruned.layouts_evaluated <= whole.layouts_evaluated);
  for (size_t i = 0; i < whole.best.size(); ++i) {
    const auto& [layout, time, sigma] = whole.best[i];
    const StepEstimate step = estimate_step(job, platform, shipped_calibration(), layout);
    RC_ASSERT(pruned.best[i].layout == layout);
    RC_ASSERT(layout.gpus() == gpus && check_layout(job, platform, layout).empty());
    RC_ASSERT(step.time == time && step.sigma == sigma && step.memory.fits(0.05));
    RC_ASSERT(search.time_floor(gpus) <= time && search.sigma_floor() <= sigma);
  }
}

TEST(LayoutSearch, OffersOnlySizesThatThePinnedLayoutAndTheBatchAllow) {
  const LayoutSearch search(samples::job("llama3-70b", 8192, 12), samples::platform(),
                            shipped_calibration(), {.tp = {4}, .pp = {1}, .cp = {1}});
  EXPECT_EQ(search.gpu_counts(1000), (std::vector{8, 16, 24, 48}));
}

TEST(LayoutSearch, SaysHowMuchMemoryIsLacking) {
  const LayoutSearch search(samples::job("llama3-405b", 8192, 64), samples::platform(),
                            shipped_calibration(), {});
  EXPECT_TRUE(search.search(8).best.empty());
  // 405.9B parameters at 16 bytes, over 8 GPUs, is 756 GiB before any activation.
  EXPECT_NEAR(search.least_memory(8).value_or(Bytes()) / kGiB, 770, 14);
}

}  // namespace
}  // namespace railyard
