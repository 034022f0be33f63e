// Whether a table's numbers have decimal points or decimal commas. `3,528` and `3.528` read two
// ways, so the numbers that read only one way decide: those of the same column, and failing that
// those of the whole table.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace railyard {

class DecimalMarks {
 public:
  DecimalMarks(char separator, size_t columns) : separator_(separator), columns_(columns) {}

  void learn(size_t column, std::string_view cell);
  // Gives a number a decimal point, if it has a decimal comma. False if nothing tells how to read
  // it.
  bool settle(size_t column, std::string& cell) const;

 private:
  struct Evidence {
    bool point = false;
    bool comma = false;
  };

  char separator_;
  std::vector<Evidence> columns_;
  Evidence table_;
};

}  // namespace railyard
