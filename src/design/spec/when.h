#pragma once

#include "base/units.h"

namespace railyard {

struct Reading;
class Value;

inline constexpr Seconds kLongestTime = 100 * kYear;

// A time after day 0, or a date.
struct When {
  Seconds time{};
  bool is_date = false;  // `time` is then a moment, as in base/dates.h
};

bool read_custom(const Reading& reading, When& when);
Value write_custom(const When& when);

}  // namespace railyard
