#include "readers/fabric/topology_conf.h"

#include <algorithm>
#include <unordered_map>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "readers/fabric/line_scanner.h"
#include "readers/hostlist.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr size_t kMostNames = 2'000'000;
constexpr size_t kLongestSetting = 4'000'000;

// Slurm's keys have any case.
bool defines_something(std::string_view line) {
  const std::string key = lower(trim(line.substr(0, std::min<size_t>(line.find('='), 16))));
  return line.find('=') != line.npos &&
         (key == "switchname" || key == "blockname" || key == "blocksizes");
}

// And not a prompt, or an `Include`.
bool is_setting(std::string_view line) {
  return defines_something(line) || lower(line.substr(0, 6)) == "nodes=";
}

tl::unexpected<Findings> bad_topology(Location where, std::string message) {
  return fail({.code = "bad-line",
               .subject = where.source->name,
               .message = std::move(message),
               .remedy = "give the whole file, or correct this line as `man topology.conf` says",
               .location = std::move(where)});
}

class TopologyReader {
 public:
  explicit TopologyReader(TextStream& text) : text_(text) {}

  Result<TopologyConf> read() && {
    std::string joined;
    LineCleaner clean;
    for (std::string_view raw; text_.next_line(raw);) {
      const std::string_view line = clean(raw).text;
      joined += trim(line.substr(0, line.find('#')));
      if (joined.size() > kLongestSetting)
        return over_limit(text_.here(), kLongestSetting, "bytes in a continued line");
      if (joined.ends_with('\\')) {
        joined.pop_back();
        if (!joined.ends_with(',')) joined += ' ';
        continue;
      }
      const Result<void> taken = is_setting(joined) ? take_line(joined) : Result<void>();
      if (!taken) return fail(taken.error());
      joined.clear();
    }
    if (const Result<void> whole = text_.status(); !whole) return fail(whole.error());
    if (!joined.empty()) return bad_topology(text_.here(), "the last line is continued by none");
    if (found_.entries.empty()) return bad_topology(text_.here(), "there is no switch or block");
    return find_levels().map([&] { return std::move(found_); });
  }

 private:
  Result<void> take_line(std::string_view line) {
    TopologyEntry entry{.location = text_.here()};
    for (LineScanner scanner(line); !scanner.rest().empty();) {
      const std::string key = lower(trim(scanner.until("=").value_or("")));
      const std::optional<std::string_view> quoted = scanner.between("\"", "\"");
      const std::string_view value = quoted ? *quoted : scanner.word();
      if (key.empty() || value.empty() || key.find(' ') != key.npos ||
          value.find('=') != value.npos)
        return bad_topology(text_.here(),
                            fmt::format("`{}` is not a list of `Key=value`", abbreviate(line)));
      if (const Result<void> taken = take_value(key, value, entry); !taken) return taken;
      if (names_ + found_.entries.size() + found_.block_sizes.size() > kMostNames)
        return over_limit(text_.here(), kMostNames, "names");
    }
    if (entry.name.empty() && entry.nodes.empty()) return {};
    if (entry.name.empty()) return bad_topology(text_.here(), "this line names no switch or block");
    if (!found_.has_blocks && entry.nodes.empty() == entry.switches.empty()) {
      return bad_topology(text_.here(), fmt::format("`{}` must have either `Nodes` or `Switches`",
                                                    abbreviate(entry.name)));
    }
    if (!by_name_.try_emplace(entry.name, found_.entries.size()).second)
      return bad_topology(text_.here(), fmt::format("`{}` comes twice", abbreviate(entry.name)));
    found_.entries.push_back(std::move(entry));
    return {};
  }

  Result<void> take_value(const std::string& key, std::string_view value, TopologyEntry& entry) {
    if (key == "switchname" || key == "blockname") entry.name = value;
    found_.has_blocks = found_.has_blocks || key == "blockname";
    if (key == "blocksizes") {
      for (const std::string_view size : split(value, ',')) {
        if (!parse_digits(size)) return bad_topology(text_.here(), "a block's size is no number");
        found_.block_sizes.push_back(*parse_digits(size));
      }
    }
    if (key != "nodes" && key != "switches") return {};
    Parsed<std::vector<std::string>> names = expand_hostlists({std::string(value)});
    if (!names) return bad_topology(text_.here(), names.error());
    names_ += names->size();

    (key == "nodes" ? entry.nodes : entry.switches) = std::move(*names);
    return {};
  }

  // From the leaves up. What is never reached is in a loop.
  Result<void> find_levels() {
    std::vector<TopologyEntry>& entries = found_.entries;
    std::vector<std::vector<size_t>> parents(entries.size());
    std::vector<size_t> waiting(entries.size());
    std::vector<size_t> done;
    for (size_t index = 0; index < entries.size(); ++index) {
      for (const std::string& child : entries[index].switches) {
        const auto found = by_name_.find(child);
        if (found == by_name_.end()) {
          return bad_topology(entries[index].location,
                              fmt::format("no line defines the switch `{}`", child));
        }
        parents[found->second].push_back(index);
      }
      waiting[index] = entries[index].switches.size();
      if (waiting[index] == 0) done.push_back(index);
    }
    for (size_t next = 0; next < done.size(); ++next) {
      for (const size_t parent : parents[done[next]]) {
        entries[parent].level = std::max(entries[parent].level, entries[done[next]].level + 1);
        if (--waiting[parent] == 0) done.push_back(parent);
      }
    }
    if (done.size() == entries.size()) return {};
    const TopologyEntry& looped = entries[std::ranges::max_element(waiting) - waiting.begin()];
    return bad_topology(looped.location, fmt::format("the switches below `{}` form a loop",
                                                     abbreviate(looped.name)));
  }

  TextStream& text_;
  TopologyConf found_;
  std::unordered_map<std::string, size_t> by_name_;
  size_t names_ = 0;
};

}  // namespace

bool is_topology_conf(std::string_view head) { return has_line(head, "=", defines_something); }

Result<TopologyConf> read_topology_conf(TextStream& text) { return TopologyReader(text).read(); }

}  // namespace railyard
