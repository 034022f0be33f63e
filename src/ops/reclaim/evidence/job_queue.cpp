#include "ops/reclaim/evidence/job_queue.h"

#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/format.h"
#include "base/process.h"
#include "base/text.h"
#include "ops/reclaim/surroundings.h"

namespace railyard {
namespace {

// Any other state counts as work, even one that a later Slurm adds.
bool has_ended(std::string_view line) {
  constexpr auto kEnds =
      std::to_array<std::string_view>({"BOOT_FAIL", "CANCELLED", "COMPLETED", "DEADLINE", "FAILED",
                                       "NODE_FAIL", "OUT_OF_MEMORY", "PREEMPTED", "TIMEOUT"});
  const std::vector<std::string_view> words = split(line, ' ');
  return words.size() == 2 && std::ranges::find(kEnds, words[1]) != kEnds.end();
}

std::vector<std::string> listing(const std::string& squeue) {
  std::vector<std::string> command{"env"};
  // With these in a profile, `squeue` lists only some jobs, or another cluster's.
  for (const char* filter : {"SQUEUE_ACCOUNT", "SQUEUE_LICENSES", "SQUEUE_NAMES",
                             "SQUEUE_PARTITION", "SQUEUE_QOS", "SQUEUE_USERS", "SLURM_CLUSTERS"}) {
    command.insert(command.end(), {"-u", filter});
  }
  command.insert(command.end(), {squeue, "--all", "--noheader", "--states=all", "--format=%i %T"});
  return command;
}

Findings unreadable(const std::string& why) {
  return {{.code = "queue-unreadable",
           .subject = "--squeue",
           .message = "Slurm's queue could not be read: " + why,
           .remedy = "check that `squeue` works here, as this user"}};
}

}  // namespace

Findings obstacles_in_queue(const std::string& squeue) {
  const Result<ProcessResult> done = run_process(listing(squeue));
  if (!done) return unreadable(replace_all(done.error().front().code, "-", " "));
  if (done->exit_code != 0 || lower(done->errors).find("error") != std::string::npos) {
    const std::string said = abbreviate(trim(done->errors), 200);
    return unreadable(said.empty() ? fmt::format("exit code {}", done->exit_code) : said);
  }
  return obstacles_in_listing(done->output);
}

Findings obstacles_in_listing(std::string_view listed) {
  std::vector<std::string_view> jobs = split(listed, '\n');
  std::erase_if(jobs, [](auto line) { return trim(line).empty() || has_ended(trim(line)); });
  if (jobs.empty()) return {};
  return {reason_to_keep(
      "jobs-in-queue",
      fmt::format("Slurm has {} that {} not ended, such as `{}`", counted(std::ssize(jobs), "job"),
                  jobs.size() == 1 ? "has" : "have", abbreviate(trim(jobs.front()))))};
}

}  // namespace railyard
