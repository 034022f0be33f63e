// `railyard simulate step`: replays one step of a design, healthy or under a what-if.
#include <algorithm>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/output_file.h"
#include "cli/progress_bar.h"
#include "cli/simulate/flags.h"
#include "cli/views/page.h"
#include "sim/step/chrome_trace.h"

namespace railyard {
namespace {

StepWhatIf read_what_if(FlagReader& flags, const Design& design, const Layout& layout) {
  StepWhatIf what_if{.scenario = read_scenario(flags)};
  for (const Value& given : flags.each("--slow-gpu")) {
    const auto [name, speed] = read_slowed("--slow-gpu", given, flags.errors);
    int rank = 0;
    read_into({name, "--slow-gpu", {.min = 0, .max = layout.gpus() - 1.0}, flags.errors}, rank);
    what_if.gpu_speeds[rank] = speed;
  }
  flags.read("--background-load", what_if.background_load, kFraction);
  const StorageTier* files = design.storage.tier(StorageKind::kParallelFileSystem);
  if (flags.has("--checkpoint-traffic") && files != nullptr)
    what_if.checkpoint_rate = files->provided.write;
  return what_if;
}

std::string against(Seconds time, Seconds other) {
  return fmt::format("{}, so this is {}", format_duration(other), format_change(time / other));
}

Outcome show(const Design& design, const PlannedWork& work, const StepStudy& study) {
  const auto& [replay, healthy, estimate] = study;
  const bool stand_in = design.networks.compute.tiers.empty() && !replay.hottest.empty();
  Outcome outcome{.json = study_to_value(study)};
  outcome.text =
      paragraph(
          fmt::format("One step of {} takes {}.", design.spec.name, format_duration(replay.time))) +
      '\n' + labelled("Healthy", healthy ? against(replay.time, *healthy) : "") +
      labelled("Estimate", against(replay.time, estimate)) +
      labelled("Layout",
               fmt::format("{} on {}", summary(work.layout), counted(work.layout.gpus(), "GPU"))) +
      labelled(
          "Fabric",
          replay.hottest.empty()
              ? "not used: the job stays within NVLink"
              : routing_in_words(replay.routing) +
                    (stand_in ? ", on two rail-optimised tiers that stand in for the provider's"
                              : "")) +
      hottest_table(replay.hottest);
  return outcome;
}

Outcome simulate(const Arguments& arguments, const Design& design, const PlannedWork& work) {
  FlagReader flags(arguments);
  StepWhatIf what_if = read_what_if(flags, design, work.layout);
  if (!flags.errors.empty()) return failure(flags.errors);
  ProgressBar bar("Simulating");
  what_if.progress = [&](double share) { bar.update(share); };
  const Result<StepStudy> study = study_step(design, work, what_if);
  if (!study) return simulation_failure(study.error());

  Outcome outcome = show(design, work, *study);
  if (const std::optional<std::string> path = arguments.one("--trace")) {
    const Result<void> saved =
        write_atomically(*path, write_json(chrome_trace(study->replay, work.layout)));
    if (!saved) return failure(saved.error());
    outcome.text += fmt::format("\nSaved the trace as {}; Perfetto opens it.\n", printable(*path));
  }
  return outcome;
}

Outcome run_step(const Arguments& arguments) {
  const Result<void> safe = check_output(arguments, arguments.all("DESIGN"), "--trace");
  return safe ? simulate_job(arguments, simulate) : failure(safe.error());
}

}  // namespace

Command simulate_step_command() {
  std::vector<Option> options{design_option(),
                              {"--trace", "FILE", "save a Chrome trace, which Perfetto opens"}};
  std::ranges::move(scenario_options(), std::back_inserter(options));
  options.push_back({"--slow-gpu", "RANK=SHARE",
                     "a GPU that runs at this share of its speed, such as 17=0.7", false, true});
  options.push_back({"--background-load", "SHARE",
                     "another job's traffic across the spines, as a share of the ports at full "
                     "rate (default 0)"});
  options.push_back(
      {"--checkpoint-traffic", "", "write a checkpoint over the compute fabric during the step"});
  return {.name = "simulate step",
          .summary = "Replay one step's schedule and traffic, healthy or with faults",
          .example =
              "railyard simulate step design.json --trace step.json\n"
              "railyard simulate step design.json --fail spine001 --slow-gpu 17=0.7",
          .options = std::move(options),
          .run = run_step};
}

}  // namespace railyard
