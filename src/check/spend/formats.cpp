// Bills and Slurm's accounts, for `inspect`.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/format.h"
#include "check/spend/bills/bill_summary.h"
#include "check/spend/gpus/job_use.h"
#include "readers/scontrol_nodes.h"

namespace railyard {
namespace {

template <BillKind Kind>
bool is_bill(std::string_view head) {
  return bill_kind_of(head) == Kind;
}

Result<Inspection> inspect_bill(TextStream& text, const ReadingHints& /*hints*/) {
  Ledger ledger({});
  Findings warnings;
  const auto take = [&](const Charge& charge) { return ledger.add(charge); };
  return read_bill(text, std::nullopt, take, warnings).map([&] {
    Inspection summary = summarise_bills(ledger);
    summary.findings = std::move(warnings);  // the ledger's own speak of `spend`'s flags
    return summary;
  });
}

Result<Inspection> inspect_sacct(TextStream& text, const ReadingHints& hints) {
  SacctExports exports;
  Findings warnings;
  return exports.read(text, hints.columns, warnings).map([&] {
    Inspection summary = summarise_jobs(use_of(exports.log()));
    append(summary.findings, std::move(warnings));
    return summary;
  });
}

bool takes_no_jobs(const ScontrolNode& node) {
  return node.state.starts_with("DOWN") || node.state.ends_with('*') ||
         std::ranges::any_of(split(node.state, '+'), [](std::string_view flag) {
           return flag.starts_with("DRAIN") || flag.starts_with("FAIL") ||
                  flag == "NOT_RESPONDING" || flag == "INVALID_REG";
         });
}

// One finding for each reason.
Findings out_of_service(const std::vector<ScontrolNode>& nodes, const TextStream& text) {
  std::map<std::string, std::vector<const ScontrolNode*>> by_reason;
  for (const ScontrolNode& node : nodes) {
    if (takes_no_jobs(node))
      by_reason[node.reason.empty() ? node.state : node.reason].push_back(&node);
  }
  Findings findings;
  for (const auto& [reason, out] : by_reason) {
    const std::string name = abbreviate(out.front()->name);
    findings.push_back(
        {Severity::kWarning, "node-out-of-service", name,
         fmt::format("`{}` {} no jobs: {}", name,
                     out.size() == 1 ? "takes" : fmt::format("and {} more take", out.size() - 1),
                     abbreviate(reason)),
         "mend the cause, and then `scontrol update NodeName=NAME State=RESUME`",
         text.at(out.front()->line)});
  }
  return findings;
}

Result<Inspection> inspect_nodes(TextStream& text, const ReadingHints& /*hints*/) {
  const Result<std::vector<ScontrolNode>> nodes = read_scontrol_nodes(text);
  if (!nodes) return fail(nodes.error());
  std::map<std::string, std::pair<int64_t, int64_t>> states;
  Value listed = Value::list();
  int64_t gpus = 0;
  for (const ScontrolNode& node : *nodes) {
    gpus += node.gpus;
    ++states[node.state].first;
    states[node.state].second += node.gpus;
    listed.push(Value::map({{"name", node.name},
                            {"state", node.state},
                            {"gpus", node.gpus},
                            {"allocated_gpus", node.allocated_gpus},
                            {"reason", node.reason}}));
  }
  SummaryTable table{"By state", "lrr", {{"State", "Nodes", "GPUs"}}};
  for (const auto& [state, counts] : states)
    table.rows.push_back(
        {abbreviate(state, 70), format_integer(counts.first), format_integer(counts.second)});
  return Inspection{fmt::format("{} with {}; {} out of service.",
                                counted(std::ssize(*nodes), "node"), counted(gpus, "GPU"),
                                format_integer(std::ranges::count_if(*nodes, takes_no_jobs))),
                    {table},
                    Value::map({{"gpus", gpus}, {"nodes", listed}}),
                    out_of_service(*nodes, text)};
}

}  // namespace

std::vector<Format> accounting_formats() {
  return {{"focus", is_bill<BillKind::kFocus>, inspect_bill},
          {"oci-cost-report", is_bill<BillKind::kOci>, inspect_bill},
          {"azure-cost-export", is_bill<BillKind::kAzure>, inspect_bill},
          {"scontrol-nodes", is_scontrol_nodes, inspect_nodes},
          {"sacct", is_sacct, inspect_sacct}};
}

}  // namespace railyard
