#include "design/spec/when.h"

#include <cmath>

#include <fmt/core.h>

#include "base/dates.h"
#include "base/document/fields.h"
#include "base/text.h"

namespace railyard {

bool read_custom(const Reading& reading, When& when) {
  std::string text = lower(reading.value.text());
  if (const Parsed<Seconds> moment = parse_moment(reading.value.text())) {
    when = {*moment, true};
    return true;
  }
  if (text.starts_with("day ")) text = text.substr(4) + " days";
  const Parsed<Seconds> time = text == "0" ? Seconds{} : parse_duration(text);
  if (!time || *time < Seconds{} || *time > kLongestTime) {
    return reading.reject(
        "bad-time",
        fmt::format("{} is neither a date nor a time within 100 years", in_words(reading.value)),
        "write a time from day 0, such as `45 days`, or a date such as `2027-03-01`");
  }
  when = {*time, false};
  return true;
}

Value write_custom(const When& when) {
  const Seconds of_the_day = when.time - std::floor(when.time / kDay) * kDay;
  const auto minutes = static_cast<int>(of_the_day / kMinute);
  if (!when.is_date) {
    return minutes == 0 ? fmt::format("{} days", when.time / kDay)
                        : fmt::format("{} hours", when.time / kHour);
  }
  if (minutes == 0) return format_date(when.time);
  return fmt::format("{} {:02}:{:02}", format_date(when.time), minutes / 60, minutes % 60);
}

}  // namespace railyard
