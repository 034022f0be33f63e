// `railyard simulate run`: the distribution of a run's finish and cost.
#include <cmath>

#include <fmt/core.h>

#include "base/files.h"
#include "base/format.h"
#include "base/text_table.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/progress_bar.h"
#include "cli/simulate/flags.h"
#include "cli/views/page.h"
#include "sim/run/run_study.h"

namespace railyard {
namespace {

constexpr int kUsualReplays = 10'000;
constexpr int kMostReplays = 1'000'000;
constexpr std::array kChances{0.01, 0.1, 0.25, 0.5, 0.75, 0.9, 0.99};

// A mix's largest job may use only a part of the cluster, and the rest can stand in for its nodes.
Cluster cluster_of(const Design& design, const PlannedWork& work) {
  const Cluster whole = design.as_cluster();
  const int nodes = std::max(work.layout.gpus() / whole.shape().gpus, 1);
  return {whole.equipment, nodes, whole.all_nodes() - nodes};
}

RunModel read_model(FlagReader& flags, const Design& design, const PlannedWork& work) {
  ReliabilityOptions options = design.spec.options.reliability;
  flags.read("--failure-rate", options.failures_per_1000_node_days, {.min = 0, .max = 1000});
  RunModel model =
      planned_run(cluster_of(design, work), work.run, work.step.sigma, design.storage, options);
  constexpr Rule kTime{.min = 0, .max = 1e8};
  Seconds detection;
  flags.read("--spares", model.spare_nodes, {.min = 0, .max = kMostGpus});
  flags.quantity("--repair", model.failures.repair, kInSeconds, kTime);
  flags.quantity("--restart", model.restart, kInSeconds, kTime);
  flags.quantity("--detection", detection, kInSeconds, kTime);
  flags.quantity("--checkpoint-interval", model.checkpoint_interval, kInSeconds,
                 {.min = 1, .max = 1e8});
  model.restart += detection;
  if (flags.has("--blocking"))
    model.checkpoint.blocking += std::exchange(model.checkpoint.draining, {});
  if (flags.has("--exact-step")) model.sigma = 0;
  return model;
}

// A log brings its own failures and repairs, in place of the design's.
Result<FaultLog> read_log(const std::string& path, FlagReader& flags) {
  for (const char* flag : {"--failure-rate", "--repair"}) {
    if (!flags.has(flag)) continue;
    flags.misused(flag,
                  fmt::format("`{}` has no effect beside `--faults`, whose log gives it", flag),
                  "leave one of them out");
  }
  return read_source(path, kLargestFaultLog).and_then(read_fault_log);
}

int read_logged_nodes(FlagReader& flags, const FaultLog& log, Findings& warnings) {
  int nodes = log.failed_nodes;
  flags.read("--fault-nodes", nodes, {.min = 1.0 * nodes, .max = kMostGpus});
  if (!flags.has("--fault-nodes")) {
    warnings.push_back(
        {Severity::kWarning, "log-population", "--fault-nodes",
         fmt::format("the log is taken to cover only the {} that failed", counted(nodes, "node")),
         "give the number of nodes that it watched, with `--fault-nodes`"});
  }
  return nodes;
}

struct RunAnswer {
  const Design& design;
  const RunReplays& replays;
  const std::vector<RunTrial>& trials;
  const RunCost& cost;
  int extra_nodes = 0;  // than were planned

  const RunEstimate& planned() const { return design.work->run; }
  Usd cost_of(Seconds length) const { return cost.of(length, extra_nodes); }
  // The deadline counts from day 0, and the run begins only once the nodes are there.
  double deadline_probability() const {
    const std::optional<Seconds>& deadline = design.spec.goal.deadline;
    return deadline ? replays.probability_by(*deadline - design.cluster.start_delay) : 1;
  }
};

Value run_to_value(const RunAnswer& answer) {
  const RunReplays& replays = answer.replays;
  const Value mean = to_value(RunEstimate{.breakdown = replays.mean});
  Value quantiles = Value::list();
  for (const double chance : kChances) {
    const Seconds length = replays.quantile(chance);
    quantiles.push(Value::map({{"probability", chance},
                               {"days", length / kDay},
                               {"cost_usd", answer.cost_of(length) / kUsd}}));
  }
  Value changes = Value::list();
  for (const RunTrial& trial : answer.trials) {
    changes.push(Value::map({{"change", trial.change},
                             {"saved_days", trial.sooner / kDay},
                             {"saved_usd", trial.saved / kUsd},
                             {"priced", trial.priced}}));
  }
  const RunEstimate& planned = answer.planned();
  return Value::map(
      {{"days_p50", replays.quantile(0.5) / kDay},
       {"days_p90", replays.quantile(0.9) / kDay},
       {"deadline_probability", answer.deadline_probability()},
       {"goodput", replays.mean.training / replays.mean.total()},
       {"expected_failures", replays.mean_failures},
       {"replays", replays.finishes.size()},
       {"quantiles", std::move(quantiles)},
       {"breakdown_days", *mean.find("breakdown_days")},
       {"changes", std::move(changes)},
       {"plan", Value::map({{"days_p50", planned.p50 / kDay},
                            {"days_p90", planned.p90 / kDay},
                            {"deadline_probability", planned.deadline_probability}})}});
}

std::string breakdown_text(const RunBreakdown& mean) {
  TextTable table("lrr");
  table.add({"Cause", "Time", "Share"});
  for (const auto& [label, time] : {std::pair("training", mean.training),
                                    {"waiting for data", mean.waiting_for_data},
                                    {"saving checkpoints", mean.checkpoints},
                                    {"work done again", mean.lost_work},
                                    {"restarts", mean.restarts},
                                    {"waiting for repairs", mean.waiting_for_repair}}) {
    if (time > Seconds())
      table.add({label, format_duration(time), format_percent(time / mean.total())});
  }
  return table.render();
}

std::string trials_text(const std::vector<RunTrial>& trials) {
  TextTable table("lll");
  table.add({"Change", "Finish", "Cost"});
  for (const RunTrial& trial : trials) {
    std::string money = trial.saved > Usd() ? "saves " + format_usd(trial.saved)
                                            : "costs " + format_usd(-trial.saved) + " more";
    if (std::abs(trial.saved / kUsd) < 1) money = "the same";
    table.add({trial.change,
               trial.sooner < kSecond ? "no sooner" : format_duration(trial.sooner) + " sooner",
               money + (trial.priced ? "" : ", before its own price")});
  }
  return table.render();
}

std::string deadline_in_words(const RunAnswer& answer) {
  const Design& design = answer.design;
  if (!design.spec.goal.deadline) return "";
  const Seconds delay = design.cluster.start_delay;
  return fmt::format(
      " Of {}, {} meet the deadline of {}{}.",
      counted(std::ssize(answer.replays.finishes), "replay"),
      format_percent(answer.deadline_probability()), format_duration(*design.spec.goal.deadline),
      delay > Seconds() ? ", after a wait of " + format_duration(delay) + " for the nodes" : "");
}

std::string run_text(const RunAnswer& answer) {
  const RunReplays& replays = answer.replays;
  TextTable table("rrrr");
  table.add({"Chance", "Done within", "For at most", "The plan says"});
  for (const double chance : kChances) {
    const Seconds length = replays.quantile(chance);
    table.add({format_integer(std::lround(100 * chance)) + '%', format_duration(length),
               format_usd(answer.cost_of(length)),
               format_duration(answer.planned().finish.quantile(chance))});
  }
  return paragraph(fmt::format("The run of {} takes {}, and at most {} nine times in ten.{}",
                               answer.design.spec.name, format_duration(replays.quantile(0.5)),
                               format_duration(replays.quantile(0.9)), deadline_in_words(answer))) +
         '\n' + table.render() +
         section(fmt::format("On average, with {} failures", format_number(replays.mean_failures)),
                 breakdown_text(replays.mean)) +
         section("What a change would buy, on average", trials_text(answer.trials));
}

Outcome simulate(const Arguments& arguments, const Design& design, const PlannedWork& work) {
  FlagReader flags(arguments);
  RunModel model = read_model(flags, design, work);
  const Cluster cluster = cluster_of(design, work);
  int count = kUsualReplays;
  uint64_t seed = 1;
  flags.read("--replays", count, {.min = 1, .max = kMostReplays});
  flags.read("--seed", seed);
  Findings warnings;
  Result<FaultLog> log;
  if (const std::optional<std::string> path = arguments.one("--faults")) {
    log = read_log(*path, flags);
    if (!log) return failure(log.error(), flags.errors);
    model.failures.log = &*log;
    model.failures.log_copies = 1.0 * cluster.nodes / read_logged_nodes(flags, *log, warnings);
  } else if (flags.has("--fault-nodes")) {
    flags.misused("--fault-nodes", "`--fault-nodes` describes a log, and none is given",
                  "add `--faults FILE`, or leave it out");
  }
  if (!flags.errors.empty()) return failure(flags.errors);

  ProgressBar bar("Replaying");
  const Result<RunReplays> replays =
      replay_run(model, count, seed, [&](double share) { bar.update(share / 3); });
  if (!replays) return failure(replays.error());
  const RunCost cost(design.cost, work.run, design.spec.goal.confidence, cluster.all_nodes());
  const int extra_nodes = model.spare_nodes - cluster.spare_nodes;
  const Result<std::vector<RunTrial>> trials = run_trials(model, *replays, cost, extra_nodes, seed);
  if (!trials) return failure(trials.error());
  const RunAnswer answer{design, *replays, *trials, cost, extra_nodes};
  return {.text = run_text(answer), .json = run_to_value(answer), .findings = std::move(warnings)};
}

Outcome run_replays(const Arguments& arguments) { return simulate_job(arguments, simulate); }

}  // namespace

Command simulate_run_command() {
  return {.name = "simulate run",
          .summary = "Replay the whole run many times, with failures, checkpoints and repairs",
          .example =
              "railyard simulate run design.json\n"
              "railyard simulate run design.json --faults fault_trace.json --fault-nodes 400",
          .options =
              {design_option(),
               {"--replays", "N", "how many times to replay the run (default 10,000)"},
               {"--failure-rate", "N",
                "failures in 1,000 days of a node of 8 GPUs (default the design's)"},
               {"--faults", "FILE", "a log from which to take failures and repair times"},
               {"--fault-nodes", "N",
                "nodes that the fault log watched (default those that failed in it)"},
               {"--spares", "N", "spare nodes (default the design's)"},
               {"--repair", "TIME", "the time until a failed node is back (default the design's)"},
               {"--restart", "TIME",
                "the time to notice a failure, reschedule and initialise (default the design's)"},
               {"--detection", "TIME",
                "further time for which each failure goes unnoticed, as a hang does (default 0)"},
               {"--checkpoint-interval", "TIME",
                "training time between checkpoints (default the design's)"},
               {"--blocking", "", "stop training until each checkpoint is safe"},
               {"--exact-step", "", "leave out the error of the predicted step time"}},
          .run = run_replays};
}

}  // namespace railyard
