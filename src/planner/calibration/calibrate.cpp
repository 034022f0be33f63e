#include "planner/calibration/calibrate.h"

#include <algorithm>
#include <cmath>
#include <map>

#include <fmt/format.h>

#include "base/format.h"
#include "planner/calibration/error_model.h"
#include "planner/calibration/robust_fit.h"
#include "sim/in_parallel.h"

namespace railyard {
namespace {

// Runs of one source share their errors, so each counts for less than its scatter suggests.
constexpr Noise kPublishedRunNoise{.scale = 0.04, .rounding = 0.10};
constexpr Noise kOwnRunNoise{.scale = 0.03, .rounding = 0.02};
// So do the sizes of one sweep of nccl-tests.
constexpr Noise kPublishedCollectiveNoise{.scale = 0.5, .rounding = 0.05};
constexpr Noise kOwnCollectiveNoise{.scale = 0.02, .rounding = 0.05};

// The published runs have already narrowed each constant to about a third of its spread.
constexpr double kFittedSpread = 1.0 / 3;
constexpr size_t kMostFolds = 10;

enum class Start { kExpected, kFitted };

std::vector<Constant> free_constants(Calibration& calibration, FittedTo data, Start start) {
  std::vector<Constant> constants;
  for (Constant& constant : constants_of(calibration)) {
    const bool own = start == Start::kFitted && data == FittedTo::kRuns &&
                     constant.fitted_to == FittedTo::kOwnRuns;
    if (constant.fitted_to != data && !own) continue;
    constant.expected = *constant.value;
    if (start == Start::kFitted && !own) constant.spread *= kFittedSpread;
    constants.push_back(std::move(constant));
  }
  return constants;
}

void fit_collectives(const std::vector<MeasuredCollective>& rows, Start start,
                     Calibration& calibration) {
  if (rows.empty()) return;
  robust_fit(free_constants(calibration, FittedTo::kCollectives, start),
             start == Start::kFitted ? kOwnCollectiveNoise : kPublishedCollectiveNoise, [&] {
               std::vector<double> residuals;
               for (const MeasuredCollective& row : rows) {
                 const std::optional<Seconds> predicted = predict(row, calibration);
                 if (predicted && row.time) residuals.push_back(std::log(*predicted / *row.time));
               }
               return residuals;
             });
}

void add_evidence(const MeasuredRun& run, Evidence& evidence) {
  Evidence::Reach& reach = evidence.generations[static_cast<size_t>(run.platform.gpu.generation)];
  ++reach.runs;
  reach.most_gpus = std::max(reach.most_gpus, run.layout.gpus());
  reach.longest_sequence = std::max(reach.longest_sequence, run.job.sequence_length);
  reach.experts = reach.experts || run.job.model.expert_layers > 0;
  ++evidence.runs_by_software[run.job.software.id];
  if (run.layout.gpus() > island_of(run.platform.network)) {
    ++evidence.runs_by_network[static_cast<size_t>(run.platform.network.kind)];
  }
}

Calibration fit_runs(const std::vector<const MeasuredRun*>& runs, Start start,
                     Calibration calibration) {
  if (runs.empty()) return calibration;
  robust_fit(free_constants(calibration, FittedTo::kRuns, start),
             start == Start::kFitted ? kOwnRunNoise : kPublishedRunNoise, [&] {
               std::vector<double> residuals;
               residuals.reserve(runs.size());
               for (const MeasuredRun* run : runs) {
                 residuals.push_back(log_error(*run, predict_time(*run, calibration)));
               }
               return residuals;
             });
  for (const MeasuredRun* run : runs) add_evidence(*run, calibration.evidence);
  return calibration;
}

// Runs with the same key are held out together.
template <typename Key>
Calibrated calibrate(const Measurements& measurements, Start start, const Calibration& from,
                     Key key_of) {
  const std::vector<MeasuredRun>& runs = measurements.runs;
  Calibrated result{.start = from};
  Calibration with_collectives = result.start;
  fit_collectives(measurements.collectives, start, with_collectives);

  std::map<std::string, size_t> folds;
  std::vector<size_t> fold_of;
  for (size_t i = 0; i < runs.size(); ++i) {
    fold_of.push_back(folds.try_emplace(key_of(i), folds.size()).first->second);
  }
  // The last fit holds nothing out.
  std::vector<Calibration> fits(folds.size() + 1);
  in_parallel(fits.size(), [&](size_t fold) {
    std::vector<const MeasuredRun*> seen;
    for (size_t i = 0; i < runs.size(); ++i) {
      if (fold_of[i] != fold) seen.push_back(&runs[i]);
    }
    fits[fold] = fit_runs(seen, start, with_collectives);
  });
  result.calibration = fits.back();
  if (folds.size() < 2) return result;

  std::vector<HeldOutRun> held_out;
  for (size_t i = 0; i < runs.size(); ++i) held_out.push_back(hold_out(runs[i], fits[fold_of[i]]));
  result.calibration.error = start == Start::kFitted
                                 ? adjust_error_model(result.start.error, held_out)
                                 : fit_error_model(held_out);
  for (Calibration& fit : fits) fit.error = result.calibration.error;
  for (size_t i = 0; i < runs.size(); ++i) {
    result.held_out.push_back(predict(runs[i], fits[fold_of[i]]));
  }
  return result;
}

template <typename Row, typename Measured>
void take_measured(Result<std::vector<Row>> rows, const Source& source, Measured measured,
                   std::vector<Row>& taken, Findings& errors, Findings& warnings) {
  if (!rows) return append(errors, std::move(rows.error()));
  const size_t skipped = std::erase_if(*rows, [&](const Row& row) { return !measured(row); });
  if (skipped > 0) {
    (rows->empty() ? errors : warnings)
        .push_back(
            {.severity = rows->empty() ? Severity::kError : Severity::kWarning,
             .code = "not-measured",
             .subject = source->name,
             .message = fmt::format("{} without a measured time or a known GPU cannot be used",
                                    counted(static_cast<int64_t>(skipped), "row")),
             .remedy = "give `step_time_s` for a run, or `time_us` for a collective",
             .location = {source}});
  }
  std::ranges::move(*rows, std::back_inserter(taken));
}

}  // namespace

Result<Measurements> read_measurements(const std::vector<Source>& sources, const Catalog& catalog,
                                       Findings& warnings,
                                       std::vector<MeasuredCollective> from_logs) {
  Measurements all{.collectives = std::move(from_logs)};
  Findings errors;
  for (const Source& source : sources) {
    if (lists_collectives(source)) {
      take_measured(
          read_collectives(source, catalog, warnings), source,
          [](const MeasuredCollective& row) { return row.time && row.platform && row.gpus > 1; },
          all.collectives, errors, warnings);
    } else {
      take_measured(
          read_runs(source, catalog, warnings), source,
          [](const MeasuredRun& run) { return run.step_time.has_value(); }, all.runs, errors,
          warnings);
    }
  }
  if (const size_t rows = all.runs.size() + all.collectives.size(); rows > kMostCalibrationRows) {
    errors.push_back({.code = "too-many",
                      .subject = "FILE",
                      .message = fmt::format("{} are more than the limit of {}",
                                             counted(static_cast<int64_t>(rows), "row"),
                                             format_integer(kMostCalibrationRows)),
                      .remedy = "keep one row for each layout, with its median time"});
  }
  if (!errors.empty()) return fail(std::move(errors));
  return all;
}

Calibrated calibrate_site(const Measurements& measurements, const Calibration& start) {
  return calibrate(measurements, Start::kFitted, start,
                   [](size_t run) { return std::to_string(run % kMostFolds); });
}

Calibrated calibrate_from_scratch(const Measurements& measurements) {
  return calibrate(measurements, Start::kExpected, {},
                   [&](size_t run) { return measurements.runs[run].source; });
}

}  // namespace railyard
