#include <algorithm>

#include "cli/commands.h"
#include "cli/estimate_tables.h"
#include "cli/spec_input.h"
#include "cli/views/estimate_view.h"
#include "design/design_file.h"
#include "design/spec/override.h"
#include "planner/plan.h"

namespace railyard {
namespace {

// Stands in for a spec's missing tokens. It is long enough to leave the default batch whole.
constexpr double kAnyLongRun = 1e12;

// The keys of the design that concern one step, and then those that concern the run.
Value estimate_json(const Design& design, bool whole_run) {
  Value json = design_to_value(design);
  json.set("kind", "estimate");
  for (const char* key : {"alternatives", "search", "spec", "resolved"}) json.erase(key);
  if (whole_run) return json;
  for (const char* key :
       {"run", "storage", "facility", "cost", "parts", "rent_or_own", "assumptions"}) {
    json.erase(key);
  }
  json.find("training")->erase("tokens");
  return json;
}

Outcome show(const Design& design, bool whole_run, Findings warnings = {}) {
  return {.text = whole_run ? estimate_view(design) : step_view(design),
          .json = estimate_json(design, whole_run),
          .findings = std::move(warnings)};
}

Outcome itemise_saved(const Value& document, const Arguments& arguments) {
  if (has_spec_flags(arguments)) {
    return failure({{.code = "usage",
                     .subject = "SPEC",
                     .message = "flags cannot change a saved design",
                     .remedy = "give them with the spec that it was planned from"}});
  }
  const Result<Design> design = design_from_value(document);
  return design ? show(*design, true) : failure(design.error());
}

// A step can be estimated without knowing how many there will be.
bool lacks_only_tokens(const Value& document) {
  const Value* training = document.find("training");
  if (document.find("model") == nullptr || document.find("goal") != nullptr) return false;
  return training == nullptr || (training->is_map() && training->find("tokens") == nullptr &&
                                 training->find("samples") == nullptr);
}

Outcome estimate_spec(const Arguments& arguments) {
  Result<Value> document = read_spec_document(arguments);
  if (!document) return failure(document.error());
  if (is_design(*document)) return itemise_saved(*document, arguments);
  const bool step_alone = lacks_only_tokens(*document);
  if (step_alone) override_key(*document, "training.tokens", kAnyLongRun);

  Findings warnings;
  std::vector<std::string> opened;
  const Result<ResolvedSpec> spec = resolve_spec(*document, file_loader(opened), warnings);
  if (!spec) return failure(spec.error(), std::move(warnings));
  const Result<Design> design = estimate(*spec, warnings);
  warnings = spec->located(std::move(warnings));
  if (!design) return failure(spec->located(design.error()), std::move(warnings));
  return show(*design, !step_alone, std::move(warnings));
}

Outcome run_estimate(const Arguments& arguments) {
  if (!arguments.has("--runs") && !arguments.has("--collectives")) return estimate_spec(arguments);
  const auto describes_work = [](const auto& given) {
    const std::string& name = given.first;
    return name != "--calibration" && name != "--json" && name != "--threads" && name != "--seed";
  };
  if (std::ranges::count_if(arguments.given, describes_work) > 1) {
    return failure({{.code = "usage",
                     .subject = "estimate",
                     .message = "a table is estimated by itself, and its rows say everything",
                     .remedy = "give one of a spec, `--runs` and `--collectives`"}});
  }
  return arguments.has("--runs") ? estimate_runs(arguments) : estimate_collectives(arguments);
}

}  // namespace

Command estimate_command() {
  std::vector<Option> options = spec_options();
  options.front().help = "a spec that pins the cluster and the layout, or a saved design";
  options.push_back({"--runs", "FILE", "a CSV table of runs to predict, in place of a spec"});
  options.push_back(
      {"--collectives", "FILE", "a CSV table of collectives to predict, in place of a spec"});
  return {.name = "estimate",
          .summary = "Break down the time, memory and cost of one layout on one cluster",
          .example =
              "railyard estimate --model llama3-70b --gpu h100-sxm --nodes 64 \\\n"
              "    --set layout.tp=8 --set layout.pp=4\n"
              "railyard estimate design.json\n"
              "railyard estimate --runs measurements/runs.csv",
          .options = std::move(options),
          .run = run_estimate};
}

}  // namespace railyard
