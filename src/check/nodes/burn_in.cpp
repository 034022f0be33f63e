// The check `burn-in`: DCGM's verdict, on every GPU, for as long as the design asks.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/node_evidence.h"
#include "design/design.h"
#include "readers/node/acceptance_records.h"
#include "readers/node/dcgm_diag.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr std::string_view kDiagnosis = "dcgmi-diag";
constexpr std::string_view kRecord = "burn-in";
constexpr size_t kMostGpusApart = 64;

// `--run 1` and `--run 2` put no load on the GPUs.
bool is_load(const DiagnosisResult& result) {
  return result.status != DiagnosisStatus::kSkip &&
         (result.test == "diagnostic" || mentions(result.test, "stress") ||
          mentions(result.test, "targeted") || mentions(result.test, "pulse"));
}

Finding finding_of(const DiagnosisResult& result) {
  const bool failed = result.status == DiagnosisStatus::kFail;
  const std::string place = result.gpus.empty() ? "" : gpus_in_words(result.gpus);
  std::string what = fmt::format("the test `{}` {}", result.test, failed ? "failed" : "warns");
  if (result.test == "dcgm") what = "DCGM could not run";
  if (!result.warning.empty()) what += ": `" + result.warning + '`';
  return {.severity = failed ? Severity::kError : Severity::kWarning,
          .code = failed ? "burn-in-failed" : "burn-in-warning",
          .subject = place,
          .message = place.empty() ? what : place + ": " + what,
          .remedy = "remove the cause and burn the node in again; replace a GPU that fails twice",
          .location = result.location};
}

// A GPU's later failures follow from its first.
Findings diagnosis_faults(const GpuDiagnosis& diagnosis) {
  Findings findings;
  std::set<std::vector<int>> told;
  for (const DiagnosisStatus status : {DiagnosisStatus::kFail, DiagnosisStatus::kWarn}) {
    for (const DiagnosisResult& result : diagnosis.results) {
      if (result.status == status && told.size() < kMostGpusApart &&
          told.insert(result.gpus).second)
        findings.push_back(finding_of(result));
    }
  }
  return findings;
}

Inspection inspection_of(const std::vector<GpuDiagnosis>& diagnoses) {
  HostFindings findings;
  Value results = Value::list();
  std::map<std::string, std::array<int64_t, 4>> tests;  // results by status
  bool loaded = false;
  for (const GpuDiagnosis& diagnosis : diagnoses) {
    findings.add(diagnosis.host, -1, diagnosis_faults(diagnosis));
    for (const DiagnosisResult& result : diagnosis.results) {
      ++tests[result.test][static_cast<size_t>(result.status)];
      loaded = loaded || is_load(result);
      results.push(Value::map({{"host", text_or_null(diagnosis.host)},
                               {"test", result.test},
                               {"gpus", Value::list({result.gpus.begin(), result.gpus.end()})},
                               {"status", name_of(result.status)},
                               {"warning", result.warning}}));
    }
  }
  SummaryTable table{"Results", "lrrrr", {{"Test", "Pass", "Skip", "Warn", "Fail"}}};
  int64_t failed = 0;
  for (const auto& [test, counts] : tests) {
    table.rows.push_back({test});
    std::ranges::transform(counts, std::back_inserter(table.rows.back()), format_integer);
    failed += counts.back() > 0 ? 1 : 0;
  }
  return {fmt::format("{} of {} failed.{}", failed == 0 ? "None" : format_integer(failed),
                      counted(std::ssize(tests), "test"), loaded ? "" : " No stress test ran."),
          {table},
          Value::map({{"passed", failed == 0}, {"results", results}}),
          std::move(findings).findings()};
}

Findings length_faults(const BurnInRecord& record, Seconds wanted, std::string_view whose) {
  if (record.rounds_passed == 0) {
    return {{Severity::kError, "burn-in-failed", "", "the burn-in passed no round",
             "read `dcgmi-diag.json`, and the node's folder under `logs`", record.location}};
  }
  if (record.elapsed + kSecond >= wanted) return {};
  return {{Severity::kError, "burn-in-short", "",
           fmt::format("the burn-in lasted {} whole {}, and {} {:g}",
                       static_cast<int64_t>(record.elapsed / (wanted >= kHour ? kHour : kSecond)),
                       wanted >= kHour ? "hours" : "seconds", whose,
                       wanted / (wanted >= kHour ? kHour : kSecond)),
           "run the acceptance job again, with time for all of it", record.location}};
}

Result<Inspection> inspect_record(TextStream& text, const ReadingHints& /*hints*/) {
  return read_burn_in_record(text).map([](const BurnInRecord& record) {
    HostFindings findings;
    findings.add("", -1, length_faults(record, record.wanted, "the job asked for"));
    return Inspection{
        fmt::format("The burn-in ran for {} of {}, and passed {}.", format_duration(record.elapsed),
                    format_duration(record.wanted), counted(record.rounds_passed, "round")),
        {},
        Value::map({{"wanted_s", record.wanted / kSecond},
                    {"elapsed_s", record.elapsed / kSecond},
                    {"rounds_passed", record.rounds_passed}}),
        std::move(findings).findings()};
  });
}

struct NodeBurnIn {
  std::optional<GpuDiagnosis> diagnosis{};
  std::optional<BurnInRecord> record{};
};

Findings load_faults(const GpuDiagnosis& diagnosis, int gpus) {
  std::set<int> loaded;
  for (const DiagnosisResult& result : diagnosis.results) {
    if (is_load(result) && result.gpus.empty()) return {};
    if (is_load(result)) loaded.insert(result.gpus.begin(), result.gpus.end());
  }
  if (std::ssize(loaded) >= gpus) return {};
  return {{Severity::kError, "burn-in-incomplete", "",
           fmt::format("a stress test ran on {} of the {}", loaded.size(), counted(gpus, "GPU")),
           "run `dcgmi diag --run 3` on all of them, with MIG off and DCGM's plugins installed",
           diagnosis.location}};
}

Findings faults_of(const NodeBurnIn& node, const Design& design) {
  Findings findings = node.diagnosis ? diagnosis_faults(*node.diagnosis) : Findings();
  if (has_errors(findings)) return findings;  // which is why it is short
  if (node.record)
    append(findings, length_faults(*node.record, design.acceptance.burn_in, "the design has"));
  if (node.diagnosis)
    append(findings, load_faults(*node.diagnosis, design.resolved.equipment.shape().gpus));
  // DCGM does not run on AMD's GPUs.
  const bool whole = node.record && (node.diagnosis || is_amd(design.resolved.gpu.generation));
  if (whole || has_errors(findings)) return findings;
  findings.push_back(
      {Severity::kError, "burn-in-unproven", "",
       node.record ? "the burn-in left no report of DCGM's, so its result is unknown"
                   : "DCGM's report does not say how long the burn-in lasted",
       "give both `dcgmi-diag.json` and `burn-in.txt`, as the acceptance job writes them",
       node.record ? node.record->location : node.diagnosis->location});
  return findings;
}

struct HostRecord {
  std::string host;
  BurnInRecord record;
};

Result<std::vector<HostRecord>> read_records(TextStream& text) {
  return read_burn_in_record(text).map(
      [](const BurnInRecord& record) { return std::vector<HostRecord>{{"", record}}; });
}

CheckResult check_burn_in(Examination& examination, std::span<const EvidenceFile> files) {
  NodeEvidence evidence(examination);
  std::map<int, NodeBurnIn> nodes;
  for (const EvidenceFile& file : files) {
    if (file.format == kRecord) {
      evidence.read(file, read_records,
                    [&](int node, const HostRecord& each) { nodes[node].record = each.record; });
      continue;
    }
    evidence.read(file, read_dcgm_diag, [&](int node, GpuDiagnosis& each) {
      std::optional<GpuDiagnosis>& all = nodes[node].diagnosis;
      if (!all) all = GpuDiagnosis{each.host, each.location};
      std::ranges::move(each.results, std::back_inserter(all->results));
    });
  }
  for (const auto& [node, burn_in] : nodes) {
    if (evidence.has_damaged_file(node)) continue;  // which has been told
    evidence.cover(node);
    evidence.add(node, faults_of(burn_in, examination.design));
  }
  CheckResult result = std::move(evidence).finish();
  if (result.seen.empty()) return result;
  result.summary =
      fmt::format("{}, against {} at full load", counted(std::ssize(result.seen), "node"),
                  format_duration(examination.design.acceptance.burn_in));
  return result;
}

}  // namespace

std::vector<Format> burn_in_formats() {
  const auto inspect = [](TextStream& text, const ReadingHints& /*hints*/) {
    return read_dcgm_diag(text).map(inspection_of);
  };
  return {{kDiagnosis, is_dcgm_diag, inspect, {"dcgmi-diag.json"}},
          {kRecord, is_burn_in_record, inspect_record, {"burn-in.txt"}}};
}

Check burn_in_check() {
  return {"burn-in",
          {kDiagnosis, kRecord},
          "the report of `dcgmi diag --json` and `burn-in.txt`",
          check_burn_in};
}

}  // namespace railyard
