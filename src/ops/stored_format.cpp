#include "ops/stored_format.h"

#include <fmt/core.h>

#include "base/text.h"

namespace railyard {

bool is_our_format(std::string_view version) {
  return major_of(version) == major_of(kStoredFormat);
}

Result<void> check_not_newer(std::string_view version, const std::string& path) {
  if (major_of(version) <= major_of(kStoredFormat)) return {};
  Finding newer = unreadable_format(fmt::format("`{}`", printable(path)), version, kStoredFormat);
  newer.subject = path;
  return fail(std::move(newer));
}

}  // namespace railyard
