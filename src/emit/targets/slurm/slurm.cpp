#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "design/deployment.h"
#include "design/design.h"
#include "design/reclaiming.h"
#include "emit/launch/checkpoint_plan.h"
#include "emit/markdown.h"
#include "emit/static_files.h"
#include "emit/targets/slurm/acceptance_env.h"
#include "emit/targets/slurm/configuration.h"
#include "emit/targets/slurm/jobs.h"
#include "emit/targets/slurm/placement.h"
#include "emit/targets/targets.h"

namespace railyard {
namespace {

std::string partition_table(const std::vector<Partition>& partitions) {
  constexpr size_t kMostNamed = 8;
  std::vector<std::vector<std::string>> rows{{"Partition", "For", "Default time limit"}};
  for (const Partition& partition : partitions) {
    std::vector<std::string> jobs = partition.jobs;
    if (jobs.size() > kMostNamed) {
      jobs.resize(kMostNamed);
      jobs.back() = counted(std::ssize(partition.jobs) - std::ssize(jobs) + 1, "other");
    }
    rows.push_back({fmt::format("`{}`", partition.name), markdown_text(join(jobs, ", ")),
                    partition.default_time ? format_duration(*partition.default_time) : "none"});
  }
  return "\nEvery partition has all the nodes, and a later one goes first. Nothing is preempted.\n"
         "Give each job its own `--time`, so that short ones can fill gaps.\n\n" +
         markdown_table(rows);
}

std::string checkpoint_note(const Design& design, const CheckpointPlan& plan) {
  const char* place =
      plan.saves_to_scratch ? "each node's drives, and its shards are gathered in " : "";
  return fmt::format(
      "With `railyard` on the nodes' PATH, a checkpoint is saved to {}the shared folder, and the "
      "job resumes from the newest whole one. {} Without railyard, the job saves to the shared "
      "folder, and nothing is checked, pruned or archived.",
      place, retention_in_words(design, plan));
}

std::string burn_in_note(const Design& design) {
  const Seconds time = design.acceptance.burn_in;
  const std::string text =
      "`acceptance.sbatch` holds every node, and its burn-in takes " + format_duration(time);
  if (!why_committed(design).empty()) return text + '.';
  const Outlay& outlay = design.cost.outlay;
  return fmt::format("{}, which is {} of rent. `BURN_IN_S` changes that.", text,
                     format_usd(outlay.paid_by(time, 1) - outlay.paid_by(Seconds{}, 1)));
}

// What is particular to this design; the steps are the same for all.
std::string readme(const Design& design, const Deployment& deployment,
                   const SlurmTopology& topology, const JobPlacement& job, const Launch& launch) {
  std::vector<std::string> notes{
      fmt::format("{} with the spares, and the controller `{}`, for Slurm {} or later.",
                  counted(std::ssize(deployment.nodes), "node"), deployment.controller,
                  design.spec.deploy.slurm_version),
      topology.summary,
      launch.program.empty()
          ? "The design has no model, so name your program: `sbatch train.sbatch train.py`."
          : fmt::format("`train.sbatch` takes {} with {} each.", counted(job.nodes, "node"),
                        counted(job.gpus_per_node, "GPU"))};
  if (design.acceptance.burn_in > Seconds{}) notes.push_back(burn_in_note(design));
  if (job.nodes > 1 && !deployment.rdma_devices.empty() && !deployment.rdma_devices_known) {
    notes.emplace_back(
        "NCCL is not told which adapters are the compute network's, and may also use the storage "
        "network's. List them as `deploy.rdma_devices`.");
  }
  if (!job.caveat.empty()) notes.push_back(job.caveat);
  if (!topology.domains.empty()) {
    notes.emplace_back(topology.blocks
                           ? "NVLink between nodes needs the `nvidia-imex` service on each."
                           : "NVLink between nodes needs the `nvidia-imex` service on each, and an "
                             "IMEX channel that jobs may open.");
  }
  if (!design.spec.deploy.image.empty()) {
    notes.emplace_back(
        "Jobs run in a container. Install Enroot and Pyxis on every host, and copy "
        "`plugstack.conf` too. Add any data outside the two mounts to `MOUNTS` in `job.env`.");
  }
  notes.push_back(checkpoint_note(design, checkpoint_plan(design, deployment, launch)));
  notes.insert(notes.end(), launch.notes.begin(), launch.notes.end());
  std::string text = fmt::format("# Slurm for {}\n\n", markdown_text(design.spec.name));
  for (const std::string& note : notes) text += fmt::format("- {}\n", note);
  if (design.mix) text += partition_table(partitions_of(design));
  return text + '\n' + static_text("slurm/steps.md");
}

}  // namespace

Emission emit_slurm(const Design& design) {
  const Deployment deployment = deployment_of(design);
  const SlurmTopology topology = slurm_topology(design, deployment);
  const JobPlacement job = job_placement(design, topology);
  const Launch launch =
      design.work ? launch_of(design, deployment) : Launch{.program = design.spec.deploy.program};

  std::vector<EmittedFile> files{{"README.md", readme(design, deployment, topology, job, launch)}};
  const auto add = [&](const std::vector<EmittedFile>& more) {
    files.insert(files.end(), more.begin(), more.end());
  };
  add(configuration_files(design, deployment, topology));
  add(static_files("slurm/setup"));
  if (!design.spec.deploy.image.empty()) {
    files.push_back({"plugstack.conf", static_text("slurm/plugstack.conf")});
  }
  add(job_files(design, deployment, job, launch));
  files.push_back({"acceptance.env", acceptance_env(design, deployment, topology)});
  return files;
}

}  // namespace railyard
