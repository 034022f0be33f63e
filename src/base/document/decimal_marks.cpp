#include "base/document/decimal_marks.h"

#include "base/decimal.h"

namespace railyard {
namespace {

// Which decimal marks would make a number of a cell that has a point or a comma.
struct Readings {
  bool point = false;
  bool comma = false;
};

bool reads_with_comma(const std::string& cell) {
  const std::string pointed = with_decimal_point(cell);
  return pointed != cell && Decimal::parse(pointed);
}

Readings readings_of(std::string_view cell) {
  constexpr size_t kLongestNumber = 64;
  if (cell.size() > kLongestNumber || cell.find_first_of(".,") == cell.npos ||
      cell.find_first_not_of("0123456789+-eE.,") != cell.npos) {
    return {};
  }
  std::string swapped(cell);
  for (char& c : swapped) {
    if (c == '.' || c == ',') c = c == '.' ? ',' : '.';
  }
  return {reads_with_comma(swapped), reads_with_comma(std::string(cell))};
}

}  // namespace

void DecimalMarks::learn(size_t column, std::string_view cell) {
  auto [point, comma] = readings_of(cell);
  if (point && comma) {
    // Locales with a decimal comma save with semicolons. This is too weak to settle a column.
    table_.comma = table_.comma || (separator_ == ';' && cell.find(',') != cell.npos);
    return;
  }
  // 10.100.100.100 is an address, unless the file is of a locale that groups with dots.
  if (comma && separator_ != ';' && cell.find(',') == cell.npos) return;
  for (Evidence* evidence : {&columns_[column], &table_}) {
    evidence->point = evidence->point || point;
    evidence->comma = evidence->comma || comma;
  }
}

bool DecimalMarks::settle(size_t column, std::string& cell) const {
  auto [point, comma] = readings_of(cell);
  if (point && comma) {
    const Evidence& own = columns_[column];
    const Evidence& evidence = own.point || own.comma ? own : table_;
    if (evidence.point && evidence.comma) return false;
    // With no evidence, it is as programs and English spreadsheets write it.
    const bool is_usual = separator_ == ',' || (separator_ != ';' && cell.find(',') == cell.npos);
    if (!evidence.point && !evidence.comma && !is_usual) return false;
    comma = evidence.comma;
  }
  if (comma && table_.comma) cell = with_decimal_point(std::move(cell));
  return true;
}

}  // namespace railyard
