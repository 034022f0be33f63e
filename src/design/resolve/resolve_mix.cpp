// Resolves each item of `jobs` into its recipes and its runs.
#include <algorithm>
#include <set>
#include <utility>

#include <fmt/core.h>

#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "design/resolve/resolution.h"
#include "design/resolve/submissions.h"

namespace railyard {
namespace {

constexpr size_t kMostRuns = 200'000;
constexpr int kMostItems = 10'000;
constexpr int kMostModels = 64;  // each is a search of its own
constexpr Seconds kShortLog = kWeek;

// An item is resolved as a spec of its own, whose keys are the item's.
struct Item {
  Resolution& resolution;
  JobChoices& job;
  const Goal& goal;
  size_t most_runs;
};

std::optional<Seconds> from_day_0(const Item& item, const char* key, const When& when) {
  if (!when.is_date) return when.time;
  if (!item.goal.start) {
    item.resolution.reject(key, "missing-key", "a date needs `goal.start`, the date of day 0",
                           "add `goal: {start: 2027-01-01}`, or write a time such as `45 days`");
  } else if (when.time < *item.goal.start) {
    item.resolution.reject(key, "out-of-range", fmt::format("`{}` is before `goal.start`", key),
                           "move one of the two dates");
  } else {
    return when.time - *item.goal.start;
  }
  return std::nullopt;
}

std::vector<Job> recipes_of(const Item& item) {
  Spec& own = item.resolution.resolved.spec;
  own.name = item.job.name;
  own.model = item.job.model;
  own.training = item.job.training;
  own.layout = item.job.layout;
  resolve_jobs(item.resolution);
  item.job.name = own.name;
  item.job.training = own.training;
  return std::exchange(item.resolution.resolved.jobs, {});
}

std::vector<Submission> log_of(const Item& item) {
  Resolution& resolution = item.resolution;
  const Result<SacctLog> log =
      resolution.load("sacct", kLargestSacct).and_then([&](const Source& source) {
        return read_sacct(source, item.job.columns);
      });
  if (!log) {
    append(resolution.errors, log.error());
    return {};
  }
  std::vector<Submission> runs = submissions_in(*log);
  if (runs.empty()) {
    resolution.reject("sacct", "no-gpu-jobs",
                      fmt::format("no job in `{}` held a GPU at a known time", item.job.sacct),
                      "export `JobID`, `Submit`, `Elapsed` and `AllocTRES`");
  } else if (span_of(runs) < kShortLog) {
    resolution.warnings.push_back(
        {Severity::kWarning, "short-log", "sacct",
         fmt::format("the export covers only {}, which the plan repeats over the whole horizon",
                     format_duration(span_of(runs))),
         "export a month or more, with `sacct --starttime`"});
  }
  return runs;
}

std::vector<Submission> runs_of(const Item& item, Seconds start) {
  const JobChoices& job = item.job;
  const Submission run{start, {}, job.gpus.value_or(0), job.hours.value_or(0) * kHour};
  if (!job.recurs()) return {run};

  const Seconds horizon = item.goal.horizon.value_or(kYear);
  const Seconds until =
      job.until ? from_day_0(item, "until", *job.until).value_or(horizon) : horizon;
  const Window window{start, std::min(until, horizon), job.growth, item.most_runs};
  if (window.until <= start) {
    item.resolution.reject(
        "start", "out-of-range",
        fmt::format("`{}` would never run: it starts after {} and ends after {}", job.name,
                    format_duration(start), format_duration(window.until)),
        "start it sooner, or raise its `until` or `goal.horizon`");
    return {};
  }
  const std::vector<Submission> log = job.repeat ? std::vector{run} : log_of(item);
  if (log.empty()) return {};
  auto runs = job.repeat ? repeated(run, *job.repeat, window) : tiled(log, window);
  if (runs) return std::move(*runs);
  item.resolution.reject(
      job.repeat ? "repeat" : "sacct", "too-many-runs",
      fmt::format("with `{}`, the mix has more than {} runs", job.name, format_integer(kMostRuns)),
      "shorten `goal.horizon`, or merge short runs");
  return {};
}

std::optional<Seconds> allowance_of(const Item& item, Seconds start) {
  std::optional<Seconds> deadline = item.job.recurs() ? std::nullopt : item.goal.deadline;
  if (item.job.deadline) deadline = from_day_0(item, "deadline", *item.job.deadline);
  if (!deadline) return std::nullopt;
  if (*deadline <= start) {
    item.resolution.reject(
        "deadline", "out-of-range",
        fmt::format("the deadline of `{}` is not after its start", item.job.name),
        "count both from day 0");
  }
  return *deadline - start;
}

void resolve_gpu(const Item& item) {
  if (item.job.gpu.empty()) return;
  const Shelf<Gpu>& gpus = item.resolution.resolved.catalog.gpus;
  if (const Gpu* gpu = gpus.find(item.job.gpu)) {
    item.job.gpu = gpu->id;
  } else {
    item.resolution.reject("gpu", "unknown-gpu",
                           fmt::format("the catalog has no GPU `{}`", abbreviate(item.job.gpu)),
                           suggest(item.job.gpu, gpus.ids()));
  }
}

JobStream stream_of(const Item& item, size_t index) {
  JobStream stream;
  if (item.job.model) stream.recipes = recipes_of(item);
  if (item.job.name.empty()) item.job.name = fmt::format("job-{}", index + 1);
  resolve_gpu(item);
  if (const std::optional<Seconds> start = from_day_0(item, "start", item.job.start)) {
    stream.allowance = allowance_of(item, *start);
    stream.runs = runs_of(item, *start);
  }
  return stream;
}

Findings of_item(Findings findings, const ResolvedSpec& item, size_t index) {
  findings = item.located(std::move(findings));
  for (Finding& finding : findings) {
    finding.subject = fmt::format("jobs.{}.{}", index, finding.subject);
    if (finding.location.line == 0 && !finding.location.source) {
      finding.location = item.document.location();
    }
  }
  return findings;
}

void check_whole(Resolution& resolution) {
  const Spec& spec = resolution.resolved.spec;
  for (const char* key : {"model", "training", "layout"}) {
    if (!resolution.resolved.has(key)) continue;
    resolution.reject(key, "conflicting-keys", fmt::format("`{}` cannot stand beside `jobs`", key),
                      "move it into an item of `jobs`");
  }
  if (spec.goal.minimize.value_or(Objective::kCost) != Objective::kCost) {
    resolution.reject("goal.minimize", "not-applicable", "a mix of jobs is planned for least cost",
                      "remove `goal.minimize`");
  }
  if (resolution.faulted("jobs")) return;
  if (spec.jobs.empty()) {
    resolution.reject("jobs", "missing-key", "`jobs` is empty",
                      "add one, such as `{name: ablations, gpus: 64, hours: 6, repeat: daily}`");
  }
  if (std::ssize(spec.jobs) > kMostItems) {
    resolution.reject(
        "jobs", "too-many-choices",
        fmt::format("`jobs` lists {}, and the limit is {}", counted(std::ssize(spec.jobs), "job"),
                    format_integer(kMostItems)),
        "give like jobs one item with a `repeat`, or give an export as `sacct`");
  }
  const auto models = std::ranges::count_if(spec.jobs, [](auto& job) { return !!job.model; });
  if (models > kMostModels) {
    resolution.reject(
        "jobs", "too-many-choices",
        fmt::format("{} jobs have a `model`, and the limit is {}", models, kMostModels),
        "give like jobs one item with a `repeat`, or as `gpus` and `hours`");
  }
}

// Every finding and table names a job, so no two may share a name.
void number_namesakes(std::vector<JobChoices>& jobs) {
  std::set<std::string> names;
  for (size_t i = 0; i < jobs.size(); ++i) {
    while (!names.insert(jobs[i].name).second) jobs[i].name += fmt::format("-{}", i + 1);
  }
}

}  // namespace

void resolve_mix(Resolution& resolution) {
  check_whole(resolution);
  if (resolution.faulted("jobs") || resolution.faulted("goal.start")) return;
  ResolvedSpec& whole = resolution.resolved;
  const Value& written = *whole.document.find("jobs");
  ResolvedSpec part{.catalog = whole.catalog};
  size_t runs = 0;
  for (size_t i = 0; i < whole.spec.jobs.size(); ++i) {
    part.document = written.is_list() ? written.items()[i] : written;
    Resolution own{part, resolution.loader};
    const Item item{own, whole.spec.jobs[i], whole.spec.goal,
                    kMostRuns - std::min(runs, kMostRuns)};
    runs += whole.streams.emplace_back(stream_of(item, i)).runs.size();
    const bool full = std::ranges::count(own.errors, "too-many-runs", &Finding::code) > 0;
    append(resolution.errors, of_item(std::move(own.errors), part, i));
    append(resolution.warnings, of_item(std::move(own.warnings), part, i));
    if (full) return;
  }
  number_namesakes(whole.spec.jobs);
}

}  // namespace railyard
