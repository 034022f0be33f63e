// libFuzzer's entry points. `--target=NAME` chooses the parser; without it, the names are listed.
#include <cstdint>
#include <cstdlib>
#include <span>

#include <fmt/core.h>

#include "fuzz_target.h"

namespace {
railyard::FuzzTarget chosen;
}

// NOLINTBEGIN(readability-identifier-naming)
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
