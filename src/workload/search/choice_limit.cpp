#include "workload/search/choice_limit.h"

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/format.h"

namespace railyard {

void limit_choices(Fields& f, std::string_view key, size_t choices, size_t most) {
  if (choices <= most) return;
  f.reject(key, "too-many-choices",
           fmt::format("`{}` lists {}, and the limit is {}", key,
                       counted(static_cast<int64_t>(choices), "choice"), most),
           "shorten the list, or leave the key out");
}

}  // namespace railyard
