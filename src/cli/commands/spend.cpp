#include "check/spend/spend.h"

#include <fmt/core.h>

#include "base/text.h"
#include "check/finding_codes.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/finding_flags.h"
#include "cli/reading_hints.h"
#include "cli/views/spend_view.h"

namespace railyard {
namespace {

constexpr Seconds kLongestHorizon = 10 * kYear;

class SpendFlags {
 public:
  explicit SpendFlags(const Arguments& arguments) : arguments_(arguments) {}

  const Findings& errors() const { return errors_; }

  BookOptions books() {
    return {{listed(arguments_, "--tag"), gpu_counts()}, dates(), hints_of(arguments_).columns};
  }

  BlendRequest blend() {
    BlendRequest request{.rent_only = arguments_.has("--rent-only")};
    if (const std::optional<std::string> name = arguments_.one("--gpu")) {
      const Result<Gpu> gpu =
          shipped_catalog().gpus.look_up(*name, arguments_.value("--gpu").location());
      if (!gpu) append(errors_, gpu.error());
      if (gpu) request.gpu = gpu->id;
    }
    if (const std::optional<std::string> given = arguments_.one("--horizon")) {
      request.horizon = parse_duration(*given).value_or(Seconds());
      if (request.horizon < kDay || request.horizon > kLongestHorizon)
        reject("--horizon", *given, "give a time from a day to 10 years, such as `3 years`");
    }
    return request;
  }

 private:
  void reject(const char* flag, std::string_view given, const char* remedy) {
    errors_.push_back({.code = "usage",
                       .subject = flag,
                       .message = fmt::format("`{}` cannot be `{}`", flag, abbreviate(given)),
                       .remedy = remedy});
  }

  std::optional<DateOrder> dates() {
    const std::optional<std::string> given = arguments_.one("--dates");
    if (given == "day-first") return DateOrder::kDayFirst;
    if (given == "month-first") return DateOrder::kMonthFirst;
    if (given) reject("--dates", *given, "use day-first or month-first");
    return std::nullopt;
  }

  GpuCounts gpu_counts() {
    GpuCounts counts;
    for (const std::string& given : arguments_.all("--gpus-in")) {
      const size_t equals = given.rfind('=');
      const double gpus = parse_number(given.substr(equals + 1)).value_or(-1);
      if (equals == 0 || equals == std::string::npos || gpus < 0 || gpus > kMostGpus)
        reject("--gpus-in", given, "give a part of the description and a number: `hgx-h100=8`");
      counts[lower(given.substr(0, equals))] = gpus;
    }
    return counts;
  }

  const Arguments& arguments_;
  Findings errors_;
};

Outcome run_spend(const Arguments& arguments) {
  SpendFlags flags(arguments);
  const BookOptions options = flags.books();
  BlendRequest request = flags.blend();
  if (!flags.errors().empty()) return failure(flags.errors());
  const Result<FindingPolicy> policy = policy_of(arguments, accounting_codes());
  if (!policy) return failure(policy.error());

  std::optional<Design> design;
  if (const std::optional<std::string> path = arguments.one("--design")) {
    Findings on_the_plan;  // which say nothing of the bills
    DesignOrOutcome opened = open_design(*path, on_the_plan);
    if (!opened) return opened.error();
    request.design = &design.emplace(std::move(*opened));
  }
  Findings findings;
  const Result<Books> books = read_books(arguments.all("FILE"), options, findings);
  if (!books) return failure(books.error(), findings);

  SpendReport report = report_spend(*books, request, findings);
  Outcome outcome{ExitCode::kSuccess, spend_view(report, design.has_value()),
                  std::move(report.json), std::move(findings)};
  apply_policy(*policy, outcome);
  return outcome;
}

}  // namespace

Command spend_command() {
  return {
      .name = "spend",
      .summary = "Add up cloud bills and Slurm's jobs, and forecast against a design's budget",
      .example =
          "railyard spend focus-*.csv.gz\nrailyard spend focus-*.csv.gz sacct.txt --design "
          "design.json",
      .options =
          {{"FILE", "", "FOCUS, OCI or Azure cost exports, and sacct's output; plain or gzip", true,
            true},
           {"--design", "DESIGN", "the design whose budget, credits, GPU and prices apply"},
           {"--tag", "KEY", "a tag to break the cost down by (default all)", false, true},
           {"--gpus-in", "TEXT=N",
            "count N GPUs in a machine whose description on the bill holds TEXT", false, true},
           {"--gpu", "NAME", "the GPU of the blend (default the design's, or the one most billed)"},
           {"--horizon", "TIME",
            "the time that the blend covers (default the design's, or 1 year)"},
           {"--rent-only", "", "leave buying out of the blend"},
           {"--dates", "NAME", "how to read a date such as 2/9/2024: day-first or month-first"},
           columns_option(),
           ignore_option(),
           strict_option()},
      .run = run_spend};
}

}  // namespace railyard
