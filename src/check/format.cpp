#include "check/format.h"

#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/text.h"

namespace railyard {
namespace {

std::vector<Format> list_formats() {
  std::vector<Format> formats;
  const auto add = [&](std::vector<Format> more) {
    std::ranges::move(more, std::back_inserter(formats));
  };
  // The first that recognises a file has it.
  add(fabric_formats());
  add(collective_formats());
  add(storage_formats());
  add(node_formats());
  add(accounting_formats());
  return formats;
}

}  // namespace

std::span<const Format> all_formats() {
  static const std::vector<Format> formats = list_formats();
  return formats;
}

Result<const Format*> recognise(TextStream& text) {
  const std::string_view head = text.peek();
  if (const Result<void> readable = text.status(); !readable) return fail(readable.error());
  for (const Format& format : all_formats()) {
    if (format.recognises(head)) return &format;
  }
  const std::string file_name = std::filesystem::path(text.name()).filename().string();
  for (const Format& format : all_formats()) {
    if (std::ranges::count(format.file_names, file_name) > 0) return &format;
  }
  const size_t start = std::min(head.find_first_not_of(" \t\n"), head.size());
  const std::string_view first = head.substr(start, head.find('\n', start) - start);
  const auto line = static_cast<int>(std::ranges::count(head.substr(0, start), '\n'));
  return fail(
      {.code = "unknown-format",
       .subject = text.name(),
       .message = first.empty()
                      ? fmt::format("`{}` is empty", text.name())
                      : fmt::format("`{}` is in no format that railyard reads; it begins `{}`",
                                    text.name(), abbreviate(first)),
       .remedy = "give a tool's whole output; `railyard inspect --help` lists the formats, and "
                 "`railyard audit` reads Terraform's",
       .location = text.at(first.empty() ? 0 : line + 1)});
}

}  // namespace railyard
