#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/document/fields.h"
#include "cli/command.h"

namespace railyard {

// Reads flags into members, and gathers every error. An absent flag leaves its member alone.
class FlagReader {
 public:
  explicit FlagReader(const Arguments& arguments) : arguments_(&arguments) {}

  bool has(std::string_view flag) const { return arguments_->has(flag); }

  template <typename T>
  void read(const std::string& flag, T& member, const Rule& rule = {}) {
    if (has(flag)) read_into({arguments_->value(flag), flag, rule, errors}, member);
  }

  template <typename Q>
  void quantity(const std::string& flag, Q& member, const KeyUnit<Q>& unit, const Rule& rule) {
    if (!has(flag)) return;
    const Value given = arguments_->value(flag);
    const Reading reading{given, flag, rule, errors};
    const Parsed<Q> amount = given.text() == "0" ? Q() : unit.parse(given.text());
    if (!amount)
      reading.reject("bad-quantity", "`" + flag + "` cannot be " + in_words(given), amount.error());
    if (amount && reading.check_range(*amount / unit.size, unit.suffix)) member = *amount;
  }

  // Each use of a flag that repeats, with its place.
  std::vector<Value> each(const std::string& flag) const {
    std::vector<Value> values;
    for (const std::string& text : arguments_->all(flag)) {
      values.push_back(Arguments{{{flag, {text}}}}.value(flag));
    }
    return values;
  }

  // Records that a flag is missing, or does not go with the others.
  void misused(std::string flag, std::string message, std::string remedy) {
    errors.push_back(
        {Severity::kError, "usage", std::move(flag), std::move(message), std::move(remedy)});
  }

  Findings errors;

 private:
  const Arguments* arguments_;
};

}  // namespace railyard
