#include "check/audit/audit.h"

#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/files.h"
#include "base/format.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/commands.h"
#include "cli/finding_flags.h"
#include "cli/output_file.h"
#include "cli/views/page.h"
#include "readers/terraform/document.h"

namespace railyard {
namespace {

std::vector<std::string> code_names() {
  std::vector<std::string> names;
  for (const AuditCode& each : audit_codes()) names.emplace_back(each.code);
  return names;
}

std::string verdict(const TerraformFile& file, const Audit& result) {
  const std::string_view noun = file.format == "plan" ? "plan" : "state";
  const std::string faults = faults_in_words(result.findings);
  std::string words = fmt::format("The {} does not pass: {}", noun, faults);
  if (result.passed) {
    words = result.judged.empty() ? fmt::format("Nothing in the {} was judged", noun)
                                  : fmt::format("What was judged of the {} passes", noun);
    if (!faults.empty()) words += ", with " + faults;
  }
  words +=
      fmt::format(". Judged: {} of {}.", format_integer(std::ssize(result.judged)),
                  counted(std::ssize(result.judged) + std::ssize(result.unjudged), "resource"));
  return words + ignored_in_words(result.ignored);
}

std::string findings_table(const Audit& result) {
  TextTable table("rlll");
  table.add({"Count", "Severity", "Code", "Meaning"});
  for (const Severity severity : {Severity::kError, Severity::kWarning}) {
    for (const AuditCode& code : audit_codes()) {
      const int64_t count = std::ranges::count_if(result.findings, [&](const Finding& each) {
        return each.severity == severity && each.code == code.code;
      });
      if (count == 0) continue;
      table.add({format_integer(count), std::string(name_of(severity)), std::string(code.code),
                 std::string(code.title)});
    }
  }
  return result.findings.empty() ? "" : table.render();
}

// Every block by name, with its instances counted.
std::string unjudged_sections(const Audit& result) {
  std::map<std::string_view, std::map<std::string, TerraformResources>> reasons;
  for (const auto& [resource, reason] : result.unjudged) {
    reasons[reason][resource->block_address()].push_back(resource);
  }
  std::string text;
  for (const auto& [reason, blocks] : reasons) {
    std::string lines;
    for (const auto& [block, instances] : blocks) {
      lines += fmt::format(
          "  {}\n", printable(instances.size() == 1
                                  ? instances.front()->address
                                  : fmt::format("{} ({})", block,
                                                counted(std::ssize(instances), "instance"))));
    }
    text += section(fmt::format("Not judged, because {}", reason), lines);
  }
  return text;
}

std::string audit_view(const TerraformFile& file, const Audit& result) {
  std::string notes;
  for (const std::string& note : result.notes) notes += paragraph(note, "  ");
  return paragraph(verdict(file, result)) + section("Findings", findings_table(result)) +
         section("Notes", notes) + unjudged_sections(result);
}

Value audit_to_value(const TerraformFile& file, const Audit& result) {
  std::map<std::string, int> types;
  for (const TerraformResource& resource : file.resources) {
    if (!resource.is_data && !resource.is_leaving()) ++types[resource.type];
  }
  Value by_type = Value::map();
  int managed = 0;
  for (const auto& [type, count] : types) {
    by_type.add({type, count});
    managed += count;
  }
  Value judged = Value::list();
  for (const TerraformResource* resource : result.judged) judged.push(resource->address);
  Value unjudged = Value::list();
  for (const auto& [resource, reason] : result.unjudged) {
    unjudged.push(
        Value::map({{"address", resource->address}, {"type", resource->type}, {"reason", reason}}));
  }
  return Value::map(
      {{"file", file.location.source->name},
       {"format", file.format},
       {"terraform_format_version", file.format_version},
       {"terraform_version", file.terraform_version},
       {"passed", result.passed},
       {"managed_resources", managed},
       {"data_sources", std::ranges::count(file.resources, true, &TerraformResource::is_data)},
       {"resources_by_type", by_type},
       {"judged", judged},
       {"not_judged", unjudged},
       {"notes", Value::list({result.notes.begin(), result.notes.end()})},
       {"ignored_findings", result.ignored}});
}

Outcome run_audit(const Arguments& arguments) {
  const std::string path = *arguments.one("TERRAFORM_JSON");
  const auto policy = check_output(arguments, {path}, "--sarif").and_then([&] {
    return policy_of(arguments, code_names());
  });
  if (!policy) return failure(policy.error());
  Result<TextStream> text = TextStream::open(path, kLargestTerraformFile);
  if (!text) return failure(text.error());
  const Result<TerraformFile> file = read_terraform(*text);
  if (!file) return failure(file.error());

  const Audit result = audit(*file, *policy);
  if (const std::optional<std::string> sarif = arguments.one("--sarif")) {
    const Result<void> saved = write_atomically(*sarif, audit_sarif(result));
    if (!saved) return failure(saved.error(), result.findings);
  }
  return {result.passed ? ExitCode::kSuccess : ExitCode::kFault, audit_view(*file, result),
          audit_to_value(*file, result), result.findings};
}

}  // namespace

Command audit_command() {
  return {
      .name = "audit",
      .summary = "Find what endangers training data and weights in a Terraform plan or state",
      .example =
          "tofu plan -out=plan && tofu show -json plan | railyard audit -\n"
          "railyard audit terraform.tfstate --sarif audit.sarif",
      .options =
          {{"TERRAFORM_JSON", "",
            "the output of `show -json`, or a state file; plain or gzip, or - for standard input",
            true},
           ignore_option(),
           strict_option(),
           {"--sarif", "FILE", "also save the findings as SARIF, for GitHub's code scanning"}},
      .run = run_audit};
}

}  // namespace railyard
