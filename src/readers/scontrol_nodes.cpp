#include "readers/scontrol_nodes.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/text.h"
#include "readers/over_limit.h"
#include "readers/sacct.h"

namespace railyard {
namespace {

constexpr size_t kMostNodes = 1'000'000;
constexpr size_t kLongestValue = 4096;

// What follows `key`, to the end of the line.
std::optional<std::string_view> after(std::string_view line, std::string_view key) {
  for (size_t at = line.find(key); at != std::string_view::npos; at = line.find(key, at + 1)) {
    if (at == 0 || line[at - 1] == ' ') return line.substr(at + key.size(), kLongestValue);
  }
  return std::nullopt;
}

std::string_view word(std::string_view text) { return text.substr(0, text.find(' ')); }

// `gpu:h100:8(S:0-1)` also names the sockets.
int gpus_in(std::string_view resources) {
  std::string plain;
  for (const std::string_view part : split(word(resources), '('))
    plain += part.substr(part.find(')') + 1);
  return gpus_in_resources(plain).value_or(0);
}

// True once the line with the allocation has come, after which nothing is needed.
bool read_line(std::string_view line, ScontrolNode& node) {
  if (const auto state = after(line, "State="); state && node.state.empty())
    node.state = word(*state);
  for (const char* key : {"Gres=", "CfgTRES="}) {
    if (const auto resources = after(line, key))
      node.gpus = std::max(node.gpus, gpus_in(*resources));
  }
  if (const auto reason = after(line, "Reason="))
    node.reason = trim(reason->substr(0, reason->find(" [")));
  const auto allocated = after(line, "AllocTRES=");
  if (allocated) node.allocated_gpus = gpus_in(*allocated);
  return allocated.has_value();
}

}  // namespace

bool is_scontrol_nodes(std::string_view head) {
  return head.find("NodeName=") != std::string_view::npos &&
         head.find(" CPUAlloc=") != std::string_view::npos;
}

Result<std::vector<ScontrolNode>> read_scontrol_nodes(TextStream& text) {
  const auto reject = [&](const char* code, std::string message, int line) {
    return fail({.code = code,
                 .subject = text.name(),
                 .message = std::move(message),
                 .remedy = "give the whole output of `scontrol show nodes`",
                 .location = text.at(line)});
  };
  std::vector<ScontrolNode> nodes;
  bool whole = true;
  for (std::string_view line; text.next_line(line);) {
    if (const auto name = after(line, "NodeName=")) {
      if (!whole) break;
      if (nodes.size() == kMostNodes) return over_limit(text.here(), kMostNodes, "nodes");
      nodes.push_back({.name = std::string(word(*name)), .line = text.line_number()});
      whole = false;
    }
    if (nodes.empty() || !read_line(line, nodes.back())) continue;
    whole = !text.line_is_unfinished() || after(line, "CurrentWatts=");
  }
  if (const Result<void> read = text.status(); !read) return fail(read.error());
  if (nodes.empty()) return reject("no-nodes", "no line names a node", 1);
  if (whole) return nodes;
  return reject("cut-short",
                fmt::format("the record of `{}` is cut short", abbreviate(nodes.back().name)),
                nodes.back().line);
}

}  // namespace railyard
