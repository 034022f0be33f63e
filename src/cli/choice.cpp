#include "cli/choice.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/suggest.h"

namespace railyard {

Result<std::string> one_of(const Arguments& arguments, const std::string& name,
                           const std::vector<std::string>& known) {
  const Value given = arguments.value(name);
  if (std::ranges::count(known, given.text()) > 0) return given.text();
  return fail({.code = "usage",
               .subject = name,
               .message = fmt::format("{} cannot be {}", name, in_words(given)),
               .remedy = suggest(given.text(), known),
               .location = given.location()});
}

}  // namespace railyard
