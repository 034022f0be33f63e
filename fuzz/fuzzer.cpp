// libFuzzer's entry points. `--target=NAME` chooses the parser; without it, the names are listed.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <span>

#include <fmt/core.h>

#include "fuzz_target.h"

namespace {

constexpr std::string_view kInNumber = "0123456789.";
constexpr auto kExtremes = std::to_array<std::string_view>({"0",
                                                            "1",
                                                            "-1",
                                                            "0.5",
                                                            "255",
                                                            "65536",
                                                            "999999999",
                                                            "2147483647",
                                                            "4294967296",
                                                            "9007199254740992",
                                                            "9223372036854775807",
                                                            "18446744073709551616",
                                                            "1e-300",
                                                            "1e18",
                                                            "1e26",
                                                            "1e300",
                                                            "1e999",
                                                            "NaN",
                                                            "null",
                                                            "[]",
                                                            "{}",
                                                            "\"\""});

railyard::FuzzTarget chosen;

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t most);

// Random bytes seldom leave a document whole, so every other change gives one of its numbers an
// extreme value.
extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size, size_t most, unsigned seed) {
  std::minstd_rand random(seed);
  std::string text(reinterpret_cast<const char*>(data), size);
  const size_t digit = size == 0 ? text.npos : text.find_first_of("0123456789", random() % size);
  if (digit == text.npos || random() % 2 == 0) return LLVMFuzzerMutate(data, size, most);
  const size_t start = text.find_last_not_of(kInNumber, digit) + 1;
  const size_t end = std::min(text.find_first_not_of(kInNumber, digit), size);
  text.replace(start, end - start, kExtremes[random() % kExtremes.size()]);
  return text.copy(reinterpret_cast<char*>(data), most);
}

extern "C" int LLVMFuzzerInitialize(const int* count, char*** words) {
  const railyard::FuzzTargets targets = railyard::all_fuzz_targets();
  for (const char* word : std::span(*words, static_cast<size_t>(*count))) {
    for (const railyard::FuzzTarget& target : targets) {
      if (word == "--target=" + target.name) chosen = target;
    }
  }
  if (chosen.run) return 0;
  for (const railyard::FuzzTarget& target : targets) fmt::print("{}\n", target.name);
  std::exit(*count == 1 ? 0 : 2);
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  chosen.run({reinterpret_cast<const char*>(data), size});
  return 0;
}
// NOLINTEND(readability-identifier-naming)
