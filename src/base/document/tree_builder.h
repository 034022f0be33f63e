#pragma once

#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/document/value.h"

namespace railyard {

inline constexpr int kMaxNesting = 64;
inline constexpr size_t kMaxValues = 1'000'000;

// Assembles a Value from a parser's events, and enforces the limits that YAML and JSON share.
class TreeBuilder {
 public:
  // Thrown to stop the parser at a limit.
  struct Refusal {
    Finding finding;
  };

  static Refusal too_deep(const Location& location);

  explicit TreeBuilder(size_t max_values = kMaxValues) : max_values_(max_values) {}

  void open(Value container, Location location);
  // Finishes the innermost container, and returns it where it now lies.
  const Value& close();
  // Adds a key, a value or an item, whichever comes next. Every value within counts.
  const Value& add(Value value);

  // The tree, or the keys that were given twice.
  Result<Value> finish() &&;

 private:
  struct Level {
    Value container;
    std::optional<Value> key;
    std::unordered_map<std::string, int> key_lines;
  };

  const Value& place(Value value);
  void count(const Value& value, size_t depth, const Location& location);

  size_t max_values_;
  std::vector<Level> levels_;
  Value root_;
  size_t values_ = 0;
  Findings findings_;
};

}  // namespace railyard
