#include "emit/launch/launch.h"

#include <fmt/core.h>

#include "base/format.h"
#include "emit/launch/recipe.h"
#include "emit/markdown.h"
#include "workload/launcher_rules.h"

namespace railyard {
namespace {

Launch own_program_launch(const Design& design) {
  const PlannedWork& work = design.work.value();
  const StepSchedule schedule = schedule_of(design);
  Launch launch;
  launch.program = {design.spec.deploy.shared_path + "/train.py"};
  launch.notes.push_back(fmt::format(
      "The step was measured with your own program, so it gets no arguments. The design has it "
      "take {} on each GPU at a time and {} a step, for {}, and save every {}.",
      counted(work.layout.micro_batch, "sample"), format_integer(work.job.global_batch_seqs),
      counted(schedule.steps, "step"), counted(schedule.between_saves, "step")));
  return launch;
}

Launch framework_launch(const Design& design, const Deployment& deployment) {
  switch (framework_of(design.work.value().job)) {
    case Framework::kMegatron:
      return megatron_launch(design, deployment);
    case Framework::kDeepSpeed:
      return deepspeed_launch(design, deployment);
    case Framework::kTorchtitan:
      return torchtitan_launch(design, deployment);
    case Framework::kOwnProgram:
      break;
  }
  return own_program_launch(design);
}

void note_stand_in(const Job& job, std::vector<std::string>& notes) {
  const std::string& id = job.software.id;
  if (job.measured || id == "megatron-core" || id == "torchtitan" || id == "deepspeed") return;
  const bool torchtitan = framework_of(job) == Framework::kTorchtitan;
  notes.insert(notes.begin(),
               fmt::format("The design was priced for {}, whose own settings railyard does not "
                           "write. These are the same job for {}, which may run at another speed.",
                           markdown_text(job.software.name),
                           torchtitan ? "torchtitan" : "today's Megatron-LM"));
}

// The catalog's name for the software that the settings are for.
std::string_view launcher_of(const Job& job) {
  const Framework framework = framework_of(job);
  if (framework == Framework::kDeepSpeed) return "deepspeed";
  return framework == Framework::kTorchtitan ? "torchtitan" : "megatron-core";
}

void note_refusals(const Job& job, const Layout& layout, std::vector<std::string>& notes) {
  const auto note = [&](std::string_view why, std::string_view change) {
    notes.push_back(fmt::format("**This will not start as planned:** {}. {}", why, change));
  };
  for (const Finding& refusal : launcher_refusals(job, layout, launcher_of(job))) {
    note(refusal.message,
         fmt::format("Change `{}`, unless your own build allows this.", refusal.subject));
  }
  if (job.lora_rank == 0) return;
  note(fmt::format("the design trains adapters of rank {}, and these settings train every weight",
                   job.lora_rank),
       "Give `deploy.program` a program that adds the adapters.");
}

// Google ships its NCCL settings with each release of its plugin, and checks them at the start.
void note_network(const Design& design, std::vector<std::string>& notes) {
  if (design.cluster.nodes == 1) return;
  const NetworkKind kind = design.networks.compute.kind;
  if (kind == NetworkKind::kTcpx) {
    notes.emplace_back(
        "GPUDirect-TCPX needs Google's NCCL plugin, its receive daemon and its own settings "
        "(`nccl-env-profile.sh` for TCPXO). Load them first, or NCCL falls back to plain TCP.");
  } else if (kind == NetworkKind::kRoce && design.cluster.hosting == "gcp") {
    notes.emplace_back(
        "Google's RoCE needs its gIB plugin: source `/usr/local/gib/scripts/set_nccl_env.sh` "
        "first.");
  } else if (kind == NetworkKind::kEfa || kind == NetworkKind::kSlingshot) {
    notes.emplace_back(
        "This network needs libfabric and the aws-ofi-nccl plugin, or NCCL falls back to plain "
        "TCP.");
  }
}

}  // namespace

Launch launch_of(const Design& design, const Deployment& deployment) {
  const Job& job = design.work.value().job;
  Launch launch = framework_launch(design, deployment);
  note_stand_in(job, launch.notes);
  note_refusals(job, design.work->layout, launch.notes);
  note_network(design, launch.notes);
  if (design.spec.deploy.program.empty()) {
    launch.notes.push_back(
        fmt::format("Each rank runs {}, which must be installed; `deploy.program` names another.",
                    markdown_text(launch.program.back())));
  } else {
    launch.program = design.spec.deploy.program;
  }
  return launch;
}

}  // namespace railyard
