// What `inspect`, `verify`, `spend` and `audit` read. A new format gets its target by itself.
#include "base/document/json.h"
#include "check/audit/audit.h"
#include "check/format.h"
#include "fuzz_target.h"
#include "readers/terraform/oci_policy.h"
#include "readers/terraform/terraform_file.h"

namespace railyard {
namespace {

// Read even if it is not recognised, as `--format` has it read.
void inspect(const Format& format, std::string_view bytes) {
  TextStream text = TextStream::of("input", std::string(bytes));
  format.recognises(text.peek());
  const Result<Inspection> inspection = format.inspect(text, {});
  if (!accepted(inspection)) return;
  show_findings(inspection->findings);
  write_json(inspection->json);
}

void terraform(std::string_view bytes) {
  TextStream text = TextStream::of("input", std::string(bytes));
  const Result<TerraformFile> file = read_terraform(text);
  if (!accepted(file)) return;
  const Audit result = audit(*file, {});
  show_findings(result.findings);
  audit_sarif(result);
}

void oci_policy(const Source& source) {
  parse_oci_statement(source->text);
  parse_oci_condition(source->text);
}

}  // namespace

FuzzTargets evidence_targets() {
  FuzzTargets targets{{"terraform", terraform}, of_text("oci-policy", oci_policy)};
  for (const Format& format : all_formats()) {
    targets.push_back(
        {std::string(format.name), [&format](std::string_view bytes) { inspect(format, bytes); }});
  }
  return targets;
}

}  // namespace railyard
