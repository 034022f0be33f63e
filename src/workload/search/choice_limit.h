// A list in a spec multiplies the search, so each has a limit.
#pragma once

#include <cstddef>
#include <string_view>

namespace railyard {

class Fields;

// Rejects `key` if it was read as a list of more than `most` choices.
void limit_choices(Fields& f, std::string_view key, size_t choices, size_t most = 64);

}  // namespace railyard
