// A hold keeps the cluster, however idle it is. It needs no lock, so it can be set at any time.
#pragma once

#include <optional>
#include <string>

#include "base/finding.h"
#include "base/units.h"

namespace railyard {

struct Hold {
  std::string reason{};
  std::string user{};
  std::optional<Seconds> until{};  // since 1970
};

// Gives the hold that stands. That is the earlier one if it lasts longer, since it may be someone
// else's. Neither this nor `lift_hold` touches a hold of a newer format.
Result<Hold> set_hold(const std::string& folder, const Hold& hold);
// Whether there was one.
Result<bool> lift_hold(const std::string& folder);

// A hold that cannot be read is a hold.
Findings obstacles_in_hold(const std::string& folder, Seconds now);

}  // namespace railyard
