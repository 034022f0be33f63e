#pragma once

#include <cstdint>
#include <string_view>

#include "base/finding.h"
#include "base/format.h"

namespace railyard {

// `too-large`, for a file with more than `most` of a thing.
inline tl::unexpected<Findings> over_limit(const Location& where, int64_t most,
                                           std::string_view things) {
  return fail({.code = "too-large",
               .subject = where.source->name,
               .message = "the file passes the limit of " + format_integer(most) + ' ' +
                          std::string(things),
               .remedy = "check that this is the file that you meant; if it is, split it",
               .location = where});
}

}  // namespace railyard
