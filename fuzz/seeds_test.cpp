// Gives each target its seeds, which include every input that ever made it fail.
#include <filesystem>
#include <fstream>
#include <sstream>

#include <gtest/gtest.h>

#include "fuzz_target.h"

namespace railyard {
namespace {

TEST(FuzzSeeds, EveryTargetHasSomeAndKeepsItsPromisesOnThem) {
  const std::filesystem::path seeds = "fuzz/seeds";
  const FuzzTargets targets = all_fuzz_targets();
  EXPECT_EQ(std::distance(std::filesystem::directory_iterator(seeds), {}), std::ssize(targets));
  for (const FuzzTarget& target : targets) {
    ASSERT_TRUE(std::filesystem::is_directory(seeds / target.name)) << target.name;
    for (const auto& seed : std::filesystem::directory_iterator(seeds / target.name)) {
      std::ostringstream bytes;
      bytes << std::ifstream(seed.path(), std::ios::binary).rdbuf();
      // A broken promise ends the process, so the name goes out first.
      std::cout << seed.path() << '\n' << std::flush;
      EXPECT_NO_THROW(target.run(bytes.str())) << seed.path();
    }
  }
}

}  // namespace
}  // namespace railyard
