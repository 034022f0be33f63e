#include "cli/this_machine.h"

#include <array>
#include <chrono>

#include <unistd.h>

namespace railyard {

Seconds wall_clock() {
  const std::chrono::duration<double> time = std::chrono::system_clock::now().time_since_epoch();
  return time.count() * kSecond;
}

std::string this_host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

}  // namespace railyard
