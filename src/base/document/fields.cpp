#include "base/document/fields.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"

namespace railyard {
namespace {

// Integers pass through a double, which holds them exactly up to here.
constexpr double kLargestExactInteger = 0x1p53;
// A long list repeats one mistake in every item.
constexpr size_t kMostErrors = 200;

std::string path_to(const std::string& parent, std::string_view step) {
  return parent.empty() ? abbreviate(step) : parent + '.' + abbreviate(step);
}

std::string named(const std::string& path) {
  return path.empty() ? "the document" : fmt::format("`{}`", path);
}

std::string bound(double limit, std::string_view unit) {
  const bool whole = limit == std::floor(limit) && std::abs(limit) < 1e9;
  return (whole ? format_integer(static_cast<int64_t>(limit)) : fmt::format("{:g}", limit)) +
         (unit.empty() ? "" : " ") + std::string(unit);
}

bool contains(const std::vector<std::string>& names, const std::string& name) {
  return std::ranges::find(names, name) != names.end();
}

}  // namespace

Reading Reading::child(const Value& part, std::string_view step) const {
  return {part, path_to(path, step), rule, findings, unknown_keys};
}

bool Reading::reject(std::string code, std::string message, std::string remedy) const {
  if (findings.size() >= kMostErrors) return false;
  findings.push_back({.code = std::move(code),
                      .subject = path,
                      .message = std::move(message),
                      .remedy = std::move(remedy),
                      .location = value.location()});
  return false;
}

bool Reading::expect(bool holds, std::string_view what) const {
  return holds || reject("wrong-type",
                         fmt::format("{} must be {}, not {}", named(path), what, in_words(value)),
                         fmt::format("give {} here", what));
}

bool Reading::check_range(double number, std::string_view unit) const {
  std::string limit;
  if (number > rule.max) limit = "at most " + bound(rule.max, unit);
  if (number < rule.min) limit = "at least " + bound(rule.min, unit);
  if (rule.positive && number <= 0) limit = "above zero";
  return limit.empty() ||
         reject("out-of-range",
                fmt::format("{} must be {}, not {}", named(path), limit, in_words(value)),
                rule.max <= 1 && number > 1 ? "write a share as `0.9` or `90%`"
                                            : "give a value that is " + limit);
}

std::optional<bool> Reading::boolean() const {
  const std::string word = lower(trim(value.text()));
  if (contains({"true", "yes", "on", "1"}, word)) return true;
  if (contains({"false", "no", "off", "0"}, word)) return false;
  expect(false, "`true` or `false`");
  return std::nullopt;
}

std::optional<double> Reading::number() const {
  const auto parse = rule.binary_suffix ? parse_binary_number : parse_number;
  const Parsed<double> parsed = value.is_number() ? value.number() : parse(value.text());
  if (!parsed) {
    reject("bad-number", fmt::format("{} must be a number, not {}", named(path), in_words(value)),
           parsed.error());
  }
  return parsed && check_range(*parsed) ? std::optional(*parsed) : std::nullopt;
}

std::optional<int64_t> Reading::integer(double least, double largest) const {
  Reading bounded = *this;
  bounded.rule.max = std::min({rule.max, largest, kLargestExactInteger});
  bounded.rule.min = std::max({rule.min, least, -kLargestExactInteger});
  const std::optional<double> amount = bounded.number();
  if (!amount) return std::nullopt;
  // `1.1B` is whole, although 1.1 times 1e9 is not quite.
  const double whole = std::round(*amount);
  if (!expect(std::abs(*amount - whole) <= 1e-12 * std::abs(whole), "a whole number")) {
    return std::nullopt;
  }
  return static_cast<int64_t>(whole);
}

std::optional<size_t> Reading::choice(const std::vector<std::string>& names) const {
  const auto match = std::ranges::find(names, name_key(value.text()), name_key);
  if (match != names.end()) return match - names.begin();
  if (findings.size() >= kMostErrors) return std::nullopt;  // a suggestion is costly
  reject("unknown-choice", fmt::format("{} cannot be {}", named(path), in_words(value)),
         suggest(value.text(), names));
  return std::nullopt;
}

void Fields::derived(std::string_view key, Value value) {
  if (reading()) {
    also_accepted_.emplace_back(key);
  } else {
    put(key, std::move(value), {});
  }
}

bool Fields::has(std::string_view key) const {
  const Value* value = reading() ? reading_->value.find(key) : nullptr;
  return value != nullptr && !value->is_null();
}

void Fields::reject(std::string_view key, std::string code, std::string message,
                    std::string remedy) {
  if (!reading()) return;
  const Value& at = has(key) ? *reading_->value.find(key) : reading_->value;
  reading_->child(at, key).reject(std::move(code), std::move(message), std::move(remedy));
}

void Fields::report_unknown_keys() {
  for (const Value::Entry& entry : reading_->value.entries()) {
    if (reading_->unknown_keys == UnknownKeys::kIgnore || reading_->findings.size() >= kMostErrors)
      break;
    if (contains(known_, entry.key) || contains(also_accepted_, entry.key)) continue;
    // A misspelt key is one mistake, not also a missing key.
    if (const auto meant = closest_name(entry.key, known_)) std::erase(missing_, *meant);
    reading_->findings.push_back(
        {.code = "unknown-key",
         .subject = path_to(reading_->path, entry.key),
         .message = fmt::format("{} has no key `{}`", named(reading_->path), abbreviate(entry.key)),
         .remedy = suggest(entry.key, known_),
         .location = entry.key_location});
  }
  for (const std::string& key : missing_) {
    reject(key, "missing-key", fmt::format("`{}` is missing", path_to(reading_->path, key)),
           fmt::format("give a value for `{}`", key));
  }
}

void Fields::reject_spelling(const Reading& part, const std::string& advice) {
  part.reject("bad-quantity",
              fmt::format("{} cannot be {}", named(part.path), in_words(part.value)), advice);
}

std::optional<Reading> Fields::take(std::string_view key, const Rule& rule) {
  known_.emplace_back(key);
  if (!has(key)) {
    if (rule.required) missing_.emplace_back(key);
    return std::nullopt;
  }
  Reading part = reading_->child(*reading_->value.find(key), key);
  part.rule = rule;
  return part;
}

std::optional<Reading> Fields::take_either(std::string_view name, std::string_view key, Rule rule) {
  also_accepted_.emplace_back(name);
  also_accepted_.emplace_back(key);
  if (name != key && has(name) && has(key)) {
    reject(key, "duplicate-key", fmt::format("`{}` repeats `{}`", key, name), "keep one of them");
  }
  return take(has(key) ? key : name, rule);
}

void Fields::put(std::string_view key, Value value, const Rule& rule) {
  const bool empty = value.text().empty() && value.items().empty() && value.entries().empty();
  if (!value.is_null() && !(rule.omit_empty && empty)) out_->set(key, std::move(value));
}

}  // namespace railyard
