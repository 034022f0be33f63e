// An item of a spec's `jobs`; docs/job-mixes.md describes each key.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/quantities.h"
#include "design/spec/model_choice.h"
#include "design/spec/training_choices.h"
#include "design/spec/when.h"
#include "workload/search/layout_choices.h"

namespace railyard {

struct Repeat {
  std::string text{};  // as it was written
  double times = 1;    // in each `period`
  Seconds period{};
  bool at_random = false;  // "3 a week" come at any time in the week, and "daily" by the clock

  Seconds gap() const { return period / times; }
};

// "3 a week", "twice a day", "20/day", "daily", "every 2 weeks"
Parsed<Repeat> parse_repeat(std::string_view text);

struct Growth {
  double per_year = 0;
};

// One of `model`, `hours` and `sacct` says what the work is.
struct JobChoices {
  std::string name{};
  std::optional<ModelChoice> model{};
  TrainingChoices training{};
  LayoutChoices layout{};
  std::optional<int> gpus{};  // with a model, this pins the job's size
  std::optional<double> hours{};
  std::string sacct{};  // the path of an export
  std::vector<std::string> columns{};
  Growth growth{};
  std::string gpu{};  // on which `hours` or the export were measured

  When start{};
  std::optional<When> deadline{};  // of the first run; later ones have as long
  std::optional<Seconds> max_wait{};
  int priority = 0;
  std::optional<Repeat> repeat{};
  std::optional<When> until{};  // no run is submitted from here on

  bool recurs() const { return repeat || !sacct.empty(); }
};

bool read_custom(const Reading& reading, Repeat& repeat);
Value write_custom(const Repeat& repeat);
bool read_custom(const Reading& reading, Growth& growth);
Value write_custom(const Growth& growth);
void describe(Fields& f, JobChoices& job);

}  // namespace railyard
