#include "sim/run/run_replay.h"

#include <gtest/gtest.h>

#include "base/encoding.h"
#include "cluster/reliability/failures.h"

namespace railyard {
namespace {

RunModel model_of(int nodes, double rate, double save_s, double restart_s, double interval_s) {
  return {.training = 60 * kDay,
          .checkpoint_interval = interval_s * kSecond,
          .checkpoint = {.blocking = save_s * kSecond},
          .restart = restart_s * kSecond,
          .failures = {failure_rate(8 * nodes, {.failures_per_1000_node_days = rate})}};
}

// Kokolis et al., arXiv 2410.21680, equation 10, which needs failures to waste a small share.
TEST(RunReplay, AgreesWithTheEttrFormula) {
  for (const auto& [model, ettr] : {std::pair(model_of(256, 6.5, 300, 300, 5582), 0.893),
                                    {model_of(512, 6.5, 300, 300, 3947), 0.848},
                                    {model_of(128, 6.5, 60, 600, 3530), 0.961},
                                    {model_of(2048, 6.5, 10, 300, 360), 0.901}}) {
    const RunBreakdown mean = replay_run(model, 500, 1)->mean;
    EXPECT_NEAR(mean.training / mean.total() / ettr, 1, 0.02);
  }
}

TEST(RunReplay, MeetsLlama3sInterruptions) {
  RunModel model = model_of(2048, 3.79, 5, 600, 360);
  model.training = 49 * kDay;
  const RunReplays replays = replay_run(model, 2000, 1).value();
  EXPECT_NEAR(replays.mean_failures * (54 * kDay / replays.mean.total()), 419, 2);
}

TEST(RunReplay, WithoutFailuresOnlyTheStepTimeVaries) {
  RunModel model = model_of(8, 0, 36, 600, 3600);
  model.sigma = 0.1;
  const RunReplays replays = replay_run(model, 20'000, 1).value();
  EXPECT_NEAR(replays.quantile(0.5) / kDay, 60.6, 0.2);
  EXPECT_NEAR(replays.quantile(0.9) / kDay, 60.6 * std::exp(0.128), 0.3);
  EXPECT_NEAR(replays.probability_by(60.6 * kDay), 0.5, 0.01);
}

// With a load of 1 and no spare, Erlang's B is 1/2; with one spare it is 1/5.
TEST(RunReplay, WaitsForRepairsAsErlangsLossFormulaSays) {
  RunModel model = model_of(1000, 1, 0, 0, 1);
  model.training = 1000 * kDay;
  model.failures.hardware_share = 1;
  model.failures.repair = kDay;
  for (const double waiting : {0.5, 0.2}) {
    const RunBreakdown mean = replay_run(model, 200, 1)->mean;
    EXPECT_NEAR(mean.waiting_for_repair / mean.total(), waiting, 0.005);
    ++model.spare_nodes;
  }
}

TEST(RunReplay, RefusesARunThatWouldNeverEnd) {
  EXPECT_EQ(replay_run(model_of(2048, 3.79, 5, 600, 1e6), 100, 1).error().front().code,
            "too-large");
}

// One checkpoint, at the end: with 0.06 failures expected, the run is soon done.
TEST(RunReplay, AnIntervalLongerThanTheRunIsNoEndlessRun) {
  RunModel model = model_of(1, 3.79, 5, 600, 1e9);
  model.training = 16 * kDay;
  EXPECT_NEAR(replay_run(model, 4000, 1).value().mean_failures, std::expm1(16 * 3.79e-3), 0.02);
}

TEST(RunReplay, CountsTheCopiesOfALogTowardsItsLimit) {
  const FaultLog log{.outages = {{0, kDay, kHour}}, .span = 1e6 * kYear};
  RunModel model = model_of(8, 0, 0, 0, 3600);
  model.failures = {.log = &log, .log_copies = 100'000};
  EXPECT_EQ(replay_run(model, 100'000, 1).error().front().code, "too-large");
}

// Node a's two faults overlap, so the log has two outages in ten days, of three days and of one.
TEST(RunReplay, TakesFailuresAndRepairsFromALog) {
  const FaultLog log = read_fault_log(make_source("log.json", R"([
    {"node_id": "a", "event_time": 1, "event_type": "fault_start"},
    {"node_id": "a", "event_time": 2, "event_type": "fault_start"},
    {"node_id": "a", "event_time": 3, "event_type": "fault_end"},
    {"node_id": "b", "event_time": 9, "event_type": "fault_start"},
    {"node_id": "a", "event_time": 4, "event_type": "fault_end"},
    {"node_id": "b", "event_time": 10, "event_type": "fault_end"}])"))
                           .value();
  RunModel model = model_of(8, 0, 0, 0, 1);
  for (const double copies : {0.25, 1.0, 2.5}) {
    model.failures = {.log = &log, .log_copies = copies};
    const RunReplays replays = replay_run(model, 4000, 1).value();
    EXPECT_NEAR(replays.mean_failures / (12 * copies), 1, 0.06);
    EXPECT_NEAR(replays.mean.waiting_for_repair / kDay / (24 * copies), 1, 0.06);
  }
}

}  // namespace
}  // namespace railyard
