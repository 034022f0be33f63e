#include "base/dates.h"

#include <gtest/gtest.h>

namespace railyard {
namespace {

// `date -u -d 2027-03-14 +%s`
constexpr Seconds kPiDay = 1'804'982'400 * kSecond;

TEST(Dates, ReadAsPeopleWriteThem) {
  for (const char* text :
       {"2027-03-14", " 2027/3/14", "14.3.2027", "14/03/2027", "3/14/2027", "14 March 2027",
        "14-Mar-2027", "Mar 14, 2027", "2027-03-14T00:00:00Z", "Sunday, 14th March 2027"}) {
    EXPECT_EQ(parse_moment(text).value_or(Seconds()), kPiDay) << text;
  }
  EXPECT_EQ(format_date(kPiDay + 23 * kHour), "2027-03-14");
  EXPECT_EQ(format_date(*parse_moment("1.3.2027")), "2027-03-01");
}

TEST(Dates, TakeATimeAndAZone) {
  for (const char* text : {"2027-03-14T14:06:00", "2027-03-14 14:06", "3/14/2027 2:06 PM",
                           "2027-03-14T16:06:00.250+02:00", "2027-03-14 09:06:00 -0500"}) {
    EXPECT_EQ(parse_moment(text).value_or(Seconds()), kPiDay + 846 * kMinute) << text;
  }
}

TEST(Dates, RefuseWhatIsNoDateOrReadsTwoWays) {
  for (const char* text : {"", "Unknown", "45d", "2027-02-30", "2027-13-01", "3/1/2027", "1/2/27",
                           "2027-03-14 25:00", "2027-03-14 soon", "2027-03-1400"}) {
    EXPECT_FALSE(parse_moment(text)) << text;
  }
}

}  // namespace
}  // namespace railyard
