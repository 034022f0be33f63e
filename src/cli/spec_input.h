// The spec that a command works on: its file, with the flags laid over it.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "cli/command.h"
#include "design/spec/resolved_spec.h"

namespace railyard {

// `SPEC`, a flag for each of the commonest keys, and `--set` for the rest.
std::vector<Option> spec_options();
bool has_spec_flags(const Arguments& arguments);

// The flag that gives `key` this value, quoted for a shell: `--deadline '52 days'`.
std::string flag_for(std::string_view key, std::string_view value);

// What `--vary KEY=A,B,C` gives. A value in brackets or braces keeps its commas.
struct Variation {
  std::string key{};
  std::vector<Value> values{};
  std::vector<std::string> spellings{};
};
Result<Variation> parse_variation(const std::string& text);

Result<Value> read_spec_document(const Arguments& arguments);

// Opens a path relative to the file in which it is written, and adds it to `opened`.
FileLoader file_loader(std::vector<std::string>& opened);

}  // namespace railyard
