#include "base/document/tree_builder.h"

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"

namespace railyard {
namespace {

// Long text counts as several values, so that aliases of it cannot multiply memory.
constexpr size_t kBytesPerValue = 128;
constexpr size_t kMostDuplicates = 20;

TreeBuilder::Refusal past_limit(const Location& location, const std::string& limit) {
  return {{.code = "document-too-large",
           .subject = location.source->name,
           .message = "the file passes the limit of " + limit,
           .remedy = "check that this is the file that you meant",
           .location = location}};
}

}  // namespace

TreeBuilder::Refusal TreeBuilder::too_deep(const Location& location) {
  return past_limit(location, fmt::format("{} levels of nesting", kMaxNesting));
}

void TreeBuilder::open(Value container, Location location) {
  count(container, levels_.size() + 1, location);
  container.set_location(std::move(location));
  levels_.push_back({std::move(container), std::nullopt, {}});
}

const Value& TreeBuilder::close() {
  Value done = std::move(levels_.back().container);
  levels_.pop_back();
  return place(std::move(done));
}

const Value& TreeBuilder::add(Value value) {
  count(value, levels_.size(), value.location());
  return place(std::move(value));
}

Result<Value> TreeBuilder::finish() && {
  if (!findings_.empty()) return fail(std::move(findings_));
  return std::move(root_);
}

const Value& TreeBuilder::place(Value value) {
  if (levels_.empty()) return root_ = std::move(value);
  Level& level = levels_.back();
  if (level.container.is_list()) {
    level.container.push(std::move(value));
    return level.container.items().back();
  }
  if (!level.key) return level.key.emplace(std::move(value));

  const std::string key = level.key->text();
  const Location& at = level.key->location();
  const auto [first, is_new] = level.key_lines.emplace(key, at.line);
  if (!is_new && findings_.size() < kMostDuplicates) {
    findings_.push_back({.code = "duplicate-key",
                         .subject = key,
                         .message = fmt::format("`{}` is given twice", abbreviate(key)),
                         .remedy = "keep one of them",
                         .location = at,
                         .label = fmt::format("first given on line {}", first->second)});
  }
  level.container.add({key, std::move(value), at});
  level.key.reset();
  return level.container.entries().back().value;
}

void TreeBuilder::count(const Value& value, size_t depth, const Location& location) {
  values_ += 1 + (value.is_text() ? value.text().size() / kBytesPerValue : 0);
  if (depth > kMaxNesting) throw too_deep(location);
  if (values_ > max_values_)
    throw past_limit(location, counted(static_cast<int64_t>(max_values_), "value"));
  for (const Value& item : value.items()) count(item, depth + 1, location);
  for (const Value::Entry& entry : value.entries()) {
    values_ += 1 + entry.key.size() / kBytesPerValue;
    count(entry.value, depth + 1, location);
  }
}

}  // namespace railyard
