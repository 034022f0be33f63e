#include <algorithm>

#include "base/document/fields.h"
#include "cli/commands.h"
#include "cli/progress_bar.h"
#include "cli/spec_input.h"
#include "cli/views/sweep_view.h"

namespace railyard {
namespace {

Result<SweepTable> read_axes(const Arguments& arguments) {
  SweepTable table;
  Findings errors;
  for (const std::string& text : arguments.all("--vary")) {
    if (Result<Variation> variation = parse_variation(text)) {
      table.axes.push_back({variation->key, variation->values});
      table.spellings.push_back(variation->spellings);
    } else {
      append(errors, variation.error());
    }
  }
  if (!errors.empty()) return fail(std::move(errors));
  return table;
}

Value json_of(const SweepTable& table) {
  Value keys = Value::list();
  for (const SweepAxis& axis : table.axes) keys.push(axis.key);
  Value points = Value::list();
  for (const SweepPoint& point : table.points) {
    Value values = Value::map();
    for (size_t i = 0; i < table.axes.size(); ++i) {
      values.set(table.axes[i].key, table.axes[i].values[point.choices[i]]);
    }
    const bool planned = point.status == PointStatus::kPlanned;
    points.push(Value::map(
        {{"values", values},
         {"status", name_of(point.status)},
         {planned ? "figures" : "reason", planned ? point.figures : to_value(point.reason)}}));
  }
  return Value::map({{"keys", keys}, {"points", points}});
}

Outcome run_sweep(const Arguments& arguments) {
  if (arguments.has("--csv") && arguments.has("--json")) {
    return failure({{.code = "usage",
                     .subject = "--csv",
                     .message = "`--csv` and `--json` would both go to standard output",
                     .remedy = "give one of them"}});
  }
  Result<SweepTable> table = read_axes(arguments);
  if (!table) return failure(table.error());
  const Result<Value> document = read_spec_document(arguments);
  if (!document) return failure(document.error());

  Findings warnings;
  std::vector<std::string> opened;
  ProgressBar bar("Sweeping");
  auto points = sweep(*document, table->axes, file_loader(opened),
                      {.progress = [&](double share) { bar.update(share); }}, warnings);
  if (!points) return failure(points.error(), std::move(warnings));
  table->points = std::move(*points);
  const bool any =
      std::ranges::count(table->points, PointStatus::kPlanned, &SweepPoint::status) > 0;
  return {.code = any ? ExitCode::kSuccess : ExitCode::kInfeasible,
          .text = arguments.has("--csv") ? sweep_csv(*table) : sweep_view(*table),
          .json = json_of(*table),
          .findings = std::move(warnings)};
}

}  // namespace

Command sweep_command() {
  std::vector<Option> options = spec_options();
  options.insert(
      options.begin() + 1,
      {{.name = "--vary",
        .placeholder = "KEY=A,B,C",
        .help = "a key of the spec and its values, or just cluster.hosting or cluster.gpu for "
                "all of theirs; several give every combination, up to 1,000",
        .required = true,
        .repeats = true},
       {"--csv", "", "print every figure as CSV, for a spreadsheet"}});
  return {.name = "sweep",
          .summary = "Plan a spec again for each value of some of its keys",
          .example =
              "railyard sweep examples/llama3-70b.yaml --vary goal.deadline=15d,30d,60d\n"
              "railyard sweep --model 30B --budget 400k --vary cluster.hosting\n"
              "railyard sweep spec.yaml --vary cluster.gpu=h200,b200 --vary "
              "training.precision=bf16,fp8 --csv",
          .options = std::move(options),
          .run = run_sweep};
}

}  // namespace railyard
