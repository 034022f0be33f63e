#include "check/nodes/node_evidence.h"

#include <fmt/core.h>

#include "base/digits.h"
#include "base/format.h"
#include "base/text.h"
#include "check/gravest_first.h"
#include "readers/hostlist.h"

namespace railyard {

std::vector<Format> node_formats() {
  std::vector<Format> formats;
  // amd-smi's topology is also a list of its GPUs.
  for (const std::vector<Format>& group :
       {gpu_topology_formats(), gpu_report_formats(), burn_in_formats(), kernel_log_formats()}) {
    formats.insert(formats.end(), group.begin(), group.end());
  }
  formats.push_back(acceptance_steps_format());
  return formats;
}

std::vector<Check> node_checks() {
  return {gpus_check(), topology_check(), kernel_check(), burn_in_check(), steps_check()};
}

std::string gpus_in_words(std::vector<int> indices) {
  std::ranges::sort(indices);
  indices.erase(std::ranges::unique(indices).begin(), indices.end());
  std::vector<std::string> runs;
  for (size_t first = 0, last = 0; first < indices.size(); first = ++last) {
    while (last + 1 < indices.size() && indices[last + 1] == indices[last] + 1) ++last;
    runs.push_back(first == last ? std::to_string(indices[first])
                                 : fmt::format("{}-{}", indices[first], indices[last]));
  }
  return (indices.size() == 1 ? "GPU " : "GPUs ") + abbreviate(join(runs, ", "));
}

std::string hosts_in_words(const std::vector<std::string>& hosts) {
  return '`' + abbreviate(compress_hostlist(hosts), 200) + '`';
}

Finding wrong_gpu_count(int64_t seen, int designed, const Location& location) {
  return {.code = "gpu-count",
          .message = fmt::format("the driver sees {}, and the design has {}", counted(seen, "GPU"),
                                 designed),
          .remedy = seen < designed
                        ? "power-cycle the node; if `lspci` still lacks the GPU, have it replaced"
                        : "check that this is one node's report, and the node that was ordered",
          .location = location};
}

void HostFindings::add(const std::string& host, int node, Findings findings) {
  for (Finding& finding : findings) {
    const auto [entry, is_new] = by_message_.try_emplace(finding.message, groups_.size());
    if (is_new) groups_.push_back({std::move(finding)});
    if (!host.empty()) groups_[entry->second].hosts.emplace(node, host);
  }
}

std::vector<Fault> HostFindings::faults() && {
  std::vector<Fault> faults;
  for (Alike& group : groups_) {
    Fault& fault = faults.emplace_back(Fault{std::move(group.finding)});
    std::vector<std::string> hosts;
    for (const auto& [node, host] : group.hosts) {
      if (node >= 0) fault.nodes.push_back(node);
      hosts.push_back(node < 0 && parse_digits(host) ? "task" + host : host);
    }
    Finding& finding = fault.finding;
    if (!hosts.empty()) {
      finding.subject = compress_hostlist(hosts);
      finding.message = fmt::format("on {}, {}", hosts_in_words(hosts), finding.message);
    } else if (finding.subject.empty() && finding.location.source) {
      finding.subject = finding.location.source->name;
    }
  }
  return faults;
}

Findings HostFindings::findings() && {
  Findings findings;
  for (Fault& fault : std::move(*this).faults()) findings.push_back(std::move(fault.finding));
  return gravest_first(findings);
}

void NodeEvidence::add(int node, Findings findings) {
  findings_.add(examination_.roster.seen_as(node), node, std::move(findings));
}

CheckResult NodeEvidence::finish() && {
  result_.faults = std::move(findings_).faults();
  result_.seen.assign(seen_.begin(), seen_.end());
  return std::move(result_);
}

std::optional<int> NodeEvidence::node_of(const std::string& host, bool several,
                                         const EvidenceFile& file) {
  Roster& roster = examination_.roster;
  // The folder is the better witness: an exporter may give its container's name.
  const bool by_name = !host.empty() && (roster.find(host) || !parse_digits(host)) &&
                       (several || host_of_folder(file.path).empty());
  if (by_name) return examination_.node_of(host, file);
  // Each task of a launcher is as a file of its own.
  const std::optional<int> node =
      roster.admit(EvidenceFile{file.path + (several ? "#" + host : ""), file.format});
  if (!node) examination_.strangers.add("", file);
  return node;
}

void NodeEvidence::note_damaged(Findings errors, const EvidenceFile& file) {
  if (!host_of_folder(file.path).empty()) {
    if (const std::optional<int> node = examination_.node_of("", file)) damaged_.insert(*node);
  }
  append(result_.unreadable, std::move(errors));
}

}  // namespace railyard
