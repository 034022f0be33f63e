#include "cluster/fabric/port_numbers.h"

#include <algorithm>
#include <ranges>

#include "base/arithmetic.h"
#include "base/digits.h"
#include "base/text.h"
#include "cluster/fabric/wiring.h"

namespace railyard {
namespace {

std::vector<int> numbers_in(std::string_view text) {
  std::vector<int> numbers;
  for (size_t start = 0, end = 0; start < text.size(); start = end + 1) {
    end = std::min(text.find_first_not_of("0123456789", start), text.size());
    if (end > start) numbers.push_back(parse_digits(text.substr(start, end - start)).value_or(-1));
  }
  return numbers;
}

// `key_of` grows with the port.
template <typename Key, typename KeyOf>
std::optional<int> port_with(int ports, const Key& key, KeyOf key_of) {
  const auto all = std::views::iota(0, ports);
  const auto found = std::ranges::lower_bound(all, key, {}, key_of);
  if (found == all.end() || key_of(*found) != key) return std::nullopt;
  return *found;
}

}  // namespace

int numbers_per_cage(const Network& network, const NetworkTier& tier) {
  return socket_of(network, tier, 0).legs;
}

int port_number(const Network& network, const NetworkTier& tier, int port) {
  if (port < tier.down_ports) return port + 1;
  const int width = numbers_per_cage(network, tier) / tier.legs;
  return round_up(tier.down_ports, width) + (port - tier.down_ports) * width + 1;
}

std::optional<int> port_numbered(const Network& network, const NetworkTier& tier, int number) {
  return port_with(port_count(network, tier), number,
                   [&](int port) { return port_number(network, tier, port); });
}

std::optional<int> port_named(const Network& network, const NetworkTier& tier,
                              std::string_view name) {
  std::vector<int> numbers = numbers_in(name);
  const std::string spelling = lower(name);
  const int ports = port_count(network, tier);
  const bool splits = tier.legs > 1 || ports > tier.cages;
  const bool is_cumulus = spelling.starts_with("swp");
  if (numbers.empty() || numbers.size() > 3) return std::nullopt;
  // A spreadsheet turns `1/2` into `2-Jan`, or in German into `02. Jan`.
  if (spelling.find('-') != std::string::npos || !is_digit(spelling.back())) return std::nullopt;
  if (is_cumulus && numbers.size() == 2) ++numbers[1];
  if (numbers.size() == 1 && tier.legs > 1 && !is_cumulus)
    return port_numbered(network, tier, numbers[0]);
  const bool whole = numbers.size() == 1 || (!splits && numbers[0] == 1 && !is_cumulus);
  const int cage = (whole ? numbers.back() : numbers[numbers.size() - 2]) - 1;
  const int leg = whole ? 0 : numbers.back() - 1;
  return port_with(ports, std::pair(cage, leg), [&](int port) {
    const Socket socket = socket_of(network, tier, port);
    return std::pair(socket.cage, socket.leg);
  });
}

}  // namespace railyard
