// What the `describe` functions of catalog entries share.
#pragma once

#include "base/document/fields.h"
#include "catalog/entry.h"

namespace railyard {

// Bounds on what a spec may give, far beyond any product, that keep counts from overflowing.
inline constexpr Rule kPartCount{.min = 0, .max = 100'000};
inline constexpr Rule kSomeParts{.min = 1, .max = 100'000};
// The same for a price, a rate, a size or a power, in the unit of its key.
inline constexpr Rule kAnyAmount{.min = 0, .max = 1e12};
inline constexpr Rule kSomeAmount{.positive = true, .min = 1e-6, .max = 1e12};

// For a figure that a new entry must give, and that an override may leave as it is.
template <typename T>
Rule needed(const T& member, Rule rule = kSomeAmount) {
  rule.required = member == T{};
  return rule;
}

// Money under a key that names its unit, such as `usd_per_gpu_hour`; `$2.10` reads too.
void describe_money(Fields& f, std::string_view key, Usd& amount, const Rule& rule);

// Reads or writes the sockets for `ports` ports, which were `ports_before` until just now. Unless
// they are given, each holds as many ports as before, and in a new entry one.
void describe_cages(Fields& f, std::string_view key, int& cages, int ports_before, int ports);

// An entry's `describe` begins with its names and ends with its sources.
void describe_names(Fields& f, CatalogEntry& entry);
void describe_sources(Fields& f, CatalogEntry& entry);

}  // namespace railyard
