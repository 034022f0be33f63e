#include "readers/infiniband/ibstat.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/hostlist.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr std::string_view kTool = "ibstat";
constexpr size_t kMostPorts = 1024;  // of one host, with its virtual functions

// `CA 'mlx5_0'`, or `CA: 'mlx5_0'` where one port was asked for.
std::optional<std::string_view> parse_device(std::string_view line) {
  LineScanner scanner(line);
  return scanner.take("CA:") || scanner.take("CA") ? scanner.between("'", "'") : std::nullopt;
}

// The lines of several hosts may be interleaved, so each has a reader.
class HostReader {
 public:
  explicit HostReader(std::string_view host) : found_{std::string(host)} {}

  bool take_line(std::string_view line, const TextStream& text) {
    if (const std::optional<std::string_view> device = parse_device(line)) {
      if (!is_whole()) return false;
      adapter_ = {.device = abbreviate(*device)};
      ports_left_ = 1;
      return true;
    }
    LineScanner scanner(line);
    const std::string_view key = scanner.until(":").value_or("");
    if (key == "CA type") adapter_.model = abbreviate(scanner.rest());
    if (key == "Firmware version") adapter_.firmware = abbreviate(scanner.rest());
    if (key == "Number of ports") ports_left_ = scanner.number().value_or(1);
    LineScanner heading(key);
    if (const auto number = heading.take("Port ") ? heading.number() : std::nullopt)
      return begin_port(*number, text);
    if (!found_.ports.empty()) take_field(key, scanner, found_.ports.back());
    return true;
  }

  // `Link layer` comes last, but old releases lack it.
  bool is_whole() const { return ports_left_ <= 0 && port_is_whole(); }
  const std::string& device() const { return adapter_.device; }
  HostAdapters& found() { return found_; }

 private:
  bool port_is_whole() const {
    return found_.ports.empty() || (has_guid_ && (has_layer_ || !expects_layer_));
  }

  bool begin_port(int number, const TextStream& text) {
    if (!port_is_whole() || adapter_.device.empty()) return false;
    std::erase_if(found_.ports, [&](const AdapterPort& earlier) {
      return earlier.number == number && earlier.device == adapter_.device;
    });
    found_.ports.push_back(adapter_);
    found_.ports.back().number = number;
    found_.ports.back().location = text.here();
    has_guid_ = has_layer_ = false;
    --ports_left_;
    return true;
  }

  void take_field(std::string_view key, LineScanner& value, AdapterPort& port) {
    if (key == "State") port.state = abbreviate(value.word());
    if (key == "Physical state") port.physical_state = abbreviate(value.word());
    if (key == "Rate") port.rate = value.number().value_or(0) * kGbps;
    if (key == "Port GUID") {
      has_guid_ = value.rest().size() >= 18 && !port.state.empty();
      port.guid = value.hexadecimal().value_or(0);
    }
    if (key == "Link layer") {
      const std::string_view layer = value.word();
      port.is_ethernet = layer == "Ethernet";
      has_layer_ = port.is_ethernet || layer == "InfiniBand" || layer == "IB" ||
                   layer == "Unknown" || layer == "Unspecified";
      expects_layer_ = true;
    }
  }

  HostAdapters found_;
  AdapterPort adapter_;  // what its ports share
  int ports_left_ = 0;
  bool has_guid_ = false;
  bool has_layer_ = false;
  bool expects_layer_ = false;
};

}  // namespace

std::string AdapterPort::label() const {
  return number == 1 ? device : fmt::format("{}/{}", device, number);
}

bool is_ibstat(std::string_view head) {
  return has_line(head, "CA", [](std::string_view line) { return parse_device(line).has_value(); });
}

Result<std::vector<HostAdapters>> read_ibstat(TextStream& text) {
  std::vector<HostReader> readers;
  std::unordered_map<std::string, size_t> by_host;
  LineCleaner clean;
  for (std::string_view raw; text.next_line(raw);) {
    const auto [host, line] = clean(raw);
    const size_t index = by_host.try_emplace(std::string(host), readers.size()).first->second;
    if (index == readers.size()) readers.emplace_back(host);
    const bool is_cut = text.line_is_unfinished() && line.starts_with("CA");
    if (is_cut || !readers[index].take_line(line, text))
      return fail(malformed_line(text, kTool, line));
    if (readers.size() > kMostHostNames) return over_limit(text.here(), kMostHostNames, "hosts");
    if (readers[index].found().ports.size() > kMostPorts)
      return over_limit(text.here(), kMostPorts, "ports of one host");
  }
  if (const Result<void> whole = text.status(); !whole) return fail(whole.error());
  std::vector<HostAdapters> hosts;
  for (HostReader& reader : readers) {
    if (!reader.is_whole()) {
      return fail(ends_early(text.here(), kTool,
                             fmt::format("it ends within the ports of `{}`", reader.device())));
    }
    if (!reader.found().ports.empty()) hosts.push_back(std::move(reader.found()));
  }
  if (hosts.empty()) return fail(ends_early(text.here(), kTool, "it lists no adapter"));
  return hosts;
}

}  // namespace railyard
