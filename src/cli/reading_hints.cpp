#include "cli/reading_hints.h"

#include "base/text.h"

namespace railyard {

Option columns_option() {
  return {"--columns", "NAME,...",
          "the columns of sacct's output or nvidia-smi's CSV, if it has no header"};
}

Option collective_option() {
  return {"--collective", "NAME",
          "the collective of an nccl-tests log that does not name it, such as all_reduce"};
}

std::vector<std::string> listed(const Arguments& arguments, std::string_view flag) {
  std::vector<std::string> values;
  for (const std::string& given : arguments.all(flag)) {
    for (const std::string_view value : split(given, ',')) values.emplace_back(trim(value));
  }
  return values;
}

ReadingHints hints_of(const Arguments& arguments) {
  return {listed(arguments, "--columns"), arguments.one("--collective").value_or("")};
}

}  // namespace railyard
