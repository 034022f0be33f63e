#include "base/document/value.h"

#include <algorithm>
#include <charconv>
#include <cmath>
#include <unordered_map>

#include <fmt/core.h>

#include "base/text.h"

namespace railyard {

// Defined here so that the many files which hold a Value do not each compile them.
Value::Value() = default;
Value::Value(const Value& other) = default;
Value::Value(Value&& other) noexcept = default;
Value& Value::operator=(const Value& other) = default;
Value& Value::operator=(Value&& other) noexcept = default;
Value::~Value() = default;

Value::Value(bool truth) : kind_(Kind::kBoolean), number_(truth ? 1 : 0) {}
Value::Value(double number) : kind_(Kind::kNumber), number_(number) {}
Value::Value(std::string text) : kind_(Kind::kText), text_(std::move(text)) {}
Value::Value(std::string_view text) : Value(std::string(text)) {}
Value::Value(const char* text) : Value(std::string(text)) {}

Value Value::list(std::vector<Value> items) {
  Value value;
  value.kind_ = Kind::kList;
  value.items_ = std::move(items);
  return value;
}

Value Value::map(std::initializer_list<std::pair<std::string_view, Value>> entries) {
  Value value;
  value.kind_ = Kind::kMap;
  for (const auto& [key, entry] : entries) value.set(key, entry);
  return value;
}

Value Value::plain(std::string spelling) {
  const std::string word = lower(spelling);
  if (word.empty() || word == "~" || word == "null") return {};
  Value value(spelling);
  double number = 0;
  const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
  if (word == "true" || word == "false") {
    value = Value(word == "true");
  } else if (error == std::errc{} && end == word.data() + word.size() && std::isfinite(number)) {
    value = Value(number);
    value.is_integer_ = word.find_first_of(".e") == std::string::npos;
  }
  value.text_ = std::move(spelling);
  return value;
}

std::string Value::text() const {
  if (!text_.empty()) return text_;
  if (kind_ == Kind::kBoolean) return boolean() ? "true" : "false";
  return is_number() ? fmt::format("{}", number_) : "";
}

const Value* Value::find(std::string_view key) const {
  const auto entry = std::ranges::find(entries_, key, &Entry::key);
  return entry == entries_.end() ? nullptr : &entry->value;
}

Value* Value::find(std::string_view key) {
  return const_cast<Value*>(std::as_const(*this).find(key));
}

Value& Value::set(std::string_view key, Value value) {
  if (Value* existing = find(key)) return *existing = std::move(value);
  add({std::string(key), std::move(value)});
  return entries_.back().value;
}

void Value::add(Entry entry) {
  kind_ = Kind::kMap;
  entries_.push_back(std::move(entry));
}

void Value::erase(std::string_view key) {
  std::erase_if(entries_, [&](const Entry& entry) { return entry.key == key; });
}

void Value::push(Value item) {
  kind_ = Kind::kList;
  items_.push_back(std::move(item));
}

Location locate(const Value& root, std::string_view path) {
  const Value* value = &root;
  Location nearest{root.location().source};
  for (const std::string_view step : split(path, '.')) {
    size_t index = 0;
    const bool is_index =
        std::from_chars(step.data(), step.data() + step.size(), index).ec == std::errc{};
    const auto entry = std::ranges::find(value->entries(), step, &Value::Entry::key);
    if (entry != value->entries().end()) {
      value = &entry->value;
      if (entry->key_location.source) nearest = entry->key_location;
    } else if (is_index && index < value->items().size()) {
      value = &value->items()[index];
      nearest = value->location();
    } else if (!is_index || index > 0) {  // a single value stands for a list of one
      return nearest;
    }
  }
  return value->is_scalar() && !value->is_null() ? value->location() : nearest;
}

void merge(Value& base, const Value& overlay) {
  if (!base.is_map() || !overlay.is_map()) {
    base = overlay;
    return;
  }
  std::unordered_map<std::string_view, const Value::Entry*> fresh;
  for (const Value::Entry& entry : overlay.entries()) fresh[entry.key] = &entry;
  for (const Value::Entry& entry : base.entries()) {
    const auto over = fresh.extract(entry.key);
    // `base` is not const, and its entries stay where they are.
    if (over) merge(const_cast<Value&>(entry.value), over.mapped()->value);
  }
  for (const Value::Entry& entry : overlay.entries()) {
    if (fresh.erase(entry.key) > 0) base.add(entry);
  }
}

std::string in_words(const Value& value) {
  if (value.is_list()) return "a list";
  if (value.is_map()) return "a map";
  return value.is_null() ? "nothing" : fmt::format("`{}`", abbreviate(value.text()));
}

}  // namespace railyard
