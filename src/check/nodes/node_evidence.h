// What the checks of nodes share: whose a report is, and one finding for one cause on many nodes.
#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "check/verify/check.h"

namespace railyard {

std::vector<Format> gpu_report_formats();
std::vector<Format> gpu_topology_formats();
std::vector<Format> kernel_log_formats();
std::vector<Format> burn_in_formats();
Format acceptance_steps_format();

Check gpus_check();
Check topology_check();
Check kernel_check();
Check burn_in_check();
Check steps_check();

// "GPU 3", or "GPUs 0-3, 6".
std::string gpus_in_words(std::vector<int> indices);

// "`gpu[001-004]`", cut short if it is long.
std::string hosts_in_words(const std::vector<std::string>& hosts);

// The same whichever check finds it, so that it is reported once.
Finding wrong_gpu_count(int64_t seen, int designed, const Location& location);

// Findings that read the same on several hosts become one, which begins "on `HOSTS`, ".
class HostFindings {
 public:
  // `host` may be empty, and `node` is -1 without a design.
  void add(const std::string& host, int node, Findings findings);

  std::vector<Fault> faults() &&;
  Findings findings() &&;

 private:
  struct Alike {
    Finding finding;
    std::set<std::pair<int, std::string>> hosts{};
  };
  std::vector<Alike> groups_;
  std::map<std::string, size_t> by_message_;
};

// One check's way through its files.
class NodeEvidence {
 public:
  explicit NodeEvidence(Examination& examination) : examination_(examination) {}

  // Gives `visit` each report that `reader` finds in `file`, with its node. Notes a file that is
  // damaged and a host that the design lacks.
  template <typename Reader, typename Visit>
  void read(const EvidenceFile& file, const Reader& reader, const Visit& visit) {
    auto reports = file.open().and_then([&](TextStream text) { return reader(text); });
    if (!reports) return note_damaged(std::move(reports.error()), file);
    const bool several = std::ranges::any_of(
        *reports, [&](const auto& report) { return report.host != reports->front().host; });
    for (auto& report : *reports) {
      if (const auto node = node_of(report.host, several, file)) visit(*node, report);
    }
  }

  void cover(int node) { seen_.insert(node); }
  void add(int node, Findings findings);
  bool has_damaged_file(int node) const { return damaged_.contains(node); }

  // Without its summary.
  CheckResult finish() &&;

 private:
  std::optional<int> node_of(const std::string& host, bool several, const EvidenceFile& file);
  void note_damaged(Findings errors, const EvidenceFile& file);

  Examination& examination_;
  CheckResult result_;
  HostFindings findings_;
  std::set<int> seen_;
  std::set<int> damaged_;
};

}  // namespace railyard
