#pragma once

#include <algorithm>
#include <string_view>

namespace railyard {

constexpr bool is_continuation(char byte) { return (byte & 0xC0) == 0x80; }

// Of UTF-8 text, as an editor numbers columns. `display_width` is the room on a terminal.
constexpr int character_count(std::string_view text) {
  return static_cast<int>(text.size() - std::ranges::count_if(text, is_continuation));
}

}  // namespace railyard
