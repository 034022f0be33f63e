#include "readers/node/tool_output.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "readers/hostlist.h"
#include "readers/over_limit.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr size_t kNone = std::string_view::npos;

constexpr int kMostLines = 10'000'000;

bool opens_json(std::string_view text) {
  if (!text.starts_with('{') && !text.starts_with('[')) return false;
  const size_t next = text.find_first_not_of(" \t\n", 1);
  return next == kNone || text[next] == (text[0] == '[' ? '{' : '"');
}

// Up to the bracket that closes the first, or `kNone`.
size_t json_length(std::string_view text) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') {
      quoted = !quoted;
    } else if (quoted) {
      i += c == '\\' ? 1 : 0;
    } else if (c == '{' || c == '[') {
      ++depth;
    } else if (c == '}' || c == ']') {
      if (--depth == 0) return i + 1;
    }
  }
  return kNone;
}

Result<HostJson> parse_part(const HostOutput& output, size_t line, std::string_view part) {
  Result<Value> root = parse_json(make_source(output.at(0).source->name, std::string(part)));
  if (root) return HostJson{output, line, std::move(*root)};
  for (Finding& error : root.error()) {
    error.location = output.at(line + std::max(error.location.line, 1) - 1);
  }
  return fail(root.error());
}

Result<void> visit_documents(const HostOutput& output,
                             const std::function<Result<void>(const HostJson&)>& visit) {
  std::string_view rest = output.text;
  for (size_t line = 0; !rest.empty();) {
    rest.remove_prefix(std::min(rest.find_first_not_of(" \t"), rest.size()));
    const bool is_json = opens_json(rest);
    const size_t length = is_json ? json_length(rest) : std::min(rest.find('\n'), rest.size()) + 1;
    if (length == kNone) return fail(report_cut_short(output.lines.back(), "its JSON"));
    const std::string_view part = rest.substr(0, length);
    if (is_json) {
      if (Result<void> done = parse_part(output, line, part).and_then(visit); !done) return done;
    }
    line += std::ranges::count(part, '\n');
    rest.remove_prefix(part.size());
  }
  return {};
}

}  // namespace

LineOfHost split_host(std::string_view line) {
  const auto [label, text, indented] = split_label(line);
  // srun pads its numbers; an indented name is a key.
  const bool is_key =
      (indented && !parse_digits(label)) || label == "Legend" || label.starts_with("NIC");
  return is_key ? LineOfHost{{}, without_time_stamp(line)} : LineOfHost{label, text};
}

std::vector<std::string_view> blank_separated(std::string_view line) {
  std::vector<std::string_view> words;
  for (size_t start = line.find_first_not_of(" \t"); start != kNone;) {
    const size_t end = std::min(line.find_first_of(" \t", start), line.size());
    words.push_back(line.substr(start, end - start));
    start = line.find_first_not_of(" \t", end);
  }
  return words;
}

std::string_view text_after(std::string_view text, std::string_view marker) {
  const size_t at = text.find(marker);
  return at == kNone ? std::string_view() : text.substr(at + marker.size());
}

bool any_line(std::string_view head, bool (*test)(std::string_view line)) {
  return std::ranges::any_of(split(head, '\n'), [&](std::string_view line) {
    line = trim(split_host(line).text);
    return mentions(line, kNoBreakSpace) ? test(with_plain_spaces(line)) : test(line);
  });
}

Finding report_cut_short(const Location& location, std::string_view what) {
  return {.code = "cut-short",
          .subject = location.source->name,
          .message = fmt::format("the file is cut short: it ends within {}", what),
          .remedy = "run the tool again, and keep all that it prints",
          .location = location};
}

Finding report_damaged(const Location& location, std::string message) {
  return {.code = "bad-line",
          .subject = location.source->name,
          .message = std::move(message),
          .remedy = "give the tool's whole output, unedited",
          .location = location};
}

Finding report_absent(const TextStream& text, std::string_view tool) {
  return report_damaged(text.at(std::min(text.line_number(), 1)),
                        fmt::format("the file holds no report of {}", tool));
}

Result<std::vector<HostOutput>> read_host_outputs(TextStream& text,
                                                  bool (*wanted)(std::string_view text)) {
  std::vector<HostOutput> outputs;
  std::map<std::string, size_t, std::less<>> by_host;
  Bytes size;
  for (std::string_view line; text.next_line(line);) {
    size += line.size() * kByte;
    if (size > kLargestNodeReport)
      return over_limit(text.here(), static_cast<int64_t>(kLargestNodeReport / kMB), "MB");
    if (text.line_number() > kMostLines) return over_limit(text.here(), kMostLines, "lines");
    if (outputs.size() > kMostHostNames) return over_limit(text.here(), kMostHostNames, "hosts");
    const LineOfHost labelled = split_host(line);
    const auto [entry, is_new] = by_host.try_emplace(std::string(labelled.host), outputs.size());
    if (is_new) outputs.push_back({entry->first});
    HostOutput& output = outputs[entry->second];
    output.text.append(with_plain_spaces(labelled.text)).push_back('\n');
    output.lines.push_back(text.here());
    output.unfinished = text.line_is_unfinished();
  }
  std::erase_if(outputs, [&](const HostOutput& output) { return !wanted(output.text); });
  return text.status().map([&] { return std::move(outputs); });
}

Result<void> for_each_host_json(TextStream& text, bool (*wanted)(std::string_view text),
                                const std::function<Result<void>(const HostJson&)>& visit) {
  const Result<std::vector<HostOutput>> outputs = read_host_outputs(text, wanted);
  if (!outputs) return fail(outputs.error());
  for (const HostOutput& output : *outputs) {
    if (Result<void> done = visit_documents(output, visit); !done) return done;
  }
  return {};
}

const Value& value_under(const Value& root, std::string_view path) {
  static const Value nothing;
  const Value* value = &root;
  for (const std::string_view key : split(path, '/')) {
    value = value->find(key);
    if (!value) return nothing;
  }
  return *value;
}

}  // namespace railyard
