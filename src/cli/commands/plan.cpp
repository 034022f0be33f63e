#include "base/document/json.h"
#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/output_file.h"
#include "cli/spec_input.h"
#include "cli/views/plan_view.h"
#include "design/design_file.h"
#include "report/page.h"

namespace railyard {
namespace {

// The file holds the same bytes that `--json` prints.
Outcome save_and_show(const Design& design, const ResolvedSpec& spec, const Arguments& arguments,
                      Findings warnings) {
  const std::optional<std::string> output = arguments.one("--output");
  Value json = design_to_value(design);
  json.set("findings", findings_to_value(warnings));
  if (output && *output != "-") {
    const Result<void> saved = write_atomically(*output, write_json(json));
    if (!saved) return failure(saved.error(), std::move(warnings));
  }
  std::string text = output == "-" ? write_json(json) : plan_view(design, spec, output);
  if (const std::optional<std::string> path = arguments.one("--report")) {
    const Result<void> saved = report_page(design, warnings).and_then([&](const std::string& page) {
      return write_atomically(*path, page);
    });
    if (!saved) return failure(saved.error(), std::move(warnings));
    if (output != "-") text += "Saved the report as " + printable(*path) + ".\n";
  }
  return {.text = std::move(text), .json = std::move(json), .findings = std::move(warnings)};
}

Outcome run_plan(const Arguments& arguments) {
  Findings warnings;
  std::vector<std::string> opened;
  const Result<ResolvedSpec> spec = read_spec_document(arguments).and_then(
      [&](const Value& document) { return resolve_spec(document, file_loader(opened), warnings); });
  if (!spec) return failure(spec.error(), std::move(warnings));

  if (const Result<void> safe = check_output(arguments, opened); !safe) {
    return failure(safe.error(), std::move(warnings));
  }
  if (arguments.has("--output")) opened.push_back(*arguments.one("--output"));
  if (const Result<void> safe = check_output(arguments, opened, "--report"); !safe) {
    return failure(safe.error(), std::move(warnings));
  }
  const DesignOrOutcome design = plan_design(*spec, warnings, arguments.has("--confirm"));
  if (!design) return design.error();
  return save_and_show(*design, *spec, arguments, std::move(warnings));
}

}  // namespace

Command plan_command() {
  std::vector<Option> options = spec_options();
  options.push_back(
      {"-o,--output", "DESIGN", "the file to save the design in; an older one is replaced"});
  options.push_back({"--report", "FILE", "the file to save the design's HTML report in"});
  options.push_back(
      {"--confirm", "", "replay the finalists in the simulator, and note any disagreement"});
  return {.name = "plan",
          .summary = "Design the cluster that trains a model in time, for the least money",
          .example =
              "railyard plan --model llama3-70b --tokens 2T --deadline 45d\n"
              "railyard plan --model 30B --budget 400k\n"
              "railyard plan examples/llama3-70b.yaml -o design.json",
          .options = std::move(options),
          .run = run_plan};
}

}  // namespace railyard
