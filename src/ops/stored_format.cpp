#include "ops/stored_format.h"

#include <fmt/core.h>

#include "base/digits.h"
#include "base/text.h"
#include "base/version.h"

namespace railyard {
namespace {

// 0 if there is none.
int major_of(std::string_view version) {
  return parse_digits(version.substr(0, version.find('.'))).value_or(0);
}

}  // namespace

bool is_our_format(std::string_view version) {
  return major_of(version) == major_of(kStoredFormat);
}

Result<void> check_not_newer(std::string_view version, const std::string& path) {
  if (major_of(version) <= major_of(kStoredFormat)) return {};
  return fail({.code = kNewerFormat,
               .subject = path,
               .message = fmt::format("`{}` has format {}, and railyard {} reads format {}.x",
                                      printable(path), abbreviate(version), tool_version(),
                                      major_of(kStoredFormat)),
               .remedy = "use the release of railyard that wrote it, or a later one"});
}

}  // namespace railyard
