// `railyard calibrate`: fits the step model to measurements, and writes a profile.
#include "planner/calibration/calibrate.h"

#include <algorithm>
#include <filesystem>

#include <fmt/format.h>

#include "base/document/json.h"
#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "check/collectives/calibration_points.h"
#include "check/collectives/collective_run.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/estimate_tables.h"
#include "cli/output_file.h"
#include "cli/reading_hints.h"
#include "cli/views/accuracy_view.h"
#include "planner/calibration/review.h"

namespace railyard {
namespace {

constexpr size_t kChangesShown = 8;

struct CalibrationInputs {
  std::vector<Source> tables;
  std::vector<EvidenceFile> logs;
};

// Of a folder, only the logs of nccl-tests count.
Result<void> add_input(const std::string& path, CalibrationInputs& inputs) {
  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  if (is_folder || std::filesystem::is_regular_file(path, ignored)) {
    const Result<Gathered> gathered = gather_evidence({path});
    if (!gathered && is_folder) return fail(gathered.error());
    const size_t before = inputs.logs.size();
    if (gathered) {
      std::ranges::copy_if(gathered->files, std::back_inserter(inputs.logs),
                           [](const EvidenceFile& file) { return file.format == kNcclFormat; });
    }
    if (is_folder || inputs.logs.size() > before) return {};
  }
  return read_source(path, kMostTableMegabytes * kMB).map([&](const Source& source) {
    if (is_nccl_tests_log(source->text)) {
      inputs.logs.push_back({source->name, kNcclFormat, source});
    } else {
      inputs.tables.push_back(source);
    }
  });
}

Result<Measurements> read_files(const Arguments& arguments, const Design* design,
                                Findings& warnings) {
  CalibrationInputs inputs;
  Findings errors;
  for (const std::string& path : arguments.all("FILE")) {
    if (const Result<void> added = add_input(path, inputs); !added) append(errors, added.error());
  }
  if (!errors.empty()) return fail(std::move(errors));
  auto points = calibration_points(inputs.logs, design, hints_of(arguments), warnings);
  if (!points) return fail(points.error());
  if (points->empty() && inputs.tables.empty()) {
    return fail({.code = "not-measured",
                 .subject = "FILE",
                 .message = "these files have no run of nccl-tests that can be fitted to",
                 .remedy = "give the logs of healthy runs, with `--design` for their hardware"});
  }
  return read_measurements(inputs.tables, shipped_catalog(), warnings, std::move(*points));
}

std::string changes_table(const std::vector<ConstantChange>& changes) {
  if (changes.empty()) return "";
  TextTable table("lrrl");
  table.add({"Moved most", "From", "To"});
  for (size_t i = 0; i < std::min(changes.size(), kChangesShown); ++i) {
    const ConstantChange& change = changes[i];
    table.add({change.name, format_number(change.from), format_number(change.to),
               change.at_bound ? "at its bound" : ""});
  }
  return '\n' + table.render();
}

Value constants_to_value(Calibration calibration) {
  Value list = Value::list();
  for (const Constant& constant : constants_of(calibration)) {
    list.push(Value::map({{"name", constant.name},
                          {"value", *constant.value},
                          {"expected", constant.expected},
                          {"min", constant.min},
                          {"max", constant.max},
                          {"meaning", constant.meaning}}));
  }
  return list;
}

Value runs_to_value(const std::vector<MeasuredRun>& runs, const std::vector<StepEstimate>& fitted,
                    const std::vector<StepEstimate>& held_out) {
  Value list = Value::list();
  for (size_t i = 0; i < runs.size(); ++i) {
    list.push(
        Value::map({{"id", runs[i].id},
                    {"measured_s", runs[i].step_time.value_or(Seconds()) / kSecond},
                    {"fitted_s", fitted[i].time / kSecond},
                    {"held_out_s", held_out.empty() ? Value() : held_out[i].time / kSecond}}));
  }
  return list;
}

Outcome show(const Measurements& measured, const Calibrated& result, bool from_scratch) {
  const std::vector<MeasuredRun>& runs = measured.runs;
  const std::vector<StepEstimate> fitted = predict_all(runs, result.calibration);
  const std::vector<AccuracyRow> steps{
      {"before", step_accuracy(runs, predict_all(runs, result.start))},
      {"after", step_accuracy(runs, fitted)},
      {"cross_validated", step_accuracy(runs, result.held_out)}};
  const std::vector<AccuracyRow> collectives{
      {"before", collective_accuracy(measured.collectives, result.start)},
      {"after", collective_accuracy(measured.collectives, result.calibration)}};
  Outcome outcome{
      .text = accuracy_table("Step time", steps) + accuracy_table("Collectives", collectives),
      .json = Value::map({{"step_time", accuracy_to_value(steps)},
                          {"collectives", accuracy_to_value(collectives)},
                          {"constants", constants_to_value(result.calibration)},
                          {"runs", runs_to_value(runs, fitted, result.held_out)}})};
  if (from_scratch) {
    const std::vector<AccuracyRow> sources = accuracy_by_source(runs, result.held_out);
    const std::vector<AccuracyRow> gpus = accuracy_by_gpu(runs, result.held_out);
    outcome.text += accuracy_table("Left out", sources) + accuracy_table("Left out, by GPU", gpus);
    outcome.json.set("fitted_by_source", accuracy_to_value(accuracy_by_source(runs, fitted)));
    outcome.json.set("fitted_by_gpu", accuracy_to_value(accuracy_by_gpu(runs, fitted)));
    outcome.json.set("held_out_by_source", accuracy_to_value(sources));
    outcome.json.set("held_out_by_gpu", accuracy_to_value(gpus));
  } else if (!runs.empty()) {
    outcome.text += result.held_out.empty()
                        ? "\n  One run cannot be cross-validated; give two or more for that.\n"
                        : "\n  Expect the cross-validated error: each run there was predicted by a "
                          "fit without it.\n";
  }
  outcome.text += changes_table(changes_between(result.start, result.calibration));
  return outcome;
}

Outcome run_calibrate(const Arguments& arguments) {
  const std::string output = arguments.one("--output").value_or("");
  Findings warnings;
  std::vector<std::string> inputs = arguments.all("FILE");
  std::optional<Design> design;
  if (const std::optional<std::string> path = arguments.one("--design")) {
    Findings on_the_plan;  // which say nothing of the measurements
    DesignOrOutcome opened = open_design(*path, on_the_plan);
    if (!opened) return opened.error();
    design = std::move(*opened);
    inputs.push_back(*path);
  }
  const Result<Measurements> measured = check_output(arguments, inputs).and_then([&] {
    return read_files(arguments, design ? &*design : nullptr, warnings);
  });
  if (!measured) return failure(measured.error(), warnings);
  const Result<Calibration> start = chosen_calibration(arguments);
  if (!start) return failure(start.error());
  const bool from_scratch = arguments.has("--from-scratch");
  const Calibrated result =
      from_scratch ? calibrate_from_scratch(*measured) : calibrate_site(*measured, *start);
  append(warnings, unexplained_runs(measured->runs, result.calibration));

  Outcome outcome = show(*measured, result, from_scratch);
  outcome.findings = std::move(warnings);
  outcome.text.insert(
      0, fmt::format("Fitted to {} and {}\n", counted(std::ssize(measured->runs), "run"),
                     counted(std::ssize(measured->collectives), "collective")));
  if (output.empty()) {
    outcome.text += "\nNothing was saved: add `-o site.json`.\n";
    return outcome;
  }
  const Result<void> written =
      write_atomically(output, write_json(profile_document(result.calibration)));
  if (!written) return failure(written.error());
  outcome.text += fmt::format(
      "\nSaved {0}. Use it with `calibration: {0}` in a spec, or `--calibration {0}`.\n",
      printable(output));
  return outcome;
}

}  // namespace

Command calibrate_command() {
  return {.name = "calibrate",
          .summary = "Fit the step model to your own measured runs and collectives",
          .example =
              "railyard calibrate my-runs.csv -o site.json\n"
              "railyard calibrate acceptance-1234/ --design design.json -o site.json\n"
              "railyard plan spec.yaml --calibration site.json",
          .options = {{"FILE", "",
                       "CSV tables of runs or collectives, nccl-tests logs, or folders of logs",
                       true, true},
                      {"-o,--output", "FILE", "the file to save the profile in"},
                      {"--design", "DESIGN", "the design of the cluster that the logs come from"},
                      collective_option(),
                      {"--calibration", "FILE",
                       "the profile to start from (default the shipped constants)"},
                      {"--from-scratch", "",
                       "ignore the shipped constants, and hold out one source at a time"}},
          .run = run_calibrate};
}

}  // namespace railyard
