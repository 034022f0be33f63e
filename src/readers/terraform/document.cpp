#include "readers/terraform/document.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/large_json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "readers/pasted_line.h"

namespace railyard {
namespace {

constexpr size_t kMostValues = 10'000'000;
constexpr std::string_view kHowToMake =
    "give the output of `tofu plan -out=plan && tofu show -json plan`, or a state file";

// The brace that opens the first line from `from` on that begins with one.
size_t object_start(std::string_view text, size_t from) {
  while ((from = text.find_first_not_of(" \t\n", from)) != std::string_view::npos) {
    if (text[from] == '{') return from;
    from = text.find('\n', from);
  }
  return from;
}

// Just after the brace that closes the object, or the end of a text that is cut short.
size_t object_end(std::string_view text, size_t start) {
  int64_t depth = 0;
  bool quoted = false;
  for (size_t i = start; i < text.size(); ++i) {
    if (text[i] == '"') quoted = !quoted;
    if (quoted && text[i] == '\\') {
      ++i;
    } else if (!quoted && text[i] == '{') {
      ++depth;
    } else if (!quoted && text[i] == '}') {
      --depth;
    }
    if (depth == 0) return i + 1;
  }
  return text.size();
}

// In a CI log every line has one.
Source without_time_stamps(Source source) {
  const std::string_view all = source->text;
  if (without_time_stamp(all.substr(0, all.find('\n'))).data() == all.data()) return source;
  std::string text;
  for (std::string_view rest = all; !rest.empty();) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    text.append(without_time_stamp(line)).push_back('\n');
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  return make_source(source->name, std::move(text));
}

int line_of(std::string_view text, size_t offset) {
  return 1 + static_cast<int>(std::ranges::count(text.substr(0, offset), '\n'));
}

Findings without_quotations(Findings errors, const TextStream& text) {
  for (Finding& error : errors) {
    // The parser ends its message with the token that it was reading.
    error.message.resize(std::min(error.message.find("; last"), error.message.size()));
    if (error.location.source) error.location.source = text.here().source;
  }
  return errors;
}

}  // namespace

const Value& member_of(const Value& map, std::string_view key) {
  static const Value nothing;
  const Value* found = map.find(key);
  return found ? *found : nothing;
}

Finding not_terraform(const TextStream& text, int line, std::string_view cause) {
  return {.code = "not-terraform",
          .subject = text.name(),
          .message = fmt::format("`{}` {}", text.name(), cause),
          .remedy = std::string(kHowToMake),
          .location = text.at(line)};
}

Result<Value> read_terraform_json(TextStream& text) {
  Result<Source> whole = text.rest(kLargestTerraformFile).map(without_time_stamps);
  if (!whole) {
    Findings errors = std::move(whole.error());
    // A saved plan is a zip file.
    if (errors.front().code == "not-text") errors.front().remedy = kHowToMake;
    return fail(std::move(errors));
  }
  const std::string_view all = (*whole)->text;
  if (trim(all).empty()) return fail(not_terraform(text, 0, "is empty"));
  const size_t start = object_start(all, 0);
  if (start == std::string_view::npos) return fail(not_terraform(text, 1, "holds no JSON object"));
  const size_t end = object_end(all, start);

  std::string json(all.substr(0, end));
  std::ranges::replace_if(
      json.begin(), json.begin() + static_cast<ptrdiff_t>(start), [](char c) { return c != '\n'; },
      ' ');
  Result<Value> root = parse_large_json(make_source(text.name(), std::move(json)), kMostValues);
  if (!root) return fail(without_quotations(std::move(root.error()), text));
  if (root->find("@level")) {
    return fail(not_terraform(text, line_of(all, start),
                              "is the log of a command run with `-json`, which has no attributes"));
  }
  if (const size_t next = object_start(all, end); next != std::string_view::npos) {
    Finding several = not_terraform(text, line_of(all, next), "holds a second JSON object");
    several.remedy = "audit each plan or state as a file of its own";
    return fail(std::move(several));
  }
  return root;
}

}  // namespace railyard
