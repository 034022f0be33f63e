#include "readers/gpu/gpu_keys.h"

#include <algorithm>
#include <array>
#include <charconv>

#include <fmt/core.h>

#include "base/quantities.h"
#include "base/text.h"
#include "readers/hostlist.h"
#include "readers/node/tool_output.h"
#include "readers/node/xid.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr double kLargestReading = 1e15;
constexpr size_t kLongestText = 120;

std::optional<double> flag_in(const std::string& word) {
  for (const char* yes : {"yes", "true", "active", "enabled", "throttled", "degraded"}) {
    if (word == yes) return 1;
  }
  for (const char* no : {"no", "false", "not active", "disabled", "unthrottled", "full"}) {
    if (word == no) return 0;
  }
  return std::nullopt;
}

// `433.78 W` or `16x`. A spreadsheet may have given it commas.
std::optional<double> number_in(std::string_view text) {
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789.,+-eE"));
  if (std::ranges::any_of(text.substr(digits.size()), is_digit)) return std::nullopt;
  double number = 0;
  const char* const end = std::to_address(digits.end());
  const auto [stop, error] = std::from_chars(std::to_address(digits.begin()), end, number);
  if (error == std::errc() && stop == end) return number;
  const Parsed<double> spelt = parse_number(digits);
  return spelt ? std::optional(*spelt) : std::nullopt;
}

void store(std::string& /*text*/, double /*number*/, bool /*adds*/) {}

void store(std::optional<bool>& flag, double number, bool /*adds*/) {
  flag = flag == true || number != 0;
}

void store(std::optional<int64_t>& count, double number, bool adds) {
  const auto whole = static_cast<int64_t>(number);
  count = adds ? count.value_or(0) + whole : std::max(count.value_or(0), whole);
}

void store(std::optional<double>& reading, double number, bool /*adds*/) {
  if (!reading) reading = number;
}

template <typename T>
void store(std::optional<T>& reading, double number, bool /*adds*/) {
  if (!reading) reading = T::from_base_units(number);
}

}  // namespace

bool means_unknown(std::string_view text) {
  if (text.empty() || (text.starts_with('[') && text.ends_with(']'))) return true;
  if (is_digit(text.front())) return false;
  const std::string words = lower(text.substr(0, kLongestText));
  return std::ranges::any_of(
      std::array{"n/a", "not supported", "unsupported", "unknown", "requested functionality",
                 "err!", "insufficient permissions", "gpu requires reset", "gpu is lost",
                 "redacted"},
      [&](const char* start) { return words.starts_with(start); });
}

Result<bool> assign_key(GpuState& gpu, const GpuKey& key, std::string_view text) {
  if (mentions(text, kNoBreakSpace)) return assign_key(gpu, key, with_plain_spaces(text));
  text = trim(text);
  if (mentions(text, "GPU requires reset") || mentions(text, "GPU is lost"))
    gpu.reset_required = true;
  if (means_unknown(text)) return false;
  if (const auto* member = std::get_if<std::string GpuState::*>(&key.member)) {
    std::string& known = gpu.**member;
    if (known.empty())
      known = *member == &GpuState::bus_id ? pci_address(text) : abbreviate(text, kLongestText);
    return true;
  }
  const bool is_number = is_digit(text.front());
  const bool is_flag = std::holds_alternative<std::optional<bool> GpuState::*>(key.member);
  if (!is_number && !is_flag) return false;
  const std::optional<double> number = is_number ? number_in(text) : flag_in(lower(text));
  if (!number && is_number) {
    return fail(report_damaged(
        gpu.location, fmt::format("`{}` is `{}`, which is no number", key.name, abbreviate(text))));
  }
  // The tools' GB and MB are both binary.
  const bool in_gib = key.unit == kInMiB && (text.ends_with("GB") || text.ends_with("GiB"));
  if (number) assign_number(gpu, key, *number * (in_gib ? kGiB / kMiB : 1));
  return number.has_value();
}

void assign_number(GpuState& gpu, const GpuKey& key, double number) {
  if (number >= 0 && number < kLargestReading) {
    std::visit([&](auto member) { store(gpu.*member, number * key.unit, key.adds); }, key.member);
  }
}

void assign_clock_events(GpuState& gpu, uint64_t bits) {
  store(gpu.power_capped, static_cast<double>(bits & 0x4U), false);
  store(gpu.hardware_slowdown, static_cast<double>(bits & 0xc8U), false);
  store(gpu.thermal_slowdown, static_cast<double>(bits & 0x60U), false);
  store(gpu.power_brake, static_cast<double>(bits & 0x80U), false);
}

bool is_driver_complaint(std::string_view line) {
  return std::ranges::any_of(
      std::array{"Unable to determine the device handle", "NVIDIA-SMI has failed",
                 "Failed to initialize NVML", "No devices were found"},
      [&](const char* start) { return line.starts_with(start); });
}

GpuReport& GpuReports::of(std::string_view host, const Location& location) {
  const auto [entry, is_new] = by_host_.try_emplace(std::string(host), reports_.size());
  if (is_new) reports_.push_back({entry->first, location});
  return reports_[entry->second];
}

bool GpuReports::complains(std::string_view host, std::string_view line, const Location& location) {
  if (!is_driver_complaint(trim(line))) return false;
  std::string& complaint = of(host, location).complaint;
  if (complaint.empty()) complaint = abbreviate(trim(line), kLongestText);
  return true;
}

Result<void> GpuReports::check_size() const {
  if (reports_.size() <= kMostHostNames) return {};
  return over_limit(reports_.back().location, kMostHostNames, "hosts");
}

Result<std::vector<GpuReport>> GpuReports::finish(const TextStream& text,
                                                  std::string_view tool) && {
  if (Result<void> whole = text.status(); !whole) return fail(whole.error());
  if (reports_.empty()) return fail(report_absent(text, tool));
  return std::move(reports_);
}

}  // namespace railyard
