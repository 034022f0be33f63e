#pragma once

#include "base/document/value.h"
#include "base/text_stream.h"

namespace railyard {

inline constexpr Bytes kLargestTerraformFile = 256 * kMB;

// The one JSON object in a file, which may stand among the lines of a prompt or a CI log. Plans
// hold secrets, so no error quotes the file.
Result<Value> read_terraform_json(TextStream& text);

// `not-terraform`, at a line of the file.
Finding not_terraform(const TextStream& text, int line, std::string_view cause);

// A map's member, or a null value; it takes a null value in turn, so that calls can nest.
const Value& member_of(const Value& map, std::string_view key);

}  // namespace railyard
