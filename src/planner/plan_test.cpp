// What a buyer is told: who may win, what stands beside the winner, and what to do if none fits.
#include "planner/plan.h"

#include <algorithm>
#include <set>

#include <gmock/gmock.h>

#include "design/spec/override.h"
#include "planner/plan_testing.h"

namespace railyard {
namespace {

using ::testing::Contains;
using ::testing::Field;
using ::testing::HasSubstr;

const std::string kJob =
    "model: llama3-8b\ntraining: {tokens: 300B, sequence_length: 4096, global_batch_seqs: 256}\n";
const std::string kMonthLong = kJob + "goal: {deadline: 30 days}\n";

auto has_code(const std::string& code) { return Contains(Field(&Finding::code, code)); }

auto lost_because(const std::string& words) {
  return Contains(Field(&Alternative::why_lost, HasSubstr(words)));
}

TEST(Plan, RentsByDefaultAndShowsOwningBeside) {
  const Design design = design_from(kMonthLong + "cluster: {gpu: h100-sxm}");
  EXPECT_NE(design.cluster.hosting, kOwned);
  EXPECT_NEAR(design.cost.commitment / design.cost.total, 1, 1e-9);
  ASSERT_TRUE(design.rent_or_own);
  const OwnedCase& own = design.rent_or_own->own;
  EXPECT_EQ(own.gpus, design.cluster.gpus);  // so few need no spare
  EXPECT_LT(own.per_gpu, design.cost.per_gpu);
  EXPECT_GT(own.outlay.capital.purchase, 5 * design.cost.total);

  const Design asked = design_from(kMonthLong + "cluster: {gpu: h100-sxm, hosting: [oci, owned]}");
  EXPECT_EQ(asked.cluster.hosting, kOwned);
  EXPECT_LT(asked.cost.total, design.cost.total);
}

TEST(Plan, ARackScaleSystemIsBoughtWhole) {
  const Design design = design_from(kMonthLong + "cluster: {gpu: gb200, hosting: owned}");
  EXPECT_EQ((design.cluster.nodes + design.cluster.spare_nodes) % 18, 0);
}

TEST(Plan, AContractWinsOnlyIfItsWholeTermIsCheaperOrItIsNamed) {
  const std::string azure = "cluster: {offer: ND96isr_H100_v5";
  EXPECT_EQ(design_from(kMonthLong + azure + "}").cluster.pricing, "on-demand");

  const Design named = design_from(kMonthLong + azure + ", pricing: 3-year}");
  EXPECT_GT(named.cost.commitment, 30 * named.cost.total);

  // A year at $7.87 costs as much as 234 days at $12.29.
  ResolvedSpec spec = spec_from(kJob + azure + ", nodes: 4}\ngoal: {minimize: cost}");
  spec.spec.training.tokens *= 200 * kDay / std::get<Design>(planned(spec)).work->run.p50;
  EXPECT_EQ(std::get<Design>(planned(spec)).cluster.pricing, "on-demand");
  spec.spec.training.tokens *= 1.5;
  const Design long_run = std::get<Design>(planned(spec));
  EXPECT_EQ(long_run.cluster.pricing, "1-year");
  EXPECT_NEAR(long_run.cost.total / long_run.cost.commitment, 1, 1e-9);
}

TEST(Plan, SpotWinsOnlyIfNamed) {
  const std::string text = kMonthLong + "cluster: {offer: p5en.48xlarge";
  const Design design = design_from(text + "}");
  EXPECT_NE(design.cluster.pricing, "spot");
  EXPECT_THAT(design.alternatives, lost_because("spot"));

  Findings warnings;
  ASSERT_TRUE(plan(spec_from(text + ", pricing: spot}"), {}, warnings));
  EXPECT_THAT(warnings, has_code("spot-rate"));
}

TEST(Plan, AnUnsourcedPriceWinsOnlyIfNamed) {
  // Azure's H200 is its cheapest on demand, and has no source.
  const Design design =
      design_from(kMonthLong + "cluster: {hosting: azure, gpu: [h100-sxm, h200]}");
  EXPECT_EQ(design.cluster.gpu, "h100-sxm");
  EXPECT_THAT(design.alternatives, lost_because("unsourced"));

  Findings warnings;
  const auto named = plan(
      spec_from(kMonthLong + "cluster: {offer: [ND96isr_H100_v5, ND96isr_H200_v5]}"), {}, warnings);
  EXPECT_EQ(std::get<Design>(named.value()).cluster.gpu, "h200");
  EXPECT_THAT(warnings, has_code("unsourced-price"));
}

TEST(Plan, AGpuWithNoMeasuredRunWinsOnlyIfNamed) {
  ResolvedSpec spec = spec_from(kMonthLong +
                                "cluster: {hosting: oci, max_gpus: 128}\ncatalog: {offers: "
                                "{BM.GPU.MI355X.8: {rates: {on-demand: {usd_per_gpu_hour: 1}}}}}");
  int& runs =
      spec.calibration.evidence.generations[static_cast<size_t>(GpuGeneration::kCdna4)].runs;
  runs = 0;
  const Design barred = std::get<Design>(planned(spec));
  EXPECT_NE(barred.cluster.gpu, "mi355x");
  EXPECT_THAT(barred.alternatives, lost_because("no measured run"));

  ResolvedSpec named = spec;
  named.spec.cluster.gpu = {"mi355x", barred.cluster.gpu};
  EXPECT_EQ(std::get<Design>(planned(named)).cluster.gpu, "mi355x");
  runs = 1;
  EXPECT_EQ(std::get<Design>(planned(spec)).cluster.gpu, "mi355x");
}

TEST(Plan, RunnersUpDifferAndOnlyCloseOnesTie) {
  const Design design = design_from(kMonthLong + "cluster: {max_gpus: 256}");
  std::set<std::string> gpus;
  for (const Alternative& other : design.alternatives) {
    gpus.insert(other.gpu);
    EXPECT_FALSE(other.why_lost.empty());
  }
  EXPECT_GE(gpus.size(), 3);

  const auto ties_at = [](const std::string& price) {
    return design_from(kMonthLong +
                       "cluster: {offer: [nebius-h100, twin]}\n"
                       "catalog: {offers: {twin: {like: nebius-h100, "
                       "rates: {on-demand: {pricing: on-demand, usd_per_gpu_hour: " +
                       price + "}}}}}")
        .alternatives;
  };
  const auto twin = [](bool tie) {
    return Contains(
        testing::AllOf(Field(&Alternative::offer, "twin"), Field(&Alternative::tie, tie)));
  };
  EXPECT_THAT(ties_at("4.51"), twin(true));
  EXPECT_THAT(ties_at("4.90"), twin(false));
}

TEST(Plan, PointsToABetterMeasuredGpuWhenTheWinnerIsDoubtful) {
  ResolvedSpec spec = spec_from(kMonthLong + "cluster: {offer: [nebius-h100, BM.GPU.MI355X.8]}");
  spec.calibration.evidence.generations[static_cast<size_t>(GpuGeneration::kCdna4)] = {};
  const auto cost_on = [&](const std::string& gpu) {
    ResolvedSpec pinned = spec;
    pinned.spec.cluster.gpu = {gpu};
    return std::get<Design>(planned(pinned)).cost.total;
  };
  // Price the unmeasured GPU to win by 3%.
  Offer offer = spec.catalog.offers.at("BM.GPU.MI355X.8");
  offer.rates.at("on-demand").per_gpu *= 0.97 * (cost_on("h100-sxm") / cost_on("mi355x"));
  spec.catalog.offers.put(offer);

  Findings warnings;
  const Design design = std::get<Design>(plan(spec, {}, warnings).value());
  EXPECT_EQ(design.cluster.gpu, "mi355x");
  EXPECT_THAT(warnings, has_code("surer-choice"));
  EXPECT_THAT(design.alternatives, lost_because("surer"));
}

TEST(Plan, TheModelsErrorCountsAgainstTheDeadline) {
  ResolvedSpec spec = spec_from(kJob + "cluster: {offer: nebius-h100}\n" +
                                "goal: {deadline: 30 days, minimize: gpus, confidence: 0.5}");
  const Design even_odds = std::get<Design>(planned(spec));
  spec.spec.goal.deadline = 1.03 * even_odds.work->run.p50;
  EXPECT_EQ(std::get<Design>(planned(spec)).cluster.gpus, even_odds.cluster.gpus);
  spec.spec.goal.confidence = 0.9;
  EXPECT_GT(std::get<Design>(planned(spec)).cluster.gpus, even_odds.cluster.gpus);
}

TEST(Plan, WithoutAGoalItShowsTheTradeAndPicksAPointInside) {
  const Design design = design_from(kJob + "cluster: {offer: nebius-h100}");
  ASSERT_GE(design.trade.size(), 3);
  for (size_t i = 1; i < design.trade.size(); ++i) {
    EXPECT_LT(design.trade[i].finish_p50, design.trade[i - 1].finish_p50);
    EXPECT_GT(design.trade[i].total, design.trade[i - 1].total);
  }
  EXPECT_EQ(std::ranges::count(design.trade, "", &Alternative::why_lost), 1);
  EXPECT_LT(design.trade.front().gpus, design.cluster.gpus);
  EXPECT_GT(design.trade.back().gpus, design.cluster.gpus);
}

TEST(Plan, AnAssumptionMovesTheAnswerAsItsKeyDoes) {
  const std::string pinned = kJob + "cluster: {offer: nebius-h100, nodes: 8, spare_nodes: 0}\n" +
                             "goal: {minimize: cost}\n";
  const Design design = design_from(pinned);
  const auto discount = std::ranges::find(design.assumptions, "prices.discount", &Assumption::key);
  ASSERT_NE(discount, design.assumptions.end());
  const Design discounted = design_from(pinned + "prices: {discount: 25%}");
  EXPECT_NEAR((discounted.cost.total - design.cost.total) / discount->cost_change, 1, 1e-9);
}

TEST(Plan, DesignsHardwareAlone) {
  const Design rented = design_from("cluster: {offer: BM.GPU.H100.8, nodes: 16}");
  EXPECT_FALSE(rented.work);
  // 128 GPUs at $10 for 730 hours.
  EXPECT_NEAR(rented.cost.items.front().amount / kUsd, 934'400, 1e-3);

  const Design owned = design_from("cluster: {gpu: h100-sxm, hosting: owned, gpus: 64}");
  EXPECT_EQ(owned.cluster.nodes, 8);
  EXPECT_FALSE(owned.networks.compute.digest.empty());

  EXPECT_EQ(design_from("cluster: {offer: ND96isr_H100_v5, nodes: 4}").cluster.pricing,
            "on-demand");
}

TEST(Plan, NamesTheKeyThatCannotBeHad) {
  Findings warnings;
  const auto result = plan(spec_from(kJob + "cluster: {gpu: mi300x, hosting: aws}"), {}, warnings);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().front().subject, "cluster.hosting");
  EXPECT_EQ(result.error().front().location.line, 3);
  EXPECT_THAT(result.error().front().remedy, HasSubstr("oci"));
}

TEST(Plan, ReportsProgressAndCanBeCancelled) {
  const ResolvedSpec spec = spec_from(kMonthLong + "cluster: {gpu: h200}");
  std::vector<double> heard;
  planned(spec, {.progress = [&](double done) { heard.push_back(done); }});
  ASSERT_GT(heard.size(), 10);
  EXPECT_TRUE(std::ranges::is_sorted(heard));
  EXPECT_EQ(heard.back(), 1);

  std::atomic<bool> cancelled = false;
  Findings warnings;
  const auto result = plan(
      spec, {.progress = [&](double) { cancelled = true; }, .cancelled = &cancelled}, warnings);
  ASSERT_FALSE(result);
  EXPECT_THAT(result.error(), has_code("cancelled"));
}

struct Impossible {
  std::string spec;
  std::string limit;  // that the first reason names
};

const std::string kOwnedH100 = "cluster: {gpu: h100-sxm, hosting: owned}\n";
const std::vector<Impossible> kImpossible{
    {kJob + "goal: {deadline: 1 hour}\ncluster: {gpu: h100-sxm}", "goal.deadline"},
    {kMonthLong + "cluster: {gpu: a100-80gb, nodes: 2}", "goal.deadline"},
    {kMonthLong + "cluster: {gpu: h200, max_gpus: 8}", "goal.deadline"},
    {kJob + "goal: {deadline: 30 days, budget: 1000 USD}\ncluster: {gpu: h200}", "goal.budget"},
    {kJob + "goal: {capital_budget: 1000 USD}\n" + kOwnedH100, "goal.capital_budget"},
    {kJob + "site: {power: 2 kW}\n" + kOwnedH100, "site.power"},
    {"site: {power: 20 kW}\ncluster: {gpu: h100-sxm, hosting: owned, nodes: 8}", "site.power"},
    {"model: llama3-70b\ntraining: {tokens: 1B}\ncluster: {gpu: h100-sxm, nodes: 1}",
     "cluster.nodes"},
    {kJob + "cluster: {offer: nebius-h100, nodes: 37}", "cluster.nodes"},
    {kJob + "cluster: {offer: nebius-h100, gpus: 12}", "cluster.gpus"},
    {kJob + "cluster: {offer: runpod-h100, nodes: 4}", "cluster.nodes"},
    {kJob + "cluster: {offer: nebius-h100}\nlayout: {micro_batch: 256, tp: 1, pp: 1, cp: 1}",
     "layout.micro_batch"},
};

TEST(Infeasible, NamesTheBindingLimitAndEveryNearestValueWorks) {
  for (const Impossible& each : kImpossible) {
    SCOPED_TRACE(each.spec);
    const ResolvedSpec spec = spec_from(each.spec);
    const PlanResult result = planned(spec);
    ASSERT_TRUE(std::holds_alternative<Infeasible>(result));
    const auto& reasons = std::get<Infeasible>(result).reasons;
    EXPECT_EQ(reasons.front().limit, each.limit);
    EXPECT_NE(reasons.front().nearest, "");
    for (const InfeasibleReason& reason : reasons) {
      Value document = spec.document;
      override_key(document, reason.limit, Value::plain(reason.nearest));
      Findings warnings;
      const PlanResult retried = planned(value_or_throw(resolve_spec(document, {}, warnings)));
      EXPECT_TRUE(std::holds_alternative<Design>(retried)) << reason.limit << "=" << reason.nearest;
    }
  }
}

TEST(Infeasible, TheNearestDeadlineIsWithinAPercentOfTheLeast) {
  ResolvedSpec spec = spec_from(kImpossible.front().spec);
  const std::string nearest = std::get<Infeasible>(planned(spec)).reasons.front().nearest;
  spec = spec_from(kJob + "cluster: {gpu: h100-sxm}\ngoal: {deadline: " + nearest + "}");
  *spec.spec.goal.deadline *= 0.99;
  EXPECT_TRUE(std::holds_alternative<Infeasible>(planned(spec)));
}

TEST(Infeasible, SaysWhenNoOneChangeIsEnough) {
  const PlanResult result = planned(
      spec_from(kJob + "goal: {deadline: 1 hour, budget: 10 USD}\ncluster: {offer: nebius-h100}"));
  const auto& reasons = std::get<Infeasible>(result).reasons;
  ASSERT_EQ(reasons.size(), 3);
  EXPECT_EQ(reasons.back().limit, "training.tokens");
  EXPECT_EQ(reasons.front().nearest, "");
  EXPECT_THAT(reasons.front().remedy, HasSubstr("`goal.budget` to $"));
}

TEST(Estimate, PricesAPinnedDesignAsPlanDoes) {
  const ResolvedSpec spec =
      spec_from(kJob + "cluster: {offer: BM.GPU.H100.8, nodes: 8, spare_nodes: 1}\n" +
                "layout: {tp: 2, pp: 2, vp: 1, cp: 1, zero: 1, micro_batch: 1, recompute: none, " +
                "sequence_parallel: true}");
  Findings warnings;
  const Design estimated = value_or_throw(estimate(spec, warnings));
  const Design searched = std::get<Design>(planned(spec));
  EXPECT_EQ(estimated.work->layout, searched.work->layout);
  EXPECT_EQ(estimated.work->run.p90, searched.work->run.p90);
  EXPECT_EQ(estimated.cost.total, searched.cost.total);
  EXPECT_TRUE(warnings.empty());
}

TEST(Estimate, WarnsOfMemoryAndAMissedGoalAndStillPrices) {
  Findings warnings;
  EXPECT_TRUE(estimate(spec_from("model: llama3-70b\ntraining: {tokens: 1T}\n"
                                 "goal: {deadline: 1 day}\ncluster: {gpu: h100-sxm, nodes: 2}\n"
                                 "layout: {tp: 2}"),
                       warnings));
  EXPECT_THAT(warnings, has_code("out-of-memory"));
  EXPECT_THAT(warnings, has_code("goal-missed"));
}

TEST(Estimate, ListsAllThatIsNotPinned) {
  Findings warnings;
  const auto result = estimate(spec_from(kJob), warnings);
  ASSERT_FALSE(result);
  EXPECT_EQ(result.error().size(), 2);
}

}  // namespace
}  // namespace railyard
