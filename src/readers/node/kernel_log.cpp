#include "readers/node/kernel_log.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "base/text.h"
#include "readers/hostlist.h"
#include "readers/node/tool_output.h"
#include "readers/over_limit.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr size_t kMostEventKinds = 1'000'000;

// In `shape`, 9 is a digit and ? is anything.
bool begins_like(std::string_view text, std::string_view shape) {
  return text.size() >= shape.size() &&
         std::ranges::equal(shape, text.substr(0, shape.size()), [](char wanted, char c) {
           return wanted == '?' || (wanted == '9' ? is_digit(c) : wanted == c);
         });
}

// Of `dmesg -T` and `dmesg -H`, which name days and months in the locale's language.
bool has_calendar_stamp(std::string_view line) {
  constexpr size_t kLongestStamp = 64;
  const size_t end = line.starts_with('[') ? line.substr(0, kLongestStamp).find("] ") : line.npos;
  if (end == line.npos || is_digit(line[1])) return false;
  const auto ends_like = [&](std::string_view shape) {
    return end > shape.size() && begins_like(line.substr(end - shape.size()), shape);
  };
  return ends_like("9 99:99:99 9999") || ends_like("9 99:99");
}

bool has_kernel_stamp(std::string_view line) {
  if (begins_like(line, "<9>")) line.remove_prefix(3);
  const size_t point = line.find_first_not_of(" +0123456789", 1);
  if (line.starts_with('[') && point != line.npos && begins_like(line.substr(point), ".999999]"))
    return true;
  const bool from_kmsg = begins_like(line, "9,9") && mentions(line.substr(0, 50), ",-;");
  return from_kmsg || line.starts_with("kern  :") || has_calendar_stamp(line) ||
         begins_like(line, "9999-99-99T99:99:99,999999");
}

bool is_manager_line(std::string_view line) {
  return begins_like(line, "[??? ?9 9999 99:99:99] [") && mentions(line, "] [tid ");
}

bool is_kernel_line(std::string_view line) {
  return has_kernel_stamp(line) || line.starts_with("NVRM:") || line.starts_with("kernel: ") ||
         line.starts_with("Linux version ") || line.starts_with("nvidia-nvswitch") ||
         mentions(line, " kernel: ") || line == "-- No entries --";
}

// Syslog has it before `kernel:`. A driver's name looks like a label, but no stamp follows it.
LineOfHost host_and_message(std::string_view line) {
  const LineOfHost labelled = split_host(line);
  if (!labelled.host.empty() && labelled.host != "kernel" && labelled.host != "NVRM" &&
      (is_kernel_line(labelled.text) || is_manager_line(labelled.text))) {
    return labelled;
  }
  line = trim(line);
  // The time of a CI log, before the log's own.
  if (const std::string_view rest = without_time_stamp(line);
      has_kernel_stamp(rest) || is_manager_line(rest)) {
    return {{}, rest};
  }
  const size_t tag = line.find(" kernel: ");
  if (tag == line.npos || line.starts_with('[') || has_kernel_stamp(line)) return {{}, line};
  const std::string_view stamp = line.substr(0, tag);
  const std::string_view host = stamp.substr(stamp.rfind(' ') + 1);
  const bool is_syslog = host.size() < stamp.size() && mentions(stamp, ":") && is_host_name(host);
  return {is_syslog ? host : std::string_view(), line};
}

bool begins_an_event(std::string_view line) {
  return mentions(line, "NVRM: Xid (") || mentions(line, "SXid (");
}

std::optional<GpuEvent> event_in(std::string_view line) {
  std::optional<GpuEvent> event = parse_gpu_event(line);
  if (event || !is_manager_line(line) || !mentions(line, "] [ERROR] [")) return event;
  const std::string_view message = text_after(text_after(line, "[tid "), "] ");
  return GpuEvent{
      .kind = GpuEventKind::kDriver,
      .meaning = {"an error of the fabric manager",
                  mentions(message, "aborting") ? XidAction::kRebootNode : XidAction::kWatch},
      .detail = abbreviate(message, 200)};
}

class LogReader {
 public:
  explicit LogReader(TextStream& text) : text_(text) {}

  Result<std::vector<KernelLog>> read() && {
    bool blank = true;
    for (std::string_view line; text_.next_line(line);) {
      blank = blank && trim(line).empty();
      const Result<void> done =
          mentions(line, kNoBreakSpace) ? add(with_plain_spaces(line)) : add(line);
      if (!done) return fail(done.error());
    }
    if (Result<void> whole = text_.status(); !whole) return fail(whole.error());
    if (blank) return std::vector<KernelLog>(1);
    if (logs_.empty()) return fail(report_absent(text_, "the kernel or the fabric manager"));
    if (text_.line_is_unfinished()) logs_[last_].unfinished = text_.here();
    // Lines without a host, among those with one, are a message's further lines.
    if (logs_.size() > 1) {
      std::erase_if(logs_, [](auto& log) { return log.host.empty() && log.events.empty(); });
    }
    return std::move(logs_);
  }

 private:
  Result<void> add(std::string_view whole) {
    const auto [host, line] = host_and_message(whole);
    std::optional<GpuEvent> event = event_in(line);
    if (!event && begins_an_event(line) && mentions(line, "Xid (PCI")) {
      return fail(text_.line_is_unfinished()
                      ? report_cut_short(text_.here(), "an Xid's line")
                      : report_damaged(text_.here(), "this Xid's line has no code"));
    }
    if (!event && !is_kernel_line(line) && !is_manager_line(line)) return {};
    last_ = by_host_.try_emplace(std::string(host), logs_.size()).first->second;
    if (last_ == logs_.size()) logs_.push_back({std::string(host)});
    KernelLog& log = logs_[last_];
    ++log.lines;
    if (event) {
      const auto [entry, is_new] = by_kind_.try_emplace(
          {last_, event->bus_id, event->code, event->meaning.words, event->meaning.action},
          log.events.size());
      if (is_new) log.events.push_back({std::move(*event), text_.here()});
      ++log.events[entry->second].lines;
    }
    if (by_kind_.size() + logs_.size() <= kMostEventKinds) return {};
    return over_limit(text_.here(), kMostEventKinds, "hosts and kinds of event");
  }

  TextStream& text_;
  std::vector<KernelLog> logs_;
  std::map<std::string, size_t> by_host_;
  std::map<std::tuple<size_t, std::string, int, std::string_view, XidAction>, size_t> by_kind_;
  size_t last_ = 0;
};

}  // namespace

bool is_kernel_log(std::string_view head) {
  if (begins_an_event(with_plain_spaces(head))) return true;
  int lead = 0;  // of the kernel's lines over the others
  int kernels = 0;
  for (const std::string_view line : split(head, '\n')) {
    if (trim(line).empty()) continue;
    const bool is_kernels = is_kernel_line(host_and_message(line).text);
    lead += is_kernels ? 1 : -1;
    kernels += is_kernels ? 1 : 0;
  }
  return kernels > 0 && (lead >= 0 || mentions(head, "Linux version "));
}

bool is_fabric_manager_log(std::string_view head) {
  return mentions(head, "] [tid ") && any_line(head, is_manager_line);
}

Result<std::vector<KernelLog>> read_kernel_logs(TextStream& text) { return LogReader(text).read(); }

}  // namespace railyard
