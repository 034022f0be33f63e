#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/format.h"
#include "base/text.h"
#include "readers/gpu/gpu_keys.h"
#include "readers/gpu/gpu_readers.h"
#include "readers/node/tool_output.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

using G = GpuState;

constexpr auto kColumns = std::to_array<GpuKey>({
    {"index", &G::index},
    {"name", &G::name},
    {"gpu_name", &G::name},
    {"uuid", &G::uuid},
    {"gpu_uuid", &G::uuid},
    {"pci.bus_id", &G::bus_id},
    {"gpu_bus_id", &G::bus_id},
    {"driver_version", &G::driver},
    {"kmd_version", &G::driver},
    {"vbios_version", &G::firmware},
    {"mig.mode.current", &G::partitioned},
    {"memory.total", &G::memory, kInMiB},
    {"memory.used", &G::memory_used, kInMiB},
    {"utilization.gpu", &G::utilization, kInHundredths},
    {"utilization.memory", &G::memory_active, kInHundredths},
    {"temperature.gpu", &G::temperature_c},
    {"temperature.memory", &G::memory_temperature_c},
    {"clocks.current.sm", &G::clock_mhz},
    {"clocks.sm", &G::clock_mhz},
    {"power.draw", &G::power},
    {"power.draw.average", &G::power},
    {"power.draw.instant", &G::power},
    {"enforced.power.limit", &G::power_limit},
    {"power.limit", &G::power_limit},
    {"power.default_limit", &G::default_power_limit},
    {"clocks_event_reasons.sw_power_cap", &G::power_capped},
    {"clocks_event_reasons.hw_slowdown", &G::hardware_slowdown},
    {"clocks_event_reasons.hw_thermal_slowdown", &G::hardware_slowdown},
    {"clocks_event_reasons.hw_thermal_slowdown", &G::thermal_slowdown},
    {"clocks_event_reasons.sw_thermal_slowdown", &G::thermal_slowdown},
    {"clocks_event_reasons.hw_power_brake_slowdown", &G::power_brake},
    {"clocks_event_reasons_counters.hw_thermal_slowdown", &G::thermal_slowdown_time, 1e-6},
    {"clocks_event_reasons_counters.hw_power_brake_slowdown", &G::power_brake_time, 1e-6},
    {"pcie.link.width.current", &G::pcie_width},
    {"pcie.link.width.max", &G::max_pcie_width},
    {"pcie.link.gen.current", &G::pcie_generation},
    {"pcie.link.gen.gpucurrent", &G::pcie_generation},
    {"pcie.link.gen.max", &G::max_pcie_generation},
    {"ecc.mode.current", &G::ecc},
    {"ecc.errors.corrected.volatile.total", &G::corrected_errors},
    {"ecc.errors.uncorrected.volatile.total", &G::uncorrected_errors},
    {"ecc.errors.uncorrected.volatile.device_memory", &G::uncorrected_errors},
    {"ecc.errors.uncorrected.volatile.dram", &G::uncorrected_errors},
    {"ecc.errors.uncorrected.volatile.sram", &G::uncorrected_errors},
    {"ecc.errors.uncorrected.aggregate.total", &G::lifetime_uncorrected_errors},
    {"ecc.errors.uncorrected.aggregate.sram.thresholdexceeded", &G::sram_threshold_exceeded},
    {"retired_pages.pending", &G::remap_pending},
    {"remapped_rows.uncorrectable", &G::rows_remapped},
    {"remapped_rows.pending", &G::remap_pending},
    {"remapped_rows.failure", &G::remap_failed},
    {"reset_status.reset_required", &G::reset_required},
    {"reset_status.drain_and_reset_recommended", &G::reset_required},
    {"gpu_recovery_action", &G::recovery_action},
    {"fabric.state", &G::fabric_state},
    {"fabric.status", &G::fabric_status},
    {"fabric.clusteruuid", &G::fabric_cluster},
    {"fabric.cliqueid", &G::fabric_clique},
    {"fabric.health.bandwidth", &G::fabric_degraded},
});

constexpr std::string_view kReasonBits = "clocks_event_reasons.active";
constexpr size_t kLongestRow = 100'000;

// nvidia-smi never quotes, but a spreadsheet that saved the file may have.
std::vector<std::string_view> cells_of(std::string_view line, char separator) {
  std::vector<std::string_view> cells;
  bool quoted = false;
  for (size_t start = 0, i = 0; i <= line.size(); ++i) {
    if (i < line.size() && line[i] == '"') quoted = !quoted;
    if (i < line.size() && (quoted || line[i] != separator)) continue;
    std::string_view cell = trim(line.substr(start, i - start));
    if (cell.size() > 1 && cell.starts_with('"') && cell.ends_with('"'))
      cell = trim(cell.substr(1, cell.size() - 2));
    cells.push_back(cell);
    start = i + 1;
  }
  return cells;
}

struct Header {
  char separator = ',';
  std::vector<std::string> names{};
  std::vector<std::pair<const GpuKey*, size_t>> known{};  // in the order of `kColumns`

  size_t column(std::string_view name) const {
    return std::ranges::find(names, name) - names.begin();
  }
  bool has(std::string_view name) const { return column(name) < names.size(); }
};

Header header_of(std::string_view line) {
  Header header;
  for (const char other : {';', '\t'}) {
    if (std::ranges::count(line, other) > std::ranges::count(line, header.separator))
      header.separator = other;
  }
  for (const std::string_view cell : cells_of(line, header.separator)) {
    header.names.push_back(replace_all(lower(trim(cell.substr(0, cell.find('[')))),
                                       "clocks_throttle_", "clocks_event_"));
  }
  for (const GpuKey& key : kColumns) {
    if (header.has(key.name)) header.known.emplace_back(&key, header.column(key.name));
  }
  return header;
}

// Any table may have a `name` and an `index`, and a prompt's line has the columns too.
bool is_header(std::string_view line) {
  if (line.size() > kLongestRow || line.empty() || is_digit(line.front()) || line.front() == '[' ||
      mentions(line, "--query") || mentions(line, "--format")) {
    return false;
  }
  if (line == "index, name" || line == "index, name, uuid" || line == "index, uuid") return true;
  const bool may_be =
      std::ranges::any_of(std::array{"memory.", "pci", "power.", ".gpu", "_version", "ecc.",
                                     "clocks", "remapped_rows.", "MEMORY.", "Memory."},
                          [&](const char* part) { return mentions(line, part); });
  if (!may_be) return false;
  const Header header = header_of(line);
  return header.has(kReasonBits) || std::ranges::any_of(header.known, [](const auto& column) {
           return mentions(column.first->name, ".") || column.first->name.ends_with("_version");
         });
}

class CsvReader {
 public:
  CsvReader(TextStream& text, const std::vector<std::string>& columns) : text_(text) {
    if (!columns.empty()) header_ = header_of(join(columns, ","));
  }

  Result<std::vector<GpuReport>> read() && {
    for (std::string_view whole; text_.next_line(whole);) {
      if (Result<void> room = reports_.check_size(); !room) return fail(room.error());
      const auto [host, line] = split_host(whole);
      if (trim(line).empty() || reports_.complains(host, line, text_.here())) continue;
      if (is_header(trim(line))) {
        header_ = header_of(line);
        labelled_ = !host.empty();
        rows_[std::string(host)] = 0;
        if (text_.line_is_unfinished()) return fail(report_cut_short(text_.here(), "its header"));
      } else if (!header_.names.empty()) {
        if (Result<void> done = row(host, line); !done) return fail(done.error());
      }
    }
    return std::move(reports_).finish(text_, "`nvidia-smi --query-gpu`, with a header and a row");
  }

 private:
  Result<void> row(std::string_view host, std::string_view line) {
    const std::vector<std::string_view> cells = cells_of(line, header_.separator);
    const size_t wanted = header_.names.size();
    // A warning or a prompt between the rows.
    const bool is_aside =
        mentions(line, "nvidia-smi") || mentions(line, "$") || line[0] == '#' || is_prompt(line);
    const bool is_row = cells.size() == wanted || (!is_aside && host.empty() != labelled_);
    if (!is_row || std::ranges::all_of(cells, &std::string_view::empty)) return {};
    if (cells.size() < wanted && text_.line_is_unfinished())
      return fail(report_cut_short(text_.here(), "a row"));
    if (cells.size() == 1 && wanted > 1) return {};
    if (cells.size() != wanted) {
      return fail(
          report_damaged(text_.here(), fmt::format("this row has {}, and the header {}",
                                                   counted(std::ssize(cells), "cell"), wanted)));
    }
    return gpu_of(cells).and_then([&](GpuState gpu) { return add(host, cells, std::move(gpu)); });
  }

  Result<GpuState> gpu_of(const std::vector<std::string_view>& cells) const {
    GpuState gpu{.location = text_.here()};
    for (const auto& [key, column] : header_.known) {
      const Result<bool> known = assign_key(gpu, *key, cells[column]);
      if (!known) return fail(known.error());
      const bool may_be_cut = text_.line_is_unfinished() && column + 1 == cells.size();
      if (may_be_cut && !*known && (cells[column].empty() || !means_unknown(cells[column])))
        return fail(report_cut_short(text_.here(), "a row"));
    }
    if (const std::string_view bits = cell(cells, kReasonBits); bits.starts_with("0x")) {
      uint64_t mask = 0;
      std::from_chars(std::to_address(bits.begin() + 2), std::to_address(bits.end()), mask, 16);
      assign_clock_events(gpu, mask);
    }
    return gpu;
  }

  Result<void> add(std::string_view label, const std::vector<std::string_view>& cells,
                   GpuState gpu) {
    const std::string_view named = cell(cells, "hostname");
    GpuReport& report = reports_.of(means_unknown(named) ? label : named, text_.here());
    report.attached = parse_digits(cell(cells, "count"));
    if (!gpu.index && gpu.uuid.empty() && gpu.bus_id.empty()) {
      const int64_t row = rows_[std::string(label)]++;
      report.anonymous = header_.has("timestamp") && report.attached.value_or(0) == 0;
      if (!report.anonymous)
        gpu.index = report.attached.value_or(0) > 0 ? row % *report.attached : row;
    }
    return report.add(std::move(gpu)).map([](GpuState* /*added*/) {});
  }

  std::string_view cell(const std::vector<std::string_view>& cells, std::string_view name) const {
    const size_t column = header_.column(name);
    return column < cells.size() ? cells[column] : std::string_view();
  }

  TextStream& text_;
  Header header_;
  bool labelled_ = false;
  std::map<std::string, int64_t> rows_;  // since each host's last header
  GpuReports reports_;
};

}  // namespace

bool is_nvidia_smi_csv(std::string_view head) { return any_line(head, is_header); }

Result<std::vector<GpuReport>> read_nvidia_smi_csv(TextStream& text,
                                                   const std::vector<std::string>& columns) {
  return CsvReader(text, columns).read();
}

}  // namespace railyard
