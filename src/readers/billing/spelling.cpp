#include "readers/billing/spelling.h"

#include <algorithm>
#include <cmath>
#include <string>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/digits.h"
#include "base/text.h"

namespace railyard {
namespace {

constexpr Seconds kYear2000 = 10'957 * kDay;
constexpr Seconds kYear2100 = 47'482 * kDay;
constexpr Seconds kSpreadsheetEpoch = -25'569 * kDay;  // 1899-12-30

std::string without_ornament(std::string_view text) {
  std::string plain(text);
  if (plain.find_first_not_of("0123456789+-eE.,") == std::string::npos) return plain;
  for (const char* mark : {" ", "\u00a0", "\u202f", "'", "\u2019", "$", "€", "£", "¥"}) {
    plain = replace_all(std::move(plain), mark, "");
  }
  if (plain == "-") return "0";  // an accountant's zero
  if (plain.starts_with('(') && plain.ends_with(')')) {
    plain.front() = '-';
    plain.pop_back();
  }
  return replace_all(std::move(plain), "\u2212", "-");
}

std::optional<Decimal> number_with(char mark, std::string_view text) {
  if (const auto number = mark == '.' ? Decimal::parse(text) : std::nullopt) return number;
  std::string plain = without_ornament(text);
  for (char& c : plain) {
    if (mark == '.' && (c == '.' || c == ',')) c = c == '.' ? ',' : '.';
  }
  const std::string pointed = with_decimal_point(plain);
  if (pointed == plain && plain.find('.') != std::string::npos) return std::nullopt;
  return Decimal::parse(pointed);
}

// A date whose year comes last, such as 2/9/2024, 2.9.24 or 2-Sep-24.
struct YearLast {
  int first = 0;
  char mark = '/';
  std::string_view second;
  int year = 0;
  std::string_view time;
};

std::optional<YearLast> year_last(std::string_view text) {
  const size_t at = text.substr(0, 3).find_first_of("/.-");
  if (at == std::string_view::npos) return std::nullopt;
  const size_t next = text.find(text[at], at + 1);
  if (next == std::string_view::npos) return std::nullopt;
  const size_t end = std::min(text.find_first_not_of("0123456789", next + 1), text.size());
  const std::optional<int> first = parse_digits(text.substr(0, at));
  const std::optional<int> year = parse_digits(text.substr(next + 1, end - next - 1));
  const std::string_view second = text.substr(at + 1, next - at - 1);
  // 24-09-02 may well begin with its year.
  if (!first || !year || (*year < 100 && text[at] == '-' && parse_digits(second))) return {};
  return YearLast{*first, text[at], second, *year < 100 ? 2000 + *year : *year, text.substr(end)};
}

Parsed<Seconds> moment_in(std::optional<DateOrder> order, std::string_view text) {
  if (const std::optional<YearLast> date = year_last(text)) {
    const std::optional<int> second = parse_digits(date->second);
    if (!second || date->mark == '.' || second == date->first) order = DateOrder::kDayFirst;
    if (!order) {
      return tl::unexpected<std::string>(
          "day and month could be either way round: give `--dates day-first` or "
          "`--dates month-first`");
    }
    return parse_moment(
        order == DateOrder::kDayFirst
            ? fmt::format("{}-{}-{}{}", date->year, date->second, date->first, date->time)
            : fmt::format("{}-{}-{}{}", date->year, date->first, date->second, date->time));
  }
  if (text.size() == 8 && parse_digits(text)) {
    return parse_moment(
        fmt::format("{}-{}-{}", text.substr(0, 4), text.substr(4, 2), text.substr(6)));
  }
  if (std::min(text.find_first_not_of("0123456789"), text.size()) != 5) return parse_moment(text);
  const std::optional<Decimal> days = Decimal::parse(replace_all(std::string(text), ",", "."));
  if (!days) return parse_moment(text);
  return kSpreadsheetEpoch + std::round(days->approximate() * (kDay / kSecond)) * kSecond;
}

}  // namespace

void NumberSpelling::learn(std::string_view text) {
  if (mark_) return;
  const bool point = number_with('.', text).has_value();
  if (point != number_with(',', text).has_value()) mark_ = point ? '.' : ',';
}

Parsed<Decimal> NumberSpelling::read(std::string_view text) {
  learn(text);
  if (!mark_ && likely_mark_ == ',' && text.find('.') != std::string_view::npos &&
      number_with('.', text)) {
    return tl::unexpected<std::string>(
        "its point could mark decimals or thousands, and no other number tells; give the export as "
        "it came");
  }
  // A guess binds the rest of the file, so that a cell which disproves it is an error.
  if (!mark_ && text.find_first_of(".,") != std::string_view::npos) mark_ = likely_mark_;
  const char mark = mark_.value_or('.');
  if (const std::optional<Decimal> number = number_with(mark, text)) return *number;
  return tl::unexpected<std::string>(
      number_with(mark == '.' ? ',' : '.', text)
          ? fmt::format("the numbers before it have a decimal {}; a spreadsheet may have changed "
                        "some, so give the export as it came",
                        mark == '.' ? "point" : "comma")
          : "write a number such as 12.5, below 10^18");
}

void DateSpelling::learn(std::string_view text) {
  const std::optional<YearLast> date = order_ ? std::nullopt : year_last(text);
  const std::optional<int> second = date ? parse_digits(date->second) : std::nullopt;
  if (!second || (date->first > 12) == (*second > 12)) return;
  order_ = date->first > 12 ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

void DateSpelling::learn_from_period(std::string_view start, std::string_view end) {
  const auto is_a_month = [&](DateOrder order) {
    const Parsed<Seconds> from = moment_in(order, start);
    const Parsed<Seconds> to = moment_in(order, end);
    return from && to && *to - *from >= 27 * kDay && *to - *from <= 32 * kDay;
  };
  const bool day_first = is_a_month(DateOrder::kDayFirst);
  if (day_first != is_a_month(DateOrder::kMonthFirst))
    presume(day_first ? DateOrder::kDayFirst : DateOrder::kMonthFirst);
}

Parsed<Seconds> DateSpelling::read(std::string_view text) {
  learn(text);
  Parsed<Seconds> moment = moment_in(order_, text);
  if (!moment || (*moment >= kYear2000 && *moment < kYear2100)) return moment;
  return tl::unexpected<std::string>("write a date from 2000 to 2099, as `2027-03-01`");
}

}  // namespace railyard
