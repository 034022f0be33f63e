#include <algorithm>
#include <filesystem>

#include <fmt/core.h>

#include "base/files.h"
#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/text_table.h"
#include "check/finding_codes.h"
#include "cli/commands.h"
#include "cli/finding_flags.h"
#include "cli/output_file.h"
#include "cli/reading_hints.h"
#include "cli/views/page.h"

namespace railyard {
namespace {

constexpr size_t kMostRows = 40;

std::vector<std::string> format_names() {
  std::vector<std::string> names;
  for (const Format& format : all_formats()) names.emplace_back(format.name);
  return names;
}

std::vector<std::string> all_codes() {
  std::vector<std::string> codes = cluster_codes();
  std::ranges::move(accounting_codes(), std::back_inserter(codes));
  return codes;
}

Result<TextStream> open_file(const std::string& path) {
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored))
    return TextStream::open(path, kLargestEvidence);
  return fail({.code = "usage",
               .subject = path,
               .message = fmt::format("`{}` is a folder, and `inspect` reads one file", path),
               .remedy = "name a file in it, or give the folder to `railyard verify DESIGN DIR`"});
}

Result<const Format*> format_for(TextStream& text, const Arguments& arguments) {
  const std::optional<std::string> named = arguments.one("--format");
  if (!named) return recognise(text);
  const std::span<const Format> formats = all_formats();
  const auto found = std::ranges::find(formats, *named, &Format::name);
  if (found != formats.end()) return &*found;
  return fail({.code = "usage",
               .subject = "--format",
               .message = fmt::format("there is no format `{}`", abbreviate(*named)),
               .remedy = suggest(*named, format_names()),
               .location = arguments.value("--format").location()});
}

std::string table_text(const SummaryTable& summary) {
  if (summary.rows.size() < 2) return "";
  TextTable table(summary.alignments);
  for (size_t i = 0; i < std::min(summary.rows.size(), kMostRows + 1); ++i) {
    std::vector<std::string> cells = summary.rows[i];
    for (std::string& cell : cells) cell = abbreviate(cell, kPageWidth);
    table.add(std::move(cells));
  }
  const int64_t more = std::ssize(summary.rows) - 1 - static_cast<int64_t>(kMostRows);
  return section(printable(summary.title),
                 table.render() + (more > 0 ? fmt::format("  and {} more; --json has them all\n",
                                                          format_integer(more))
                                            : ""));
}

Result<void> save_topology(const Inspection& inspection, const std::string& path) {
  if (!inspection.topology.empty()) return write_atomically(path, inspection.topology);
  return fail({.code = "usage",
               .subject = "--topology-conf",
               .message = "this file does not show which hosts are on which switches",
               .remedy = "give the output of `ibnetdiscover`, in which adapters name their hosts"});
}

Outcome run_inspect(const Arguments& arguments) {
  if (const auto apart = check_output(arguments, arguments.all("FILE"), "--topology-conf"); !apart)
    return failure(apart.error());
  const Result<FindingPolicy> policy = policy_of(arguments, all_codes());
  if (!policy) return failure(policy.error());
  Result<TextStream> text = open_file(*arguments.one("FILE"));
  if (!text) return failure(text.error());
  const Result<const Format*> format = format_for(*text, arguments);
  if (!format) return failure(format.error());
  Result<Inspection> inspection = (*format)->inspect(*text, hints_of(arguments));
  // A file that could not be read to its end explains whatever else went wrong.
  if (const Result<void> whole = text->status(); !whole) return failure(whole.error());
  if (!inspection) return failure(inspection.error());

  Outcome outcome{.text = paragraph(fmt::format("{}: {}", text->name(), (*format)->name)) + '\n' +
                          paragraph(inspection->headline),
                  .json = Value::map({{"file", text->name()}, {"format", (*format)->name}}),
                  .findings = std::move(inspection->findings)};
  for (const SummaryTable& table : inspection->tables) outcome.text += table_text(table);
  if (const std::optional<std::string> path = arguments.one("--topology-conf")) {
    if (const auto saved = save_topology(*inspection, *path); !saved) return failure(saved.error());
    outcome.text += '\n' + paragraph(fmt::format("Wrote {}.", *path));
  }
  merge(outcome.json, inspection->json);
  apply_policy(*policy, outcome);
  return outcome;
}

}  // namespace

Command inspect_command() {
  return {.name = "inspect",
          .summary = "Summarise a log, a fabric dump or a node's report, and find its faults",
          .example = "railyard inspect all_reduce.log\nibnetdiscover | railyard inspect -",
          .options = {{"FILE", "", "a tool's output, plain or gzip, or - for standard input", true},
                      {"--format", "NAME",
                       "the file's format, if it is not recognised: " +
                           list_in_words(format_names(), "or")},
                      columns_option(),
                      collective_option(),
                      {"--topology-conf", "FILE",
                       "also save Slurm's topology.conf, made from a fabric dump"},
                      ignore_option(),
                      strict_option()},
          .run = run_inspect};
}

}  // namespace railyard
