#pragma once

#include <string>
#include <vector>

#include "emit/target.h"

namespace railyard {

// START-HERE.md, which lies beside the folders of `targets` and says in which order to use them.
// It is not README.md, since the folder may be a project's own.
EmittedFile overview(const Design& design, const std::vector<std::string>& targets);

}  // namespace railyard
