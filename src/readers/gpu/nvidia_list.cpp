#include "base/digits.h"
#include "base/text.h"
#include "readers/gpu/gpu_keys.h"
#include "readers/gpu/gpu_readers.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

std::optional<int> index_in(std::string_view line) {
  if (!line.starts_with("GPU ") || !mentions(line, ":")) return std::nullopt;
  return parse_digits(line.substr(4, line.find(':') - 4));
}

// `GPU 0: NVIDIA H200 (UUID: GPU-...)`, then any `MIG 3g.40gb Device 0: (UUID: MIG-...)`
Result<void> add_line(std::string_view line, GpuReport& report, const TextStream& text) {
  const std::vector<std::string_view> words = blank_separated(line);
  std::string_view uuid = text_after(line, "(UUID: ");
  if (!uuid.ends_with(')')) {
    return fail(text.line_is_unfinished()
                    ? report_cut_short(text.here(), "a GPU's line")
                    : report_damaged(text.here(), "this GPU's line has no UUID"));
  }
  uuid.remove_suffix(1);
  if (const std::optional<int> index = index_in(line)) {
    const std::string_view name = trim(text_after(line.substr(0, line.find("(UUID: ")), ":"));
    return report
        .add({.index = *index,
              .name = abbreviate(name, 120),
              .uuid = abbreviate(uuid),
              .location = text.here()})
        .map([](GpuState* gpu) { gpu->mig_devices.clear(); });
  }
  if (report.gpus.empty()) return fail(report_damaged(text.here(), "this MIG device has no GPU"));
  report.gpus.back().partitioned = true;
  report.gpus.back().mig_devices.push_back({abbreviate(uuid), abbreviate(words[1])});
  return {};
}

}  // namespace

bool is_nvidia_smi_list(std::string_view head) {
  return any_line(head, [](std::string_view line) {
    return (index_in(line) && mentions(line, "(UUID: ")) || is_driver_complaint(line);
  });
}

Result<std::vector<GpuReport>> read_nvidia_smi_list(TextStream& text) {
  GpuReports reports;
  for (std::string_view whole; text.next_line(whole);) {
    if (Result<void> room = reports.check_size(); !room) return fail(room.error());
    const std::string plain = with_plain_spaces(whole);
    const LineOfHost labelled = split_host(plain);
    const std::string_view line = trim(labelled.text);
    reports.complains(labelled.host, line, text.here());
    const bool begun = text.line_is_unfinished() && line.starts_with("GPU ");
    if (!index_in(line) && !line.starts_with("MIG ") && !begun) continue;
    if (Result<void> done = add_line(line, reports.of(labelled.host, text.here()), text); !done)
      return fail(done.error());
  }
  return std::move(reports).finish(text, "`nvidia-smi -L`");
}

}  // namespace railyard
