// What goes into a design, and the design itself.
#include "base/document/json.h"
#include "base/document/yaml.h"
#include "base/encoding.h"
#include "catalog/calibration.h"
#include "catalog/model/model_config.h"
#include "design/design_file.h"
#include "design/spec/resolved_spec.h"
#include "emit/target.h"
#include "fuzz_target.h"
#include "planner/calibration/measured_collectives.h"
#include "planner/calibration/measured_runs.h"
#include "readers/cable_map.h"
#include "readers/fault_log.h"
#include "readers/flow_list.h"
#include "report/page.h"

namespace railyard {
namespace {

void spec(const Source& source) {
  const Result<Value> document = parse_yaml(source);
  if (!document) return;
  Findings warnings;
  accepted(resolve_spec(*document, {}, warnings));
  show_findings(warnings);
}

// A design that is accepted must also be usable. Only small ones are used, to keep runs short.
void design(const Source& source) {
  const Result<Design> read = read_design(source);
  if (!accepted(read)) return;
  const Value saved = design_to_value(*read);
  promise(read_design(make_source("saved", write_json(saved))).has_value(),
          "a design that was saved opens");
  if (saved.find("cluster")->find("nodes")->number() > 16) return;
  accepted(report_page(*read, {}));
  for (const Target& target : all_targets()) target.emit(*read);
}

void model_config(const Source& source) {
  Findings warnings;
  accepted(read_model_config(source, warnings));
  show_findings(warnings);
}

void runs(const Source& source) {
  Findings warnings;
  const auto rows = read_runs(source, shipped_catalog(), warnings);
  if (!accepted(rows)) return;
  for (const MeasuredRun& run : *rows)
    promise(predict_time(run, shipped_calibration()) > Seconds(), "a step takes time");
}

void collectives(const Source& source) {
  Findings warnings;
  lists_collectives(source);
  const auto rows = read_collectives(source, shipped_catalog(), warnings);
  if (!accepted(rows)) return;
  for (const MeasuredCollective& row : *rows) {
    promise(predict(row, shipped_calibration()).value_or(Seconds()) >= Seconds(),
            "a collective's time is a number");
  }
}

}  // namespace

FuzzTargets design_targets() {
  return {of_text("spec", spec),
          of_text("design", design),
          of_text("model-config", model_config),
          of_text("runs", runs),
          of_text("collectives", collectives),
          of_text("profile", [](const Source& source) { accepted(read_profile(source)); }),
          of_text("cable-map", [](const Source& source) { accepted(read_cable_map(source)); }),
          of_text("fault-log", [](const Source& source) { accepted(read_fault_log(source)); }),
          of_text("flows", [](const Source& source) { accepted(read_flow_list(source, 64)); })};
}

}  // namespace railyard
