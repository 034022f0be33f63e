#include "readers/benchmarks/storage/gdscheck.h"

#include <algorithm>

#include "base/text.h"
#include "readers/benchmarks/log_words.h"

namespace railyard {
namespace {

constexpr std::string_view kOpening = "GDS release version";
constexpr std::string_view kVerdict = "Platform verification ";
constexpr size_t kMostDrivers = 100;

// `Supported` or `Unsupported`; later releases list the ways, as in `nvfs, compat`.
std::optional<bool> is_direct(std::string_view value) {
  bool direct = false;
  for (const std::string_view part : split(value, ',')) {
    const std::string way = lower(trim(part));
    if (way == "supported" || way == "nvfs" || way == "p2pdma" || way == "dmabuf" || way == "c2c") {
      direct = true;
    } else if (way != "unsupported" && way != "compat" && !direct) {
      return std::nullopt;
    }
  }
  return direct;
}

void take_line(std::string_view line, GdsPlatform& platform) {
  const std::string_view key = trim(line.substr(0, line.find(':')));
  const std::string_view value = log_after(line, ":");
  if (line.starts_with("GPU ") && mentions(line, "supports GDS")) {
    ++platform.gpus_supported;
  } else if (line.starts_with("GPU ") && mentions(line, " not ")) {
    if (platform.reason.empty()) platform.reason = abbreviate(line, 200);
  } else if (key == "properties.force_compat_mode") {
    platform.compatibility_forced = value == "true" || value == "1";
  } else if (key == "IOMMU") {
    platform.iommu = abbreviate(value);
  } else if (!value.empty() && !mentions(key, "Nvidia Driver") &&
             platform.drivers.size() < kMostDrivers) {
    if (const std::optional<bool> direct = is_direct(value)) {
      platform.drivers.push_back({abbreviate(key), *direct});
    }
  }
}

Result<void> read_transcript(const LogTranscript& transcript, const TextStream& text,
                             std::vector<GdsPlatform>& platforms) {
  bool open = false;
  bool awaits_reason = false;
  const auto cut_short = [&](int number) {
    return log_cut_short(text.at(number),
                         "the report is cut short before its verdict, `Platform verification`");
  };
  const size_t first = platforms.size();
  for (const auto& [line, number] : transcript.lines) {
    const bool opens = mentions(line, kOpening);
    if (opens && open) return cut_short(number);
    const std::string_view verdict = log_after(line, kVerdict);
    const bool closes = verdict.starts_with("succeeded") || verdict.starts_with("failed") ||
                        verdict.starts_with("error");
    if (opens ||
        (platforms.size() == first && (closes || mentions(line, "DRIVER CONFIGURATION")))) {
      platforms.push_back(
          {.host = transcript.host,
           .version = opens ? abbreviate(log_after(log_after(line, kOpening), ":")) : ""});
      open = true;
    }
    if (platforms.size() == first) continue;
    GdsPlatform& platform = platforms.back();
    if (closes && open) {
      platform.verified = verdict.starts_with("succeeded");
      platform.verdict = text.at(number);
      open = false;
    } else if (open) {
      take_line(line, platform);
    } else if (awaits_reason && platform.reason.empty()) {
      platform.reason = abbreviate(line, 200);
    }
    awaits_reason = verdict.starts_with("error");
  }
  if (open) return cut_short(transcript.lines.back().number);
  return {};
}

}  // namespace

bool GdsDriver::is_for_drives() const {
  const std::string key = lower(name);
  return key == "nvme" || key == "nvme p2pdma" || key == "scsi" || key == "scaleflux csd";
}

bool GdsDriver::is_for_file_system() const {
  return !is_for_drives() && lower(name) != "userspace rdma";
}

bool is_gdscheck_output(std::string_view head) {
  return mentions(head, kOpening) ||
         (mentions(head, "DRIVER CONFIGURATION:") && mentions(head, "NVMe"));
}

Result<std::vector<GdsPlatform>> read_gdscheck(TextStream& text) {
  const auto transcripts = read_log_transcripts(text, {kOpening, kVerdict});
  if (!transcripts) return fail(transcripts.error());
  std::vector<GdsPlatform> platforms;
  for (const LogTranscript& transcript : *transcripts) {
    if (auto read = read_transcript(transcript, text, platforms); !read) return fail(read.error());
  }
  if (platforms.empty())
    return log_damaged(text.at(1), "there is no report of `gdscheck -p` in this file");
  return platforms;
}

}  // namespace railyard
