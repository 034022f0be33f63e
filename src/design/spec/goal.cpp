#include "design/spec/goal.h"

#include "base/document/fields.h"
#include "design/spec/job_choices.h"

namespace railyard {

void describe(Fields& f, Goal& goal) {
  const Rule money{.positive = true, .max = 1e15};
  f.quantity("deadline", goal.deadline, kInDays, {.positive = true, .max = 36'500});
  f.quantity("budget", goal.budget, kInUsd, money);
  f.quantity("capital_budget", goal.capital_budget, kInUsd, money);
  f.field("confidence", goal.confidence, {.min = 0.5, .max = 0.999});
  f.field("minimize", goal.minimize);
  std::optional<When> start;
  if (goal.start) start = When{*goal.start, true};
  f.field("start", start);
  if (f.reading() && start && !start->is_date) {
    f.reject("start", "bad-time", "`goal.start` must be a date", "write it as `2027-03-01`");
  } else if (f.reading() && start) {
    goal.start = start->time;
  }
  f.quantity("horizon", goal.horizon, kInDays, {.min = 0.01, .max = 3'650});
  f.quantity("max_wait", goal.max_wait, kInHours, {.min = 0, .max = 876'000});
  f.field("on_time", goal.on_time, {.min = 0.5, .max = 1});
}

}  // namespace railyard
