// What `TextStream` does to bytes to make plain text of them.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/finding.h"

namespace railyard {

// `not-text`, with what the file is and how to get text from it, if its first bytes tell.
std::optional<Finding> known_binary(const std::string& name, std::string_view start);

// The name that iconv has for UTF-16 or UTF-32; null for UTF-8 and the single-byte encodings.
const char* wide_encoding_of(std::string_view start);

// Leaves valid UTF-8 with LF line ends, and no byte order mark or terminal code. A byte that is
// no part of a UTF-8 character is read as Windows-1252, so a stray one spoils no other.
void clean_text(std::string& text);

}  // namespace railyard
