// One check of a built cluster against its design. Each is a column of the sign-off table.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/finding.h"
#include "check/format.h"
#include "check/verify/evidence.h"
#include "check/verify/roster.h"
#include "check/verify/strange_hosts.h"

namespace railyard {

struct Design;

struct Examination {
  const Design& design;
  const ReadingHints& hints;
  Roster& roster;
  StrangeHosts& strangers;

  // The node of a host, or of the file if `host` is empty. If there is none, `verify` reports that.
  std::optional<int> node_of(std::string_view host, const EvidenceFile& file);
};

// The message gives the place, and what was expected against what was seen.
struct Fault {
  Finding finding;
  std::vector<int> nodes{};  // that it is of; none for a fault of the whole cluster
  bool is_gap = false;  // a part of the check has no evidence: an error if the check is required
};

struct CheckResult {
  std::vector<Fault> faults{};
  // The nodes of which there was evidence, faulty or not. `verify` reports those that are missing.
  std::vector<int> seen{};
  // For evidence of the whole that names no node, such as a file system's total.
  bool covers_all = false;
  // Nodes that may lack evidence, such as the spares in a run of the job's size.
  int may_lack = 0;
  std::string summary{};  // what was looked at: "2,048 links on 96 switches"
  // Of files that are damaged or cut short. Any makes the verdict a failure.
  Findings unreadable{};
};

struct Check {
  std::string_view name;  // one short word; `--require` takes it
  std::vector<std::string_view> formats;
  std::string_view evidence;  // what to ask the user for: "the output of `dmesg`"
  // Has at least one file. If it finds nothing in them to judge, it leaves the result empty.
  CheckResult (*run)(Examination& examination, std::span<const EvidenceFile> files);
  // Why the design has nothing for this check; empty if it has. Null if every design has.
  std::string (*irrelevance)(const Design& design) = nullptr;
  bool only_if_given = false;  // its files are about the others, so their absence is no gap
};

// In the order in which they run. Cabling is first, since it can tell which host is which node.
std::vector<Check> all_checks();

std::vector<Check> fabric_checks();
std::vector<Check> node_checks();
std::vector<Check> collective_checks();
std::vector<Check> storage_checks();

}  // namespace railyard
