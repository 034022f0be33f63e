#include "readers/fabric/lldp.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr std::string_view kTool = "lldpctl";
constexpr size_t kLargestJson = 16'000'000;
constexpr size_t kMostEntries = 1'000'000;

// Where `json` has one thing, `json0` has a list of one, and text as a map's `value`.
const Value& sole(const Value& value) {
  return value.is_list() && !value.items().empty() ? value.items().front() : value;
}

const Value& member(const Value& value, std::string_view key) {
  static const Value kNothing;
  const Value* found = sole(value).find(key);
  return found ? *found : kNothing;
}

std::string text_of(const Value& value) {
  const Value& inner = sole(value).is_map() ? member(value, "value") : sole(value);
  return inner.is_scalar() && !inner.is_null() ? inner.text() : "";
}

LldpNeighbour neighbour_from(std::string interface, const Value& entry) {
  const Value* chassis = &sole(member(entry, "chassis"));
  std::string name = text_of(member(*chassis, "name"));
  // In `json` a chassis that has a name is under it.
  if (!chassis->find("id") && !chassis->entries().empty()) {
    name = chassis->entries().front().key;
    chassis = &chassis->entries().front().value;
  }
  const Value& port = member(entry, "port");
  return {std::move(interface),
          text_of(member(*chassis, "id")),
          std::move(name),
          text_of(member(*chassis, "descr")),
          text_of(member(port, "id")),
          text_of(member(port, "descr")),
          entry.location()};
}

void add_neighbours(const Value& interfaces, std::vector<LldpNeighbour>& neighbours) {
  for (const Value& item : interfaces.items()) {
    if (item.is_map()) add_neighbours(item, neighbours);
  }
  if (interfaces.find("via")) {
    neighbours.push_back(neighbour_from(text_of(member(interfaces, "name")), interfaces));
    return;
  }
  for (const Value::Entry& entry : interfaces.entries())
    neighbours.push_back(neighbour_from(entry.key, entry.value));
}

// The lines of several hosts may be interleaved, so each has a reader.
class NeighbourReader {
 public:
  explicit NeighbourReader(std::string_view host) : found_{std::string(host)} {}

  void take_line(std::string_view line, const TextStream& text) {
    if (depth_ > 0 || (!recognised_ && json_.empty() && line.starts_with('{'))) {
      take_json(line, text.line_number());
    } else if (line.starts_with("lldp.")) {
      take_key_and_value(line.substr(5), text);
    } else {
      take_plain(line, text);
    }
  }

  bool recognised() const { return recognised_ || !json_.empty(); }
  size_t size() const { return found_.neighbours.size(); }

  Result<HostNeighbours> finish(const TextStream& text) && {
    if (json_.size() > kLargestJson)
      return over_limit(text.here(), kLargestJson, "bytes of JSON from one host");
    if (!json_.empty()) {
      const Result<Value> root = parse_json(make_source(text.name(), std::move(json_)));
      if (!root) return fail(root.error());
      add_neighbours(member(member(*root, "lldp"), "interface"), found_.neighbours);
    }
    for (const LldpNeighbour& neighbour : found_.neighbours) {
      if (!neighbour.port.empty()) continue;
      return fail(ends_early(
          neighbour.location, kTool,
          fmt::format("the neighbour on `{}` has no port", abbreviate(neighbour.interface))));
    }
    if (has_rules_ && !ruled_off_)
      return fail(ends_early(text.here(), kTool, "it ends without its last line of dashes"));
    return std::move(found_);
  }

 private:
  // Follows the braces, so as to leave out a prompt after the document.
  void take_json(std::string_view line, int number) {
    if (json_.size() > kLargestJson) return;
    if (json_.empty() && found_.host.empty())
      json_.assign(std::min<size_t>(number - 1, kLargestJson), '\n');
    json_.append(line).push_back('\n');
    bool quoted = false;
    for (size_t at = 0; at < line.size(); ++at) {
      if (line[at] == '\\') {
        ++at;
      } else if (line[at] == '"') {
        quoted = !quoted;
      } else if (!quoted) {
        depth_ += static_cast<int>(line[at] == '{') - static_cast<int>(line[at] == '}');
      }
    }
  }

  void begin_neighbour(std::string_view interface, const TextStream& text) {
    found_.neighbours.push_back({.interface = std::string(interface), .location = text.here()});
    recognised_ = true;
  }

  // eth0.chassis.name=leaf01. An interface's name may hold dots.
  void take_key_and_value(std::string_view line, const TextStream& text) {
    LineScanner scanner(line);
    const std::string_view path = scanner.until("=").value_or("");
    const size_t cut = std::min({path.find(".chassis."), path.find(".port."),
                                 path.ends_with(".via") ? path.size() - 4 : path.npos});
    if (cut == path.npos) return;
    const std::string_view key = path.substr(cut + 1);
    if (key == "via" || size() == 0 || found_.neighbours.back().interface != path.substr(0, cut))
      begin_neighbour(path.substr(0, cut), text);
    LldpNeighbour& last = found_.neighbours.back();
    const std::string_view part = key.substr(key.find('.') + 1);
    const bool is_id = part == "mac" || part == "ifname" || part == "local" || part == "ip" ||
                       part == "ifalias" || part == "id" || part == "unhandled";
    if (is_id) (key.starts_with("port.") ? last.port : last.chassis) = scanner.rest();
    if (key == "chassis.name") last.name = scanner.rest();
    if (key == "chassis.descr") last.description = scanner.rest();
    if (key == "port.descr") last.port_description = scanner.rest();
  }

  // Interface:    eth0, via: LLDP, RID: 1, Time: 0 day, 17:38:08
  void take_plain(std::string_view line, const TextStream& text) {
    if (line.starts_with("--------")) ruled_off_ = true;
    LineScanner scanner(line);
    const std::string_view key = scanner.until(":").value_or("");
    if (key == "LLDP neighbors") {
      has_rules_ = std::exchange(ruled_off_, false);
      recognised_ = true;
    }
    if (key == "Interface") {
      begin_neighbour(scanner.rest().substr(0, scanner.rest().find(',')), text);
      ruled_off_ = false;
    }
    if (size() == 0) return;
    LldpNeighbour& last = found_.neighbours.back();
    if (key == "ChassisID" || key == "PortID") {
      scanner.word();  // the kind of id
      (key == "PortID" ? last.port : last.chassis) = scanner.rest();
    }
    if (key == "SysName") last.name = scanner.rest();
    if (key == "SysDescr") last.description = scanner.rest();
    if (key == "PortDescr") last.port_description = scanner.rest();
  }

  HostNeighbours found_;
  std::string json_;
  int depth_ = 0;
  bool recognised_ = false;
  bool has_rules_ = false;
  bool ruled_off_ = false;
};

}  // namespace

bool is_lldpctl(std::string_view head) {
  const auto is_plain = [](std::string_view line) {
    return line == "LLDP neighbors:" || line.starts_with("Interface:");
  };
  const auto is_key = [](std::string_view line) { return line.starts_with("lldp."); };
  const auto is_json = [](std::string_view line) {
    LineScanner scanner(line);
    scanner.take("{");
    return scanner.take("\"lldp\"") && scanner.take(":");
  };
  return has_line(head, "LLDP", is_plain) || has_line(head, ".chassis.", is_key) ||
         has_line(head, "\"lldp\"", is_json);
}

Result<std::vector<HostNeighbours>> read_lldpctl(TextStream& text) {
  std::vector<NeighbourReader> readers;
  std::unordered_map<std::string, size_t> by_host;
  size_t neighbours = 0;
  LineCleaner clean;
  for (std::string_view raw; text.next_line(raw);) {
    const auto [host, line] = clean(raw);
    const size_t index = by_host.try_emplace(std::string(host), readers.size()).first->second;
    if (index == readers.size()) readers.emplace_back(host);
    const size_t before = readers[index].size();
    readers[index].take_line(line, text);
    // A cut in a neighbour's first line, or in `keyvalue`, would otherwise go unnoticed.
    const bool is_cut = text.line_is_unfinished() && !line.empty() &&
                        (std::string_view("Interface:").starts_with(line) ||
                         (line.starts_with("lldp.") && line.find('=') >= line.size() - 1));
    if (is_cut) return fail(malformed_line(text, kTool, line));
    neighbours += readers[index].size() - before;
    if (readers.size() + neighbours > kMostEntries)
      return over_limit(text.here(), kMostEntries, "hosts and neighbours");
  }
  if (const Result<void> whole = text.status(); !whole) return fail(whole.error());
  std::vector<HostNeighbours> hosts;
  for (NeighbourReader& reader : readers) {
    if (!reader.recognised()) continue;
    Result<HostNeighbours> host = std::move(reader).finish(text);
    if (!host) return fail(std::move(host.error()));
    hosts.push_back(std::move(*host));
  }
  if (hosts.empty()) return fail(ends_early(text.here(), kTool, "it lists no neighbours"));
  return hosts;
}

}  // namespace railyard
