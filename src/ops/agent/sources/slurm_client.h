// Asks Slurm about this node, through its own commands.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "ops/agent/readings.h"

namespace railyard {

struct SlurmNodeView {
  std::vector<std::string> flags{};  // such as IDLE and DRAIN
  std::string reason{};              // without who gave it and when

  bool is(std::string_view flag) const;
};

// Of `squeue`: a line of `ID|START|UID|USER` for each job.
Result<NodeJobs> read_slurm_queue(std::string_view listed);
// Of `scontrol show node NAME`.
Result<SlurmNodeView> read_slurm_node(std::string_view shown);
// Adds what `scontrol --details show job ID` says of the job on `node`.
void read_slurm_job(std::string_view shown, const std::string& node, NodeJob& job);

struct SlurmPrograms {
  std::string squeue{};
  std::string scontrol{};
};

class SlurmNodeClient {
 public:
  // `timeout` is for each command.
  SlurmNodeClient(SlurmPrograms programs, std::string node, Seconds timeout);

  // Those that are running here, each with only what tells it from the others.
  Result<NodeJobs> running_jobs() const;
  // With their details, which are asked for once. A host without Slurm has none.
  Result<NodeJobs> described_jobs();

  Result<SlurmNodeView> node() const;
  Result<void> drain(const std::string& reason) const;
  Result<void> resume() const;
  Result<void> requeue(const std::string& job_id) const;

 private:
  Result<std::string> run(const std::vector<std::string>& command) const;

  SlurmPrograms programs_;
  std::string node_;
  Seconds timeout_;
  std::map<std::string, NodeJob> described_;
};

}  // namespace railyard
