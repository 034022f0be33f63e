#include "ops/agent/sources/slurm_client.h"

#include <algorithm>
#include <cstdlib>

#include "base/digits.h"
#include "base/encoding.h"
#include "base/process.h"
#include "base/text.h"
#include "ops/agent/sources/file_tail.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

constexpr auto kNowhere = std::string_view::npos;
constexpr size_t kMostJobs = 256;
constexpr int kMostGpus = 1'024;
constexpr size_t kLongestLabel = 100;

// From after `key` up to `end`.
std::string_view field(std::string_view line, std::string_view key, char end = ' ') {
  const size_t place = line.find(key);
  if (place == kNowhere) return {};
  line.remove_prefix(place + key.size());
  return line.substr(0, line.find(end));
}

// One byte that is not UTF-8 would make Prometheus refuse the whole page.
std::string label_of(std::string_view bytes) {
  const Result<Source> text = decode_source("", bytes);
  return text ? abbreviate((*text)->text, kLongestLabel) : "?";
}

// Slurm is asked for UTC, and does not say so. It has words such as `N/A` for no time.
std::string start_of(std::string_view cell) {
  return !cell.empty() && is_digit(cell.back()) ? label_of(cell) + 'Z' : "";
}

// gpu:h100:6(IDX:0-3,6,7), among any other resources.
std::vector<int> gpus_in(std::string_view resources) {
  std::vector<int> gpus;
  for (std::string_view resource : split(resources, ')')) {
    if (resource.starts_with(',')) resource.remove_prefix(1);
    if (!resource.starts_with("gpu") && resource.find(",gpu") == kNowhere) continue;
    for (const std::string_view range : split(field(resource, "(IDX:"), ',')) {
      const std::optional<int> first = parse_digits(range.substr(0, range.find('-')));
      const std::optional<int> last = parse_digits(range.substr(range.find('-') + 1));
      if (!first || !last || *last >= kMostGpus) continue;
      for (int gpu = *first; gpu <= *last && gpus.size() < kMostGpus; ++gpu) gpus.push_back(gpu);
    }
  }
  return gpus;
}

bool names(std::string_view hostlist, const std::string& node) {
  const auto nodes = expand_hostlists({std::string(hostlist)});
  return nodes && std::ranges::count(*nodes, node) > 0;
}

}  // namespace

bool SlurmNodeView::is(std::string_view flag) const { return std::ranges::count(flags, flag) > 0; }

Result<NodeJobs> read_slurm_queue(std::string_view listed) {
  NodeJobs jobs;
  for (const std::string_view line : split(trim(listed), '\n')) {
    if (line.empty() || jobs.size() == kMostJobs) continue;
    const std::vector<std::string_view> cells = split(line, '|');
    if (cells.size() != 4 || !parse_digits(cells[0])) {
      return unreadable("squeue", "it printed `" + abbreviate(line) + "`");
    }
    jobs.push_back({.id = std::string(cells[0]),
                    .started = start_of(cells[1]),
                    .user = label_of(cells[3]),
                    .user_id = std::strtoll(std::string(cells[2]).c_str(), nullptr, 10)});
  }
  return jobs;
}

Result<SlurmNodeView> read_slurm_node(std::string_view shown) {
  SlurmNodeView node;
  for (const std::string_view indented : split(shown, '\n')) {
    const std::string_view line = trim(indented);
    if (line.starts_with("State=") && node.flags.empty()) {
      for (const std::string_view flag : split(field(line, "State="), '+')) {
        // Older versions mark a state with signs, as in DOWN*.
        node.flags.emplace_back(flag.substr(0, flag.find_first_of("*~#!%$@^-")));
      }
    } else if (line.starts_with("Reason=") && node.reason.empty()) {
      const std::string_view reason = field(line, "Reason=", '\n');
      node.reason = reason.ends_with(']') ? reason.substr(0, reason.rfind(" [")) : reason;
    }
  }
  if (node.flags.empty()) return unreadable("scontrol show node", "it gives no state");
  return node;
}

void read_slurm_job(std::string_view shown, const std::string& node, NodeJob& job) {
  job.name = label_of(field(shown, " JobName=", '\n'));
  bool runs_script = false;
  std::string_view log;
  for (const std::string_view indented : split(shown, '\n')) {
    const std::string_view line = trim(indented);
    if (line.starts_with("BatchHost=")) runs_script = field(line, "BatchHost=") == node;
    if (line.starts_with("StdOut=")) log = field(line, "StdOut=", '\n');
    if (line.starts_with("Nodes=") && names(field(line, "Nodes="), node)) {
      job.gpus = gpus_in(field(line, " GRES="));
    }
  }
  if (runs_script && log != "/dev/null") job.log = log;
}

SlurmNodeClient::SlurmNodeClient(SlurmPrograms programs, std::string node, Seconds timeout)
    : programs_(std::move(programs)), node_(std::move(node)), timeout_(timeout) {}

Result<std::string> SlurmNodeClient::run(const std::vector<std::string>& command) const {
  return output_of(command, {.timeout = timeout_,
                             .most_output = 4 * kMB,
                             .environment = {"SLURM_TIME_FORMAT=standard", "TZ=UTC"}});
}

Result<NodeJobs> SlurmNodeClient::running_jobs() const {
  // No field here is a user's own text.
  const Result<std::string> listed =
      run({programs_.squeue, "--noheader", "--all", "--states=RUNNING", "--nodelist=" + node_,
           "--format=%A|%S|%U|%u"});
  if (!listed) return fail(listed.error());
  return read_slurm_queue(*listed);
}

Result<NodeJobs> SlurmNodeClient::described_jobs() {
  Result<NodeJobs> jobs = running_jobs();
  if (!jobs) return jobs.error().front().code == "cannot-run" ? NodeJobs() : jobs;
  std::map<std::string, NodeJob> described;
  for (NodeJob& job : *jobs) {
    if (described_.contains(job.key())) {
      job = described_.at(job.key());
    } else {
      const Result<std::string> shown =
          run({programs_.scontrol, "--details", "show", "job", job.id});
      if (!shown) return fail(shown.error());
      // The id of an array's last task also stands for the whole array.
      const size_t own = std::min(shown->find("JobId=" + job.id + ' '), shown->size());
      const std::string_view record = std::string_view(*shown).substr(own);
      read_slurm_job(record.substr(0, record.find("\n\nJobId=")), node_, job);
    }
    described[job.key()] = job;
  }
  described_ = std::move(described);
  return jobs;
}

Result<SlurmNodeView> SlurmNodeClient::node() const {
  return run({programs_.scontrol, "show", "node", node_}).and_then(read_slurm_node);
}

Result<void> SlurmNodeClient::drain(const std::string& reason) const {
  return run({programs_.scontrol, "update", "nodename=" + node_, "state=drain", "reason=" + reason})
      .map([](const std::string&) {});
}

Result<void> SlurmNodeClient::resume() const {
  return run({programs_.scontrol, "update", "nodename=" + node_, "state=resume"})
      .map([](const std::string&) {});
}

Result<void> SlurmNodeClient::requeue(const std::string& job_id) const {
  return run({programs_.scontrol, "requeue", job_id}).map([](const std::string&) {});
}

}  // namespace railyard
