#include "sim/in_parallel.h"

#include <stdexcept>
#include <vector>

#include <gtest/gtest.h>

namespace railyard {
namespace {

TEST(InParallel, GivesEachIndexOnce) {
  std::vector<int> calls(1000);
  in_parallel(calls.size(), [&](size_t i) { ++calls[i]; });
  in_parallel(0, [&](size_t i) { ++calls[i]; });
  EXPECT_EQ(calls, std::vector<int>(1000, 1));
}

TEST(InParallel, PassesAnExceptionOn) {
  const auto fails_once = [](size_t i) {
    if (i == 700) throw std::range_error("700");
  };
  EXPECT_THROW(in_parallel(1000, fails_once), std::range_error);
}

}  // namespace
}  // namespace railyard
