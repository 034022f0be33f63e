// The check `collectives` of `verify`.
#include <algorithm>
#include <deque>
#include <limits>
#include <set>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/collectives/blame.h"
#include "check/collectives/bus_floors.h"
#include "check/collectives/run_health.h"
#include "check/nodes/gpu_faults.h"
#include "check/verify/check.h"
#include "design/design.h"

namespace railyard {
namespace {

class CollectivesCheck {
 public:
  explicit CollectivesCheck(Examination& examination)
      : design_(examination.design),
        hints_(examination.hints),
        roster_(examination.roster),
        strangers_(examination.strangers),
        standard_(bus_standard_of(design_)) {}

  CheckResult run(std::span<const EvidenceFile> files) && {
    for (const EvidenceFile& file : files) read(file);
    const int64_t runs = std::ssize(verdicts_);
    compare_with_peers(verdicts_);
    for (Blame& blame : blame_for(verdicts_)) {
      Fault fault{std::move(blame.finding)};
      for (const std::string& host : blame.hosts) {
        if (const std::optional<int> node = roster_.find(host)) fault.nodes.push_back(*node);
      }
      result_.faults.push_back(std::move(fault));
    }
    add_notes();
    if (runs == 0) return std::move(result_);
    note_untested();
    result_.seen.assign(seen_.begin(), seen_.end());
    // A run of the job's size leaves the spares out, but tests of single nodes and pairs do not.
    if (fewest_nodes_ >= design_.cluster.nodes) result_.may_lack = design_.cluster.spare_nodes;
    result_.summary = counted(runs, "run") + " on " + counted(std::ssize(seen_), "node");
    if (least_share_) {
      result_.summary +=
          fmt::format("; the slowest is at {} of its floor", format_percent(*least_share_));
    }
    return std::move(result_);
  }

 private:
  void read(const EvidenceFile& file) {
    auto runs =
        file.open().and_then([&](TextStream text) { return read_collective_runs(text, hints_); });
    if (!runs) {
      append(result_.unreadable, std::move(runs.error()));
      return;
    }
    for (CollectiveRun& run : *runs) {
      if (const std::string reason = why_foreign(run); !reason.empty()) {
        notes_.push_back({Severity::kError, "other-cluster", file.path,
                          fmt::format("{} is not of this design: {}", run.title(), reason),
                          "give the logs of this cluster, or its own design", run.log.start});
      }
      RunVerdict verdict = judge(runs_.emplace_back(std::move(run)));
      verdict.hosts = hosts_of(*verdict.run, file);
      verdicts_.push_back(std::move(verdict));
    }
  }

  int gpus_per_node() const { return standard_.platform.network.gpus_per_node; }

  // Hosts that are named and too many are reported by name, as in any check.
  std::string why_foreign(const CollectiveRun& run) const {
    if (is_another_model(run.log.device, design_.resolved.gpu)) {
      return fmt::format("it ran on `{}`, and the design has `{}`", abbreviate(run.log.device),
                         abbreviate(design_.resolved.gpu.name));
    }
    const int nodes = run.nodes(gpus_per_node());
    if (nodes <= roster_.size() || nodes == std::ssize(run.log.hosts)) return "";
    return fmt::format("the design has {}",
                       counted(int64_t{roster_.size()} * gpus_per_node(), "GPU"));
  }

  // A run on a part of each node does not load the network as a job does.
  void note_tested(const CollectiveRun& run) {
    const int nodes = run.nodes(gpus_per_node());
    if (run.ranks == nodes * gpus_per_node()) tested_.emplace(nodes, modelled_collective(run));
  }

  RunVerdict judge(const CollectiveRun& run) {
    append(notes_, run.notes);
    if (std::optional<Finding> ailment = ailment_of(run)) {
      note_tested(run);
      return {&run, {}, std::move(ailment), true};
    }
    append(notes_, doubts_about(run));
    const auto reading = read_against(standard_, run);
    if (!reading) {
      notes_.push_back({Severity::kWarning, "no-bandwidth-verdict", run.log.start.source->name,
                        fmt::format("{} finished, but its speed is not judged: {}", run.title(),
                                    reading.error()),
                        "the acceptance job of `railyard emit slurm` makes runs that have floors",
                        run.log.start});
      return {&run};
    }
    note_tested(run);
    least_share_ = std::min(least_share_.value_or(reading->share()), reading->share());
    if (reading->share() >= 1) return {&run};
    Finding finding = below_floor(standard_, run, *reading);
    if (run.collective_inferred()) finding.message += "; its collective is inferred";
    return {&run, {}, std::move(finding), false, reading->share()};
  }

  // In a container, a lone host's name may say less than the file's path.
  std::optional<int> node_of(const std::string& host, bool alone, const EvidenceFile& file) {
    const std::optional<int> node =
        alone && host == "localhost" ? std::nullopt : roster_.admit(host);
    return node || !alone ? node : roster_.admit(file);
  }

  // Where the log does not list all its hosts, the rest are taken to be the design's first nodes.
  std::vector<std::string> hosts_of(const CollectiveRun& run, const EvidenceFile& file) {
    const int count = run.nodes(gpus_per_node());
    std::set<int> nodes;
    std::vector<std::string> names;
    for (const std::string& host : run.log.hosts) {
      if (const std::optional<int> node = node_of(host, count == 1, file)) {
        nodes.insert(*node);
      } else {
        names.push_back(host);
        strangers_.add(host, file);
      }
    }
    if (run.log.hosts.empty() && count == 1) {
      if (const std::optional<int> node = roster_.admit(file)) nodes.insert(*node);
    }
    const size_t wanted = count - names.size();
    for (int node = 0; node < roster_.size() && nodes.size() < wanted; ++node) nodes.insert(node);
    for (const int node : nodes) names.push_back(roster_.seen_as(node));
    seen_.insert(nodes.begin(), nodes.end());
    if (count > 0) fewest_nodes_ = std::min(fewest_nodes_, count);
    return names;
  }

  void add_notes() {
    for (Finding& note : one_of_each_code(notes_)) {
      const bool is_gap = note.code == "no-bandwidth-verdict" && !least_share_;
      result_.faults.push_back({std::move(note), {}, is_gap});
    }
  }

  // A contract's floor takes its own collective. Any collective tests the cluster as a whole.
  bool is_tested(const CollectiveFloor& floor) const {
    return std::ranges::any_of(tested_, [&](const auto& run) {
      const auto& [nodes, collective] = run;
      const bool spans = floor.span == Span::kCluster ? nodes >= floor.nodes : nodes == floor.nodes;
      return spans && (!floor.bus.from_spec || collective == floor.collective);
    });
  }

  void note_untested() {
    if (std::ssize(seen_) < design_.cluster.nodes) return;  // which is an error already
    std::set<std::string> lacking;
    for (const CollectiveFloor& floor : standard_.floors) {
      if ((!floor.bus.from_spec && floor.span != Span::kCluster) || is_tested(floor)) continue;
      const std::string nodes = counted(floor.nodes, "node");
      lacking.insert(floor.bus.from_spec ? fmt::format("the contract's floor for {} on {}",
                                                       name_of(floor.collective), nodes)
                                         : fmt::format("the floors for {} together", nodes));
    }
    if (lacking.empty()) return;
    result_.faults.push_back(
        {{Severity::kWarning, "collectives-untested", "collectives",
          "no run tests " + list_in_words({lacking.begin(), lacking.end()}, "or"),
          "run nccl-tests on that many nodes, with a rank on every GPU and `-e 8G`"},
         {},
         true});
  }

  const Design& design_;
  const ReadingHints& hints_;
  Roster& roster_;
  StrangeHosts& strangers_;
  BusStandard standard_;
  std::deque<CollectiveRun> runs_;  // which the verdicts point into
  std::vector<RunVerdict> verdicts_;
  std::set<int> seen_;
  Findings notes_;
  std::optional<double> least_share_;
  int fewest_nodes_ = std::numeric_limits<int>::max();
  std::set<std::pair<int, std::optional<Collective>>> tested_;  // by the nodes in the run
  CheckResult result_;
};

std::string irrelevance(const Design& design) {
  const bool lone = design.resolved.equipment.shape().gpus * design.as_cluster().all_nodes() < 2;
  return lone ? "the design has one GPU" : "";
}

CheckResult run_check(Examination& examination, std::span<const EvidenceFile> files) {
  return CollectivesCheck(examination).run(files);
}

}  // namespace

std::vector<Check> collective_checks() {
  return {{"collectives", {kNcclFormat}, "a log of nccl-tests", run_check, irrelevance}};
}

}  // namespace railyard
