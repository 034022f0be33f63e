#include "ops/agent/sources/host_files.h"

#include <algorithm>
#include <array>
#include <cerrno>
#include <charconv>
#include <cmath>
#include <filesystem>
#include <fstream>

#include <fcntl.h>
#include <fmt/core.h>

#include "base/digest.h"
#include "base/text.h"
#include "readers/node/xid.h"

namespace railyard {
namespace {

namespace fs = std::filesystem;

// A program's faults can fill the first bound, and must not crowd out the hardware's.
constexpr size_t kMostXids = 64;
constexpr size_t kMostXidsWithFatal = 128;
constexpr int kMostRecordsAtOnce = 1'000'000;

// The last two are mlx5's, and count RoCE's lost packets.
constexpr std::array kPortCounters{"counters/link_downed",
                                   "counters/link_error_recovery",
                                   "counters/symbol_error",
                                   "counters/port_rcv_errors",
                                   "counters/port_xmit_discards",
                                   "hw_counters/packet_seq_err",
                                   "hw_counters/local_ack_timeout_err"};

std::string words_for(const GpuEvent& event) {
  const std::string place = event.bus_id.empty() ? "a GPU" : event.bus_id;
  if (event.kind == GpuEventKind::kDriver) return fmt::format("{}: {}", place, event.meaning.words);
  return fmt::format("{} {} on {}: {}", event.kind == GpuEventKind::kXid ? "Xid" : "SXid",
                     event.code, place, event.meaning.words);
}

std::string digest_of(std::string_view line) {
  Digest digest;
  for (const char c : line) digest.add(static_cast<unsigned char>(c));
  return digest.hex();
}

// `400 Gb/sec (4X NDR)`, `4: ACTIVE` or a bare count.
std::optional<double> leading_number(const fs::path& file) {
  const std::string text = read_system_file(file).value_or("");
  double number = 0;
  const bool read =
      std::from_chars(text.data(), text.data() + text.size(), number).ec == std::errc();
  return read && std::isfinite(number) && number >= 0 ? std::optional(number) : std::nullopt;
}

std::vector<fs::path> entries_of(const fs::path& folder, std::error_code& error) {
  std::vector<fs::path> entries;
  for (fs::directory_iterator entry(folder, error); !error && entry != fs::directory_iterator();
       entry.increment(error)) {
    entries.push_back(entry->path());
  }
  std::ranges::sort(entries);
  return entries;
}

RdmaPortState read_port(const fs::path& device, const fs::path& folder, bool with_counters) {
  constexpr double kActive = 4;  // 5 is active, with errors deferred
  RdmaPortState port{.device = device.filename(),
                     .port = folder.filename(),
                     .active = leading_number(folder / "state") >= kActive};
  if (const std::optional<double> rate = leading_number(folder / "rate")) port.rate = *rate * kGbps;
  if (!with_counters) return port;
  for (const fs::path counter : kPortCounters) {
    if (const std::optional<double> count = leading_number(folder / counter)) {
      port.errors[counter.filename()] = *count;
    }
  }
  return port;
}

std::string unescaped(std::string_view field) {
  std::string text(field);
  for (const auto& [code, character] : {std::pair("\\040", " "),
                                        {"\\011", "\t"},
                                        {"\\012", "\n"},
                                        {"\\043", "#"},
                                        {"\\134", "\\"}}) {
    text = replace_all(std::move(text), code, character);
  }
  return text;
}

}  // namespace

void XidWatch::add(std::string_view line) {
  if (line.find("] Linux version ") != std::string_view::npos ||
      line.find("kernel: Linux version ") != std::string_view::npos) {
    seen_.clear();
  }
  const std::optional<GpuEvent> event = parse_gpu_event(line);
  if (!event) return;
  const bool fatal = needs_drain(event->meaning.action);
  auto xid = std::ranges::find_if(seen_, [&](const SeenXid& seen) {
    return seen.gpu == event->bus_id && seen.code == event->code;
  });
  if (xid == seen_.end()) {
    if (seen_.size() >= (fatal ? kMostXidsWithFatal : kMostXids)) return;
    xid = seen_.insert(xid, {event->bus_id, event->code});
  }
  ++xid->count;
  if (xid->fatal && !fatal) return;
  xid->fatal = fatal;
  xid->words = words_for(*event);
  xid->mark = digest_of(line);
}

// Each read gives one record, from the oldest that the kernel still has.
Result<void> XidWatch::read_device() {
  if (!device_.is_open())
    device_ = Descriptor(open(path_.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC));
  std::array<char, 8'192> record;
  for (int records = 0; device_.is_open(); ++records) {
    const ssize_t count = ::read(device_.number(), record.data(), record.size());
    if (count > 0) {
      device_lines_.add({record.data(), static_cast<size_t>(count)},
                        [&](std::string_view line) { add(line); });
    } else if (count == 0 || errno == EAGAIN) {
      return {};
    } else if (errno != EPIPE && errno != EINTR) {  // the first says that records were overwritten
      break;
    }
    if (records == kMostRecordsAtOnce) return {};
  }
  return unreadable(path_, lower(std::generic_category().message(errno)));
}

Result<SeenXids> XidWatch::read() {
  std::error_code ignored;
  if (fs::is_other(path_, ignored)) return read_device().map([&] { return seen_; });
  return open_regular_file(path_).map([&](const Descriptor& file) {
    tail_.read(file, [&](std::string_view line) { add(line); });
    return seen_;
  });
}

Result<RdmaPortStates> read_rdma_ports(const std::string& sysfs, bool with_counters) {
  const fs::path root = fs::path(sysfs) / "class/infiniband";
  std::error_code error;
  RdmaPortStates ports;
  const std::vector<fs::path> devices = entries_of(root, error);
  if (error && error != std::errc::no_such_file_or_directory) {
    return unreadable(root, lower(error.message()));
  }
  for (const fs::path& device : devices) {
    for (const fs::path& folder : entries_of(device / "ports", error)) {
      ports.push_back(read_port(device, folder, with_counters));
    }
  }
  return ports;
}

Result<SharedMount> read_shared_mount(const std::string& procfs, const std::string& path) {
  const std::string table = procfs + "/mounts";
  std::vector<std::string> points;
  std::ifstream file(table);
  for (std::string line; std::getline(file, line);) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() > 1) points.push_back(unescaped(fields[1]));
  }
  if (points.empty()) return unreadable(table, "it lists no mount");
  const auto is_mounted = [&](const fs::path& folder) {
    const std::string within = folder.lexically_normal().string() + '/';
    return std::ranges::any_of(points,
                               [&](auto& point) { return within.starts_with(point + '/'); });
  };
  std::error_code ignored;
  return SharedMount{is_mounted(path) || is_mounted(fs::weakly_canonical(path, ignored))};
}

}  // namespace railyard
