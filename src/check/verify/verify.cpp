#include "check/verify/verify.h"

#include <algorithm>
#include <map>
#include <numeric>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/format.h"
#include "base/text.h"
#include "check/gravest_first.h"
#include "design/deployment.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

void worsen(std::vector<Mark>& marks, const std::vector<int>& nodes, Mark mark) {
  for (const int node : nodes) marks[node] = std::max(marks[node], mark);
}

void hold(std::vector<Mark>& marks) {
  for (Mark& mark : marks) {
    if (mark == Mark::kPass || mark == Mark::kWarning) mark = Mark::kHeld;
  }
}

class Judge {
 public:
  Judge(const Design& design, const VerifyOptions& options, Roster& roster)
      : design_(design), options_(options), roster_(roster) {
    result_.verdicts.assign(roster.size(), Mark::kUnchecked);
  }

  Verification run(const Gathered& evidence) && {
    for (const EvidenceFile& file : evidence.files) roster_.notice(file);
    std::vector<bool> used(evidence.files.size());
    for (const Check& check : all_checks()) {
      std::vector<EvidenceFile> files;
      for (size_t i = 0; i < used.size(); ++i) {
        if (std::ranges::count(check.formats, evidence.files[i].format) == 0) continue;
        files.push_back(evidence.files[i]);
        used[i] = true;
      }
      if (check.only_if_given && files.empty() && !is_required(check)) continue;
      add_to_verdicts(check, result_.checks.emplace_back(judge(check, files)));
    }
    for (const Finding& finding : evidence.unreadable) add_other(of_file(finding));
    for (Finding& finding : strangers_.findings()) add_other({std::move(finding)});
    for (size_t i = 0; i < used.size(); ++i) {
      if (!used[i]) note_unused(evidence.files[i]);
    }
    if (!has_evidence_ && result_.passed) {
      add_other(
          {{.code = "nothing-checked",
            .subject = "FILE",
            .message = "none of these files is evidence of anything in this design",
            .remedy = "run `acceptance.sbatch` of `railyard emit slurm`, and give its folder"}});
    }
    if (holds_all_) hold(result_.verdicts);
    for (int node = 0; node < roster_.size(); ++node) {
      result_.nodes.push_back(roster_.seen_as(node));
      result_.design_nodes.push_back(roster_.name(node));
    }
    result_.matched_by_count = roster_.has_guessed();
    return std::move(result_);
  }

 private:
  bool is_required(const Check& check) const {
    return std::ranges::count(options_.required, check.name) > 0;
  }

  Mark mark_for(const Finding& finding) const {
    if (options_.policy.fails(finding)) return Mark::kFail;
    return finding.severity == Severity::kWarning ? Mark::kWarning : Mark::kPass;
  }

  bool is_of_the_whole(const Fault& fault) const {
    return fault.nodes.empty() && options_.policy.fails(fault.finding);
  }

  // False if it is ignored.
  bool take(const Fault& fault) {
    if (options_.policy.ignores(fault.finding)) {
      ++result_.ignored;
      return false;
    }
    result_.passed = result_.passed && !options_.policy.fails(fault.finding);
    holds_all_ = holds_all_ || is_of_the_whole(fault);
    return true;
  }

  // A file that cannot be read fails the node in whose folder it is.
  Fault of_file(Finding error) {
    const Source& source = error.location.source;
    const std::string host = host_of_folder(source ? source->name : error.subject);
    const std::optional<int> node = host.empty() ? std::nullopt : roster_.admit(host);
    return {std::move(error), node ? std::vector{*node} : std::vector<int>()};
  }

  void add_other(Fault fault) {
    if (!take(fault)) return;
    worsen(result_.verdicts, fault.nodes, mark_for(fault.finding));
    result_.others.push_back(std::move(fault.finding));
  }

  void note_unused(const EvidenceFile& file) {
    add_other({{.severity = Severity::kInfo,
                .code = "unused-file",
                .subject = file.path,
                .message = fmt::format("no check reads {} output", file.format),
                .remedy = "`railyard inspect` summarises it",
                .location = {make_source(file.path, "")}}});
  }

  // `worst` limits the mark that its nodes get.
  void add(Judged& judged, Fault fault, Mark worst = Mark::kFail) {
    if (!take(fault)) return;
    // A remark on a file does not make it evidence.
    if (const Mark mark = mark_for(fault.finding); mark > Mark::kPass) {
      judged.mark = std::max(judged.mark, mark);
      worsen(judged.nodes, fault.nodes, std::min(mark, worst));
    }
    judged.faults.push_back(std::move(fault));
  }

  Judged judge(const Check& check, const std::vector<EvidenceFile>& files) {
    Judged judged{.check = std::string(check.name),
                  .summary = check.irrelevance ? check.irrelevance(design_) : ""};
    if (!judged.summary.empty()) judged.mark = Mark::kIrrelevant;
    judged.nodes.assign(roster_.size(), judged.mark);
    if (judged.mark == Mark::kIrrelevant) return judged;

    Examination examination{design_, options_.hints, roster_, strangers_};
    CheckResult found = files.empty() ? CheckResult{} : check.run(examination, files);
    judged.summary = found.summary;
    judged.unchecked = !found.covers_all && found.seen.empty();
    result_.damaged_input = result_.damaged_input || !found.unreadable.empty();
    for (Finding& error : found.unreadable) add(judged, of_file(std::move(error)));
    if (!judged.unchecked) mark_coverage(check, found, judged);
    for (Fault& fault : found.faults) {
      if (fault.is_gap && is_required(check)) fault.finding.severity = Severity::kError;
      add(judged, std::move(fault));
    }
    if (judged.unchecked && is_required(check) && judged.mark < Mark::kFail) demand(check, judged);
    if (std::ranges::any_of(judged.faults, [&](const Fault& one) { return is_of_the_whole(one); }))
      hold(judged.nodes);
    return judged;
  }

  void demand(const Check& check, Judged& judged) {
    std::vector<int> all(roster_.size());
    std::iota(all.begin(), all.end(), 0);
    add(judged,
        {{.code = "unchecked",
          .subject = judged.check,
          .message =
              fmt::format("there is no evidence for the check `{}`, which is required", check.name),
          .remedy = fmt::format("give {}; the acceptance job gathers it", check.evidence)},
         std::move(all)},
        Mark::kMissing);
  }

  void mark_coverage(const Check& check, const CheckResult& found, Judged& judged) {
    judged.mark = std::max(judged.mark, Mark::kPass);
    worsen(judged.nodes, found.seen, Mark::kPass);
    if (found.covers_all) std::ranges::replace(judged.nodes, Mark::kUnchecked, Mark::kPass);
    std::vector<int> lacking;
    std::vector<std::string> names;
    for (int node = 0; node < roster_.size(); ++node) {
      if (judged.nodes[node] != Mark::kUnchecked) continue;
      lacking.push_back(node);
      names.push_back(roster_.seen_as(node));
    }
    if (std::ssize(lacking) <= found.may_lack) return;
    add(judged,
        {{.code = "partial-evidence",
          .subject = judged.check,
          .message = fmt::format("the check `{}` has evidence of {} of the {}, and none of `{}`",
                                 judged.check, format_integer(roster_.size() - std::ssize(names)),
                                 counted(roster_.size(), "node"),
                                 abbreviate(compress_hostlist(names), 200)),
          .remedy = fmt::format("gather it from those too: {}", check.evidence)},
         std::move(lacking)},
        Mark::kMissing);
  }

  // That the job's steps ran says nothing good of a node, though that one failed is against it.
  void add_to_verdicts(const Check& check, const Judged& judged) {
    has_evidence_ =
        has_evidence_ || (judged.mark >= Mark::kPass && !judged.unchecked && !check.only_if_given);
    for (int node = 0; node < roster_.size(); ++node) {
      if (!check.only_if_given || judged.nodes[node] > Mark::kPass)
        result_.verdicts[node] = std::max(result_.verdicts[node], judged.nodes[node]);
    }
  }

  const Design& design_;
  const VerifyOptions& options_;
  Roster& roster_;
  StrangeHosts strangers_;
  bool has_evidence_ = false;
  bool holds_all_ = false;
  Verification result_;
};

}  // namespace

Findings Verification::findings() const {
  Findings all = others;
  // Two checks may see one fault, such as a missing GPU.
  std::map<std::array<std::string_view, 3>, const Judged*> first_seen_by;
  for (const Judged& judged : checks) {
    for (const Fault& fault : judged.faults) {
      const Finding& finding = fault.finding;
      const std::array<std::string_view, 3> key{finding.code, finding.subject, finding.message};
      if (first_seen_by.emplace(key, &judged).first->second == &judged) all.push_back(finding);
    }
  }
  return gravest_first(all);
}

Verification verify(const Design& design, const Gathered& evidence, const VerifyOptions& options) {
  Roster roster(deployment_of(design).nodes);
  Verification verification = Judge(design, options, roster).run(evidence);
  const bool has_other_names = verification.nodes != verification.design_nodes;
  if (!roster.has_guessed() || !has_other_names || !roster.uses_our_names()) return verification;
  // A stranger came before the first of the design's names, and was given a node that is not its.
  roster.start_again();
  return Judge(design, options, roster).run(evidence);
}

Value verification_to_value(const Verification& verification) {
  Value checks = Value::list();
  Value unchecked = Value::list();
  for (const Judged& judged : verification.checks) {
    checks.push(Value::map(
        {{"name", judged.check}, {"result", name_of(judged.mark)}, {"summary", judged.summary}}));
    if (judged.unchecked) unchecked.push(judged.check);
  }
  Value nodes = Value::list();
  for (size_t node = 0; node < verification.nodes.size(); ++node) {
    Value marks = Value::map();
    for (const Judged& judged : verification.checks)
      marks.set(judged.check, name_of(judged.nodes[node]));
    nodes.push(Value::map({{"name", verification.nodes[node]},
                           {"design_name", verification.design_nodes[node]},
                           {"result", name_of(verification.verdicts[node])},
                           {"checks", marks}}));
  }
  return Value::map({{"passed", verification.passed},
                     {"checks", checks},
                     {"unchecked", unchecked},
                     {"ignored_findings", verification.ignored},
                     {"matched_by_count", verification.matched_by_count},
                     {"nodes", nodes}});
}

}  // namespace railyard
