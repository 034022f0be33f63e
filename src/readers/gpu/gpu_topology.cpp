#include "readers/gpu/gpu_topology.h"

#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "readers/gpu/gpu_readers.h"
#include "readers/node/tool_output.h"
#include "readers/over_limit.h"

namespace railyard {
namespace {

constexpr size_t kMostDevices = 512;
// Of all hosts' matrices, which one short line that names GPU 255 can make large.
constexpr size_t kMostGpuPairs = 20'000'000;

bool is_gpu(std::string_view name) {
  return name.starts_with("GPU") && parse_digits(name.substr(3));
}

// The devices of a header line, or none. Pasting can leave the text of its underlining behind.
std::vector<std::string> devices_in(std::string_view line) {
  if (!mentions(line, "GPU0") || line.size() > 40 * kMostDevices) return {};
  std::string plain(line);
  for (const char* code : {"^[", "[4m", "[0m"}) plain = replace_all(std::move(plain), code, " ");
  std::vector<std::string_view> words = blank_separated(plain);
  if (words.size() < 2 || words[0] != "GPU0") return {};
  const auto end = std::ranges::find(words, "CPU");
  if (words[1] != "GPU1" && (end == words.end() || end + 1 == words.end() || end[1] != "Affinity"))
    return {};
  return {words.begin(), end};
}

class MatrixReader {
 public:
  MatrixReader(const HostOutput& output, std::vector<GpuTopology>& found)
      : output_(output), lines_(split(output.text, '\n')), found_(found) {
    lines_.pop_back();
  }

  Result<void> read() {
    for (; line_ < lines_.size(); ++line_) {
      const std::vector<std::string> devices = devices_in(lines_[line_]);
      if (devices.empty()) {
        legend(trim(lines_[line_]));
      } else if (Result<void> done = matrix(devices); !done) {
        return done;
      }
    }
    if (output_.unfinished && legend_lacks_ > 0)
      return fail(report_cut_short(output_.lines.back(), "the legend"));
    return {};
  }

 private:
  Result<void> matrix(const std::vector<std::string>& devices) {
    GpuTopology topology{output_.host, output_.at(line_)};
    const auto first_adapter = std::ranges::find_if_not(devices, is_gpu);
    topology.adapters.assign(first_adapter, devices.end());
    for (size_t row = 0; row < devices.size(); ++row) {
      const std::vector<std::string_view> cells = next_row(devices[row]);
      if (cells.size() <= devices.size()) {
        const std::string what = fmt::format("the row of `{}`", abbreviate(devices[row]));
        return fail(line_ + 1 >= lines_.size()
                        ? report_cut_short(output_.at(line_), what)
                        : report_damaged(output_.at(line_), what + " is missing or too short"));
      }
      const size_t gpus = first_adapter - devices.begin();
      if (row >= gpus) continue;
      GpuMatrixRow& paths = topology.gpus.emplace_back(GpuMatrixRow{.location = output_.at(line_)});
      for (size_t column = 0; column < devices.size(); ++column) {
        if (add_path(paths, cells[column + 1], column == row, column < gpus)) continue;
        return fail(report_damaged(
            paths.location,
            fmt::format("`{}` is no path from `{}` to `{}`", abbreviate(cells[column + 1]),
                        devices[row], abbreviate(devices[column]))));
      }
    }
    found_.push_back(std::move(topology));
    has_matrix_ = true;
    return {};
  }

  // Past blank lines and warnings, but not past another row.
  std::vector<std::string_view> next_row(std::string_view device) {
    while (++line_ < lines_.size()) {
      std::vector<std::string_view> cells = blank_separated(lines_[line_]);
      if (!cells.empty() && cells[0] == device) return cells;
      if (std::ranges::count(cells, "X") > 0) break;
    }
    return {};
  }

  static bool add_path(GpuMatrixRow& paths, std::string_view cell, bool to_itself, bool to_gpu) {
    const std::optional<int> links =
        cell.starts_with("NV") && cell.size() < 6 ? parse_digits(cell.substr(2)) : std::nullopt;
    if (to_gpu) paths.links.push_back(links.value_or(0));
    if (to_itself) return cell == "X";
    for (const auto& [path, name] : names_of(PciePath{})) {
      if (name != cell) continue;
      if (!to_gpu) paths.adapters.push_back(path);
      return true;
    }
    return links && to_gpu;
  }

  void legend(std::string_view line) {
    if (!has_matrix_) return;
    std::vector<std::string>& adapters = found_.back().adapters;
    if (line == "Legend:") legend_lacks_ = 1;
    if (line.starts_with("NV#")) legend_lacks_ = 0;
    if (line == "NIC Legend:") legend_lacks_ = std::ssize(adapters);
    if (!line.starts_with("NIC")) return;
    const auto adapter = std::ranges::find(adapters, line.substr(0, line.find(':')));
    const std::string_view name = trim(text_after(line, ":"));
    if (adapter == adapters.end() || name.empty()) return;
    *adapter = abbreviate(name);
    --legend_lacks_;
  }

  const HostOutput& output_;
  std::vector<std::string_view> lines_;
  std::vector<GpuTopology>& found_;
  size_t line_ = 0;
  bool has_matrix_ = false;
  int64_t legend_lacks_ = 0;  // lines
};

// Grows the matrix to hold both, unless a number is absent or beyond any node's.
bool link(GpuTopology& topology, std::optional<int> from, std::optional<int> to, bool joined,
          const Location& location) {
  if (!from || !to || std::cmp_greater_equal(std::max(*from, *to), kMostGpusOfHost)) return false;
  if (const size_t size = std::max(*from, *to) + 1; size > topology.gpus.size()) {
    topology.gpus.resize(size, {.location = location});
    for (GpuMatrixRow& gpu : topology.gpus) gpu.links.resize(size);
  }
  topology.gpus[*from].links[*to] = joined && from != to ? 1 : 0;
  return true;
}

Result<void> add_amd_smi_links(const HostJson& json, GpuTopology& topology) {
  const auto index = [](const Value& part) {
    return parse_digits(value_under(part, "gpu").text());
  };
  for (const Value* entry : amd_smi_entries(json.root)) {
    for (const Value& peer : value_under(*entry, "links").items()) {
      if (!peer.find("link_type")) continue;
      const bool joined = value_under(peer, "link_type").text() == "XGMI" &&
                          value_under(peer, "link_status").text() != "DISABLED";
      if (!link(topology, index(*entry), index(peer), joined, json.at(*entry)))
        return fail(report_damaged(json.at(peer), "this link does not number its GPUs"));
    }
  }
  return {};
}

void add_rocm_smi_links(const HostJson& json, GpuTopology& topology) {
  for (const Value::Entry& entry : value_under(json.root, "system").entries()) {
    const auto words = blank_separated(text_after(entry.key, "Link type between DRM devices "));
    if (words.size() != 3) continue;
    for (const size_t end : {0, 2}) {
      link(topology, parse_digits(words[end]), parse_digits(words[2 - end]),
           entry.value.text() == "XGMI", json.at(entry.value));
    }
  }
}

}  // namespace

bool is_nvidia_topology(std::string_view head) {
  return mentions(head, "GPU0") &&
         any_line(head, [](std::string_view line) { return !devices_in(line).empty(); });
}

Result<std::vector<GpuTopology>> read_nvidia_topology(TextStream& text) {
  const Result<std::vector<HostOutput>> outputs = read_host_outputs(text, is_nvidia_topology);
  if (!outputs) return fail(outputs.error());
  std::vector<GpuTopology> found;
  for (const HostOutput& output : *outputs) {
    if (Result<void> done = MatrixReader(output, found).read(); !done) return fail(done.error());
  }
  if (found.empty()) return fail(report_absent(text, "`nvidia-smi topo -m`"));
  return found;
}

bool is_amd_smi_topology(std::string_view head) {
  return mentions(head, "\"links\":") && mentions(head, "\"link_type\":") && is_amd_smi_json(head);
}

Result<std::vector<GpuTopology>> read_amd_topology(TextStream& text) {
  std::vector<GpuTopology> found;
  const auto wanted = [](std::string_view output) {
    return is_amd_smi_json(output) || is_rocm_smi_json(output);
  };
  size_t pairs = 0;
  const auto visit = [&](const HostJson& json) -> Result<void> {
    if (pairs > kMostGpuPairs)
      return over_limit(json.at(json.root), kMostGpuPairs, "pairs of GPUs");
    GpuTopology topology{json.output.host, json.at(json.root), true};
    add_rocm_smi_links(json, topology);
    return add_amd_smi_links(json, topology).map([&] {
      pairs += topology.gpus.size() * topology.gpus.size();
      if (!topology.gpus.empty()) found.push_back(std::move(topology));
    });
  };
  return for_each_host_json(text, wanted, visit).map([&] { return std::move(found); });
}

}  // namespace railyard
