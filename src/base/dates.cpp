#include "base/dates.h"

#include <array>
#include <chrono>
#include <cmath>
#include <optional>
#include <span>

#include <fmt/core.h>

#include "base/text.h"

namespace railyard {
namespace {

constexpr std::array<std::string_view, 12> kMonths{"january",   "february", "march",    "april",
                                                   "may",       "june",     "july",     "august",
                                                   "september", "october",  "november", "december"};
constexpr std::array<std::string_view, 7> kWeekdays{"monday", "tuesday",  "wednesday", "thursday",
                                                    "friday", "saturday", "sunday"};
constexpr size_t kShortestName = 3;
constexpr int kFirstYear = 1900;

class Cursor {
 public:
  explicit Cursor(std::string_view text) : rest_(text) {}

  bool done() const { return rest_.empty(); }
  char next() const { return done() ? '\0' : rest_.front(); }

  bool take(std::string_view word) {
    const bool there = rest_.starts_with(word);
    if (there) rest_.remove_prefix(word.size());
    return there;
  }
  void skip(std::string_view characters) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(characters), rest_.size()));
  }
  std::optional<int> number(size_t most_digits) {
    int value = 0;
    size_t digits = 0;
    for (; digits < most_digits && is_digit(next()); ++digits, rest_.remove_prefix(1)) {
      value = value * 10 + (next() - '0');
    }
    return digits > 0 ? std::optional(value) : std::nullopt;
  }
  // Its place among `names`, from 1. It may be shortened.
  std::optional<int> name(std::span<const std::string_view> names) {
    const std::string_view word =
        rest_.substr(0, rest_.find_first_not_of("abcdefghijklmnopqrstuvwxyz"));
    for (size_t i = 0; i < names.size() && word.size() >= kShortestName; ++i) {
      if (names[i].starts_with(word) && take(word)) return static_cast<int>(i) + 1;
    }
    return std::nullopt;
  }

 private:
  std::string_view rest_;
};

Parsed<Seconds> advice() { return tl::unexpected<std::string>("write a date as `2027-03-01`"); }

Parsed<Seconds> read_date(Cursor& cursor) {
  if (cursor.name(kWeekdays)) cursor.skip("., ");
  std::array<int, 3> parts{};
  std::optional<size_t> named_month;
  bool dotted = false;
  for (size_t i = 0; i < parts.size(); ++i) {
    dotted = dotted || cursor.next() == '.';
    if (i > 0) cursor.skip("-/., ");
    std::optional<int> part = cursor.number(4);
    if (!part && !named_month && i < 2) {
      part = cursor.name(kMonths);
      named_month = i;
    }
    if (!part) return advice();
    parts[i] = *part;
    for (const char* ordinal : {"st", "nd", "rd", "th"}) cursor.take(ordinal);
  }
  auto [year, month, day] = parts;
  if (year < kFirstYear) {
    std::swap(year, day);
    const bool month_first = named_month ? named_month == 0 : month > 12;
    if (!named_month && !dotted && day <= 12 && month <= 12 && day != month) {
      return tl::unexpected<std::string>(
          "write it as `2027-03-01`: day and month could be either way round");
    }
    if (month_first) std::swap(month, day);
  }
  if (year < kFirstYear || month > 12 || day > 31) return advice();
  const std::chrono::year_month_day date = std::chrono::year(year) / month / day;
  if (!date.ok()) return advice();
  return static_cast<double>(std::chrono::sys_days(date).time_since_epoch().count()) * kDay;
}

std::optional<Seconds> read_zone(Cursor& cursor) {
  if (cursor.done() || cursor.take("z") || cursor.take("utc") || cursor.take("gmt"))
    return Seconds();
  const int sign = cursor.take("-") ? -1 : static_cast<int>(cursor.take("+"));
  const std::optional<int> hours = cursor.number(2);
  cursor.take(":");
  if (sign == 0 || !hours) return std::nullopt;
  return sign * (*hours * kHour + cursor.number(2).value_or(0) * kMinute);
}

std::optional<Seconds> read_time(Cursor& cursor) {
  std::optional<int> hour = cursor.number(2);
  const std::optional<int> minute = cursor.take(":") ? cursor.number(2) : std::nullopt;
  const int second = cursor.take(":") ? cursor.number(2).value_or(0) : 0;
  if (!hour || !minute || *hour > 24 || *minute > 59 || second > 60) return std::nullopt;
  if (cursor.take(".") || cursor.take(",")) cursor.skip("0123456789");
  cursor.skip(" ");
  if (cursor.take("am")) *hour %= 12;
  if (cursor.take("pm")) *hour = *hour % 12 + 12;
  cursor.skip(" ");
  const std::optional<Seconds> zone = read_zone(cursor);
  if (!zone) return std::nullopt;
  return *hour * kHour + *minute * kMinute + second * kSecond - *zone;
}

}  // namespace

Parsed<Seconds> parse_moment(std::string_view text) {
  // macOS and newer browsers put a narrow space before AM and PM.
  const std::string lowered = replace_all(lower(trim(text)), "\u202f", " ");
  Cursor cursor(lowered);
  Parsed<Seconds> date = read_date(cursor);
  if (!date || cursor.done()) return date;
  cursor.skip("t, ");
  const std::optional<Seconds> time = read_time(cursor);
  return time && cursor.done() ? *date + *time : advice();
}

std::string format_date(Seconds moment) {
  const std::chrono::year_month_day date{
      std::chrono::sys_days(std::chrono::days(static_cast<int>(std::floor(moment / kDay))))};
  return fmt::format("{}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

}  // namespace railyard
