#include "check/spend/bills/bill_summary.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/format.h"
#include "base/text.h"

namespace railyard {
namespace {

using Lines = std::vector<std::pair<std::string, Amounts>>;
using Providers = std::vector<const ProviderSpend*>;

constexpr size_t kMostLines = 10;
constexpr size_t kMostMonths = 36;
constexpr size_t kMostTagKeys = 3;
constexpr size_t kMostTagValues = 5;
constexpr size_t kNameWidth = 56;

// A large credit matters as much as a large charge.
Lines largest_first(const AmountsByName& named) {
  Lines lines(named.begin(), named.end());
  std::ranges::sort(lines, [](const auto& a, const auto& b) {
    const auto order = a.second.billed.magnitude() <=> b.second.billed.magnitude();
    return order != 0 ? order > 0 : a.first < b.first;
  });
  return lines;
}

Lines tag_keys_of(const ProviderSpend& provider) {
  AmountsByName keys;
  for (const auto& [key, spend] : provider.tags) keys[key] = spend.tagged;
  return largest_first(keys);
}

Value with_amounts(Value map, const Amounts& amounts, bool has_effective) {
  map.set("billed_cost", amounts.billed.text());
  map.set("effective_cost", has_effective ? Value(amounts.effective.text()) : Value());
  map.set("rows", amounts.rows);
  return map;
}

template <typename Range>
Value list_of(const Range& lines, std::string_view key, bool has_effective) {
  Value list = Value::list();
  for (const auto& [name, amounts] : lines)
    list.push(with_amounts(Value::map({{key, name}}), amounts, has_effective));
  return list;
}

Value provider_value(const ProviderSpend& provider) {
  const bool effective = provider.has_effective;
  Value value = with_amounts(Value::map({{"name", provider.name}, {"currency", provider.currency}}),
                             provider.total, effective);
  value.set("negative_rows", provider.negative_rows);
  double gpu_hours = 0;
  for (const auto& [family, gpus] : provider.gpus) gpu_hours += gpus.hours;
  value.set("gpu_hours", gpu_hours);
  value.set("months", list_of(provider.months(), "month", effective));
  value.set("categories", list_of(largest_first(provider.categories), "name", effective));
  value.set("services", list_of(largest_first(provider.services), "name", effective));
  Value tags = Value::list();
  for (const auto& [key, tagged] : tag_keys_of(provider)) {
    Value tag = Value::map({{"key", key}});
    tag.set("values", list_of(largest_first(provider.tags.at(key).values), "value", effective));
    tag.set("untagged", with_amounts(Value::map(), provider.total - tagged, effective));
    tags.push(std::move(tag));
  }
  value.set("tags", std::move(tags));
  return value;
}

// The providers that bill in one currency, taken together.
class CurrencyTables {
 public:
  void add(const ProviderSpend& provider) {
    providers_.push_back(&provider);
    total_ += provider.total;
    has_effective_ = has_effective_ || provider.has_effective;
  }

  const Amounts& total() const { return total_; }
  bool has_effective() const { return has_effective_; }

  void write(std::vector<SummaryTable>& tables) const {
    AmountsByName names;
    AmountsByName categories;
    AmountsByName services;
    AmountsByName keys;
    std::map<std::string, Amounts> months;
    for (const ProviderSpend* each : providers_) {
      names[each->name] += each->total;
      for (const auto& [name, amounts] : each->categories) categories[name] += amounts;
      for (const auto& [name, amounts] : each->services)
        services[providers_.size() > 1 ? each->name + ": " + name : name] += amounts;
      for (const auto& [key, spend] : each->tags) keys[key] += spend.tagged;
      for (const auto& [month, amounts] : each->months()) months[month] += amounts;
    }
    tables.push_back(table("provider", "Provider", cut(largest_first(names), kMostLines)));
    tables.push_back(table("month", "Month", cut({months.begin(), months.end()}, kMostMonths)));
    if (categories.size() > 1)
      tables.push_back(table("kind of charge", "Kind", largest_first(categories)));
    tables.push_back(table("service", "Service", cut(largest_first(services), kMostLines)));
    Lines ranked = largest_first(keys);
    ranked.resize(std::min(ranked.size(), kMostTagKeys));
    for (const auto& [key, tagged] : ranked) tables.push_back(tag_table(key, tagged));
  }

 private:
  static Lines cut(Lines lines, size_t most) {
    if (lines.size() <= most + 1) return lines;
    Amounts rest;
    for (size_t i = most; i < lines.size(); ++i) rest += lines[i].second;
    std::string name =
        fmt::format("{} more", format_integer(static_cast<int64_t>(lines.size() - most)));
    lines.resize(most);
    lines.emplace_back(std::move(name), rest);
    return lines;
  }

  SummaryTable tag_table(const std::string& key, const Amounts& tagged) const {
    AmountsByName values;
    for (const ProviderSpend* each : providers_) {
      const auto spend = each->tags.find(key);
      if (spend == each->tags.end()) continue;
      for (const auto& [value, amounts] : spend->second.values) values[value] += amounts;
    }
    Lines lines = cut(largest_first(values), kMostTagValues);
    if (tagged.rows < total_.rows) lines.emplace_back("without this tag", total_ - tagged);
    return table(fmt::format("the tag `{}`", abbreviate(key)), "Value", lines);
  }

  SummaryTable table(std::string_view by, const char* heading, const Lines& lines) const {
    const bool differs = std::ranges::any_of(
        lines, [](const auto& line) { return line.second.billed != line.second.effective; });
    SummaryTable summary{fmt::format("{} by {}", providers_.front()->currency, by),
                         "lrrr",
                         {{heading, "Billed", "Share", differs ? "Effective" : ""}}};
    for (const auto& [name, amounts] : lines) {
      const double whole = total_.billed.approximate();
      summary.rows.push_back(
          {abbreviate(name, kNameWidth), amounts.billed.in_cents(),
           whole >= 0.01 ? format_percent(amounts.billed.approximate() / whole) : "",
           differs ? amounts.effective.in_cents() : ""});
    }
    return summary;
  }

  Providers providers_;
  Amounts total_;
  bool has_effective_ = false;
};

std::string dates_in_words(const Providers& providers) {
  std::vector<Seconds> ends;
  for (const ProviderSpend* each : providers) {
    if (!each->days.empty())
      ends.insert(ends.end(), {each->days.begin()->first, each->days.rbegin()->first});
  }
  if (ends.empty()) return "";
  const auto [first, last] = std::ranges::minmax(ends);
  return first == last ? " on " + format_date(first)
                       : fmt::format(" from {} to {}", format_date(first), format_date(last));
}

}  // namespace

Inspection summarise_bills(const Ledger& ledger) {
  const Providers providers = ledger.providers();
  std::map<std::string, CurrencyTables> currencies;
  Value listed = Value::list();
  for (const ProviderSpend* each : providers) {
    currencies[each->currency].add(*each);
    listed.push(provider_value(*each));
  }
  Inspection summary{.findings = ledger.findings()};
  Value totals = Value::list();
  std::vector<std::string> sums;
  int64_t rows = 0;
  for (const auto& [currency, tables] : currencies) {
    tables.write(summary.tables);
    totals.push(
        with_amounts(Value::map({{"currency", currency}}), tables.total(), tables.has_effective()));
    sums.push_back(tables.total().billed.in_cents() + ' ' + currency);
    rows += tables.total().rows;
  }
  summary.headline = rows == 0 ? "No charge is billed."
                               : fmt::format("Billed {}, in {}{}.", list_in_words(sums, "and"),
                                             counted(rows, "charge"), dates_in_words(providers));
  summary.json.set("totals", std::move(totals));
  summary.json.set("providers", std::move(listed));
  return summary;
}

}  // namespace railyard
