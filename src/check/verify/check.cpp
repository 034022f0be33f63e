#include "check/verify/check.h"

#include <algorithm>

namespace railyard {

std::vector<Check> all_checks() {
  std::vector<Check> checks;
  const auto add = [&](std::vector<Check> more) {
    std::ranges::move(more, std::back_inserter(checks));
  };
  add(fabric_checks());
  add(node_checks());
  add(collective_checks());
  add(storage_checks());
  return checks;
}

std::optional<int> Examination::node_of(std::string_view host, const EvidenceFile& file) {
  const std::optional<int> node = host.empty() ? roster.admit(file) : roster.admit(host);
  if (!node) strangers.add(host, file);
  return node;
}

}  // namespace railyard
