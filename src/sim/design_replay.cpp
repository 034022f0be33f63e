#include "sim/design_replay.h"

namespace railyard {
namespace {

bool is_healthy(const StepWhatIf& what_if) {
  const FabricFaults& faults = what_if.scenario.faults;
  return faults.named.empty() && faults.random_links == 0 && faults.packet_loss == 0 &&
         !what_if.scenario.scattered && what_if.gpu_speeds.empty() &&
         what_if.background_load == 0 && what_if.checkpoint_rate == BytesPerSecond();
}

}  // namespace

Platform platform_of(const Design& design) {
  return {design.resolved.gpu, network_profile(design.resolved.equipment, design.networks)};
}

Finding no_job() {
  return {.code = "no-job",
          .subject = "DESIGN",
          .message = "this design has no model, so it has no step and no run",
          .remedy = "use `railyard simulate collective`, or plan with a `model`"};
}

Result<StepStudy> study_step(const Design& design, const PlannedWork& work,
                             const StepWhatIf& what_if) {
  const Platform platform = platform_of(design);
  const StepSubject subject{work.job, work.layout, platform, design.networks,
                            design.resolved.calibration};
  const double replays = is_healthy(what_if) ? 1 : 2;
  const auto replay = [&](StepWhatIf trial, double done) {
    trial.progress = [&](double share) {
      if (what_if.progress) what_if.progress((done + share) / replays);
    };
    return replay_step(subject, trial);
  };
  Result<StepReplay> troubled = replay(what_if, 0);
  if (!troubled) return fail(std::move(troubled.error()));
  StepStudy study{.replay = std::move(*troubled), .estimate = work.step.time};
  if (is_healthy(what_if)) return study;
  Scenario healthy = what_if.scenario;
  healthy.faults = {};
  healthy.scattered = false;
  if (const Result<StepReplay> baseline = replay({healthy}, 1)) study.healthy = baseline->time;
  return study;
}

Value study_to_value(const StepStudy& study) {
  const StepReplay& replay = study.replay;
  return Value::map({{"time_s", replay.time / kSecond},
                     {"healthy_time_s", study.healthy.value_or(replay.time) / kSecond},
                     {"estimate_time_s", study.estimate / kSecond},
                     {"routing", name_of(replay.routing.kind)},
                     {"hottest_links", hottest_to_value(replay.hottest)}});
}

Value hottest_to_value(const std::vector<HotLink>& links) {
  Value list = Value::list();
  for (const HotLink& link : links) {
    list.push(Value::map(
        {{"link", link.name}, {"busy_share", link.busy}, {"carried_bytes", link.carried / kByte}}));
  }
  return list;
}

}  // namespace railyard
