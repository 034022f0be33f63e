// The tools that report on GPUs, for `inspect`.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/nodes/gpu_faults.h"
#include "check/nodes/node_evidence.h"
#include "readers/gpu/gpu_readers.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

constexpr char kXml[] = "nvidia-smi-xml";
constexpr char kCsv[] = "nvidia-smi-csv";
constexpr char kList[] = "nvidia-smi-list";
constexpr char kAmdSmi[] = "amd-smi";
// Apart, since a node has both, and two nameless files of one format are two nodes.
constexpr char kAmdSmiMetric[] = "amd-smi-metric";
constexpr char kRocmSmi[] = "rocm-smi";
constexpr char kDcgm[] = "dcgm-exporter";

bool is_amd_smi_metric(std::string_view head) {
  return is_amd_smi_json(head) && !mentions(head, "\"asic\":") && !mentions(head, "\"bdf\":");
}

template <typename T, typename Write>
std::string cell(const std::optional<T>& reading, const Write& write) {
  return reading ? write(*reading) : "";
}

std::string percent(double share) { return fmt::format("{:.0f}%", 100 * share); }
std::string watts(Watts power) { return fmt::format("{:.0f} W", power / kWatt); }

std::vector<std::string> row_of(const std::string& host, const GpuState& gpu) {
  std::string link = cell(gpu.pcie_width, [](int64_t lanes) { return fmt::format("x{}", lanes); });
  if (!link.empty() && gpu.pcie_generation)
    link = fmt::format("Gen{} {}", *gpu.pcie_generation, link);
  return {abbreviate(host, 20),
          cell(gpu.index, format_integer),
          gpu.bus_id,
          cell(gpu.memory, format_gib),
          cell(gpu.memory_used, [](Bytes used) { return fmt::format("{:.1f} GiB", used / kGiB); }),
          cell(gpu.utilization ? gpu.utilization : gpu.engine_active, percent),
          cell(gpu.tensor_active, percent),
          cell(gpu.temperature_c, [](double degrees) { return fmt::format("{:.0f} °C", degrees); }),
          cell(gpu.power, watts),
          cell(gpu.power_limit, watts),
          link,
          gpu.mig_devices.empty() ? "" : format_integer(std::ssize(gpu.mig_devices))};
}

// Without the columns that the tool says nothing of.
SummaryTable table_of(const std::vector<GpuReport>& reports) {
  std::vector<std::vector<std::string>> rows{{"Host", "GPU", "Bus", "Memory", "Used", "Busy",
                                              "Tensor", "Chip", "Power", "Limit", "PCIe", "MIG"}};
  for (const GpuReport& report : reports) {
    for (const GpuState& gpu : report.gpus) rows.push_back(row_of(report.host, gpu));
  }
  SummaryTable table{"GPUs", "", std::vector<std::vector<std::string>>(rows.size())};
  for (size_t column = 0; column < rows[0].size(); ++column) {
    const auto is_told = [&](const auto& row) { return !row[column].empty(); };
    if (std::ranges::count_if(rows, is_told) < 2) continue;
    table.alignments += column == 0 || column == 2 ? 'l' : 'r';
    for (size_t i = 0; i < rows.size(); ++i)
      table.rows[i].push_back(is_told(rows[i]) ? rows[i][column] : "-");
  }
  if (table.alignments.size() < 2) table.rows.clear();
  return table;
}

std::string headline_of(const std::vector<GpuReport>& reports, const Findings& findings) {
  std::map<std::string, int64_t> models;
  std::set<std::string> drivers;
  int64_t unlisted = 0;
  bool tells_health = false;
  for (const GpuReport& report : reports) {
    unlisted += std::max<int64_t>(report.attached.value_or(0) - std::ssize(report.gpus), 0);
    for (const GpuState& gpu : report.gpus) {
      ++models[gpu.name];
      if (!gpu.driver.empty()) drivers.insert(gpu.driver);
      tells_health = tells_health || gpu.uncorrected_errors || gpu.thermal_slowdown || gpu.last_xid;
    }
  }
  std::vector<std::string> parts;
  for (const auto& [name, count] : models)
    parts.push_back(name.empty() ? counted(count, "GPU") : fmt::format("{} × {}", count, name));
  std::string words =
      parts.empty() ? "No GPU answers" : abbreviate(list_in_words(parts, "and"), 300);
  if (reports[0].anonymous) words = "The last of some readings that do not name their GPU";
  if (reports.size() > 1) words += " on " + counted(std::ssize(reports), "host");
  if (drivers.size() == 1) words += ", with driver " + *drivers.begin();
  if (unlisted > 0) words += fmt::format("; {} more are attached but not listed", unlisted);
  const int64_t faults =
      std::ssize(findings) - std::ranges::count(findings, Severity::kInfo, &Finding::severity);
  if (faults > 0) return fmt::format("{}. It shows {}.", words, counted(faults, "fault"));
  return words + (tells_health ? ". It shows no fault." : ". The report says little of health.");
}

Inspection inspection_of(const std::vector<GpuReport>& reports) {
  HostFindings grouped;
  Value gpus = Value::list();
  for (const GpuReport& report : reports) {
    grouped.add(report.host, -1, gpu_faults(report, nullptr));
    for (const GpuState& gpu : report.gpus) {
      Value value = gpu_state_to_value(gpu);
      value.set("host", text_or_null(report.host));
      gpus.push(std::move(value));
    }
  }
  Findings findings = std::move(grouped).findings();
  for (Fault& fault : version_faults(reports)) findings.push_back(std::move(fault.finding));
  return {
      headline_of(reports, findings),
      {table_of(reports)},
      Value::map({{"hosts", reports.size()}, {"gpu_count", gpus.items().size()}, {"gpus", gpus}}),
      findings};
}

template <const char* kName>
Format format_of(bool (*recognises)(std::string_view),
                 const std::vector<std::string_view>& files = {}) {
  const auto inspect = [](TextStream& text, const ReadingHints& hints) {
    return read_gpu_reports(kName, text, hints).map(inspection_of);
  };
  return {.name = kName, .recognises = recognises, .inspect = inspect, .file_names = files};
}

}  // namespace

Result<std::vector<GpuReport>> read_gpu_reports(std::string_view format, TextStream& text,
                                                const ReadingHints& hints) {
  if (format == kXml) return read_nvidia_smi_xml(text);
  if (format == kCsv) return read_nvidia_smi_csv(text, hints.columns);
  if (format == kList) return read_nvidia_smi_list(text);
  if (format == kRocmSmi) return read_rocm_smi_json(text);
  return format == kDcgm ? read_dcgm_metrics(text) : read_amd_smi_json(text);
}

std::vector<Format> gpu_report_formats() {
  return {format_of<kXml>(is_nvidia_smi_xml, {"nvidia-smi.xml"}),
          format_of<kDcgm>(is_dcgm_metrics),
          format_of<kAmdSmiMetric>(is_amd_smi_metric, {"amd-smi-metric.json"}),
          format_of<kAmdSmi>(is_amd_smi_json, {"amd-smi.json"}),
          format_of<kRocmSmi>(is_rocm_smi_json),
          format_of<kCsv>(is_nvidia_smi_csv),
          format_of<kList>(is_nvidia_smi_list)};
}

}  // namespace railyard
