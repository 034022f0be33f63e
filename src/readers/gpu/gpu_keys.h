// What the readers of GPU reports share. Each is a table from its tool's names to `GpuState`.
#pragma once

#include <map>
#include <string_view>
#include <variant>

#include "base/text_stream.h"
#include "readers/gpu/gpu_state.h"

namespace railyard {

inline constexpr double kInMiB = kMiB.base_units();
inline constexpr double kInHundredths = 0.01;

// Of several keys for one member, a flag is set by any, a count is the largest, and anything else
// comes from the first that is known.
struct GpuKey {
  std::string_view name;
  std::variant<std::string GpuState::*, std::optional<bool> GpuState::*,
               std::optional<int64_t> GpuState::*, std::optional<double> GpuState::*,
               std::optional<Bytes> GpuState::*, std::optional<Watts> GpuState::*,
               std::optional<Seconds> GpuState::*>
      member;
  double unit = 1;    // in the member's base units
  bool adds = false;  // it is a part of the member, and not the whole
};

// `N/A`, `[Not Supported]` and the tools' other ways to say that they do not know.
bool means_unknown(std::string_view text);

// Says whether `text` gave a value. Fails, at `gpu.location`, on a number that is garbled.
Result<bool> assign_key(GpuState& gpu, const GpuKey& key, std::string_view text);
void assign_number(GpuState& gpu, const GpuKey& key, double number);

// From NVML's bit mask of the reasons.
void assign_clock_events(GpuState& gpu, uint64_t bits);

// What nvidia-smi prints in place of a report, or of one GPU's part of it.
bool is_driver_complaint(std::string_view line);

// The reports in one file.
class GpuReports {
 public:
  GpuReport& of(std::string_view host, const Location& location);
  // Notes the line if it is a driver's complaint, and says whether it is.
  bool complains(std::string_view host, std::string_view line, const Location& location);
  // For a reader that streams to ask after each line.
  Result<void> check_size() const;
  // Fails if there is none.
  Result<std::vector<GpuReport>> finish(const TextStream& text, std::string_view tool) &&;

 private:
  std::vector<GpuReport> reports_;
  std::map<std::string, size_t> by_host_;
};

}  // namespace railyard
