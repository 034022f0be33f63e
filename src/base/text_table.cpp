#include "base/text_table.h"

#include <algorithm>

#include "base/invariant.h"
#include "base/text.h"

namespace railyard {
namespace {

// A terminal gives two columns to the characters from U+3000 to U+D7FF, which are Chinese, Japanese
// and Korean, and to emoji and the others past U+FFFF.
int columns_of(std::string_view text) {
  const auto opens_wide = [](unsigned char c) { return (c >= 0xE3 && c <= 0xED) || c >= 0xF0; };
  return display_width(text) + static_cast<int>(std::ranges::count_if(text, opens_wide));
}

}  // namespace

void TextTable::add(std::vector<std::string> cells) {
  invariant(cells.size() <= alignments_.size(), "a row has no more cells than its table");
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string TextTable::render(std::string_view indent) const {
  std::vector<int> widths(alignments_.size());
  for (const auto& row : rows_) {
    for (size_t i = 0; i < row.size(); ++i) widths[i] = std::max(widths[i], columns_of(row[i]));
  }
  std::string out;
  for (const auto& row : rows_) {
    std::string line(indent);
    for (size_t i = 0; i < row.size(); ++i) {
      if (widths[i] == 0) continue;
      const std::string padding(widths[i] - columns_of(row[i]), ' ');
      line += (alignments_[i] == 'r' ? padding + row[i] : row[i] + padding) + "  ";
    }
    line.erase(line.find_last_not_of(' ') + 1);
    out += line + '\n';
  }
  return out;
}

}  // namespace railyard
