#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/output_file.h"
#include "report/page.h"

namespace railyard {
namespace {

Outcome run_report(const Arguments& arguments) {
  if (const Result<void> safe = check_output(arguments, arguments.all("DESIGN")); !safe) {
    return failure(safe.error());
  }
  Findings warnings;
  Findings saved_with;
  const DesignOrOutcome design =
      open_design(arguments.value("DESIGN").text(), warnings, &saved_with);
  if (!design) return design.error();
  append(saved_with, warnings);
  const Result<std::string> page = report_page(*design, saved_with);
  if (!page) return failure(page.error(), warnings);

  const std::string path = *arguments.one("--output");
  Outcome outcome{.text = *page,
                  .json = Value::map({{"file", path}, {"size_bytes", page->size()}}),
                  .findings = warnings};
  if (path == "-") return outcome;
  if (const Result<void> saved = write_atomically(path, *page); !saved) {
    return failure(saved.error(), warnings);
  }
  outcome.text =
      fmt::format("Saved the report as {}. Any browser opens it, offline.\n", printable(path));
  return outcome;
}

}  // namespace

Command report_command() {
  return {.name = "report",
          .summary = "Write a design as one HTML file to read, print and pass on",
          .example = "railyard report design.json -o report.html",
          .options = {design_option(),
                      {"-o,--output", "FILE", "where to save the report, or - for standard output",
                       true}},
          .run = run_report};
}

}  // namespace railyard
