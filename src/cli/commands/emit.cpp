#include <algorithm>
#include <utility>

#include <fmt/core.h>

#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "base/text_table.h"
#include "cli/choice.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "emit/folder.h"
#include "emit/overview.h"
#include "emit/target.h"

namespace railyard {
namespace {

constexpr std::string_view kAll = "all";

std::vector<std::string> target_names() {
  std::vector<std::string> names;
  for (const Target& target : all_targets()) names.emplace_back(target.name);
  names.emplace_back(kAll);
  return names;
}

std::string within(const std::string& folder, std::string_view name) {
  return fmt::format("{}{}{}", folder, folder.ends_with('/') ? "" : "/", name);
}

// "3 files created and 1 replaced".
std::string changes_in_words(const std::vector<WrittenFile>& written) {
  std::vector<std::string> parts;
  for (const FileChange change : {FileChange::kCreated, FileChange::kReplaced, FileChange::kRemoved,
                                  FileChange::kUnchanged}) {
    const int64_t count = std::ranges::count(written, change, &WrittenFile::change);
    if (count == 0) continue;
    parts.push_back(fmt::format(
        "{} {}", parts.empty() ? counted(count, "file") : format_integer(count), name_of(change)));
  }
  return list_in_words(parts, "and");
}

// A row for each target, with the reason for one that is among `skipped`.
std::string target_table(const std::vector<WrittenFile>& written, const Findings& skipped) {
  constexpr int kLastColumnWidth = 66;
  TextTable table("lrrl");
  table.add({"Folder", "Files", "Changed", "For"});
  for (const Target& target : all_targets()) {
    const std::string name(target.name);
    if (const auto why = std::ranges::find(skipped, name, &Finding::subject);
        why != skipped.end()) {
      const std::string reason = wrap("skipped: " + why->message, kLastColumnWidth);
      for (bool first = true; const std::string_view line : split(reason, '\n')) {
        table.add({std::exchange(first, false) ? name : "", "", "", std::string(line)});
      }
      continue;
    }
    int64_t files = 0;
    int64_t changed = 0;
    for (const WrittenFile& file : written) {
      if (file.target != name) continue;
      if (file.change != FileChange::kRemoved) ++files;
      if (file.change != FileChange::kUnchanged) ++changed;
    }
    table.add({name, format_integer(files), format_integer(changed), std::string(target.purpose)});
  }
  return '\n' + table.render();
}

std::string replaced_and_removed(const std::vector<WrittenFile>& written) {
  constexpr int64_t kMostListed = 20;
  TextTable table("ll");
  int64_t count = 0;
  for (const WrittenFile& file : written) {
    if (file.change != FileChange::kReplaced && file.change != FileChange::kRemoved) continue;
    if (++count <= kMostListed)
      table.add({std::string(name_of(file.change)), printable(file.path)});
  }
  if (count > kMostListed) table.add({"and", counted(count - kMostListed, "other")});
  return count == 0 ? "" : '\n' + table.render();
}

// `top` is the delivery to the folder that was asked for.
std::string view(const Delivery& top, const std::vector<WrittenFile>& written,
                 const Findings& skipped) {
  const bool all = top.target == kAll;
  return fmt::format("In {}: {}.\n{}{}\nNext: {} gives the steps.\n", printable(top.folder),
                     changes_in_words(written), all ? target_table(written, skipped) : "",
                     replaced_and_removed(written),
                     printable(within(top.folder, all ? top.files.front().path : "README.md")));
}

Value json(const std::vector<WrittenFile>& written) {
  Value files = Value::list();
  for (const WrittenFile& file : written) {
    if (file.change == FileChange::kRemoved) continue;
    files.push(Value::map(
        {{"path", file.path}, {"target", file.target}, {"change", name_of(file.change)}}));
  }
  return Value::map({{"files", files}});
}

// It is not removed, since it may hold the state of a cluster that still runs.
Finding stale_folder(const std::string& folder) {
  return {Severity::kWarning, "stale-folder", folder,
          fmt::format("`{}` is left from another design", printable(folder)),
          "remove it once nothing needs it"};
}

Outcome emit(const Design& design, const std::string& wanted, const Arguments& arguments,
             Findings findings) {
  const std::string folder = *arguments.one("--output");
  const bool all = wanted == kAll;
  std::vector<Delivery> deliveries;
  std::vector<std::string> applied;
  Findings skipped;
  for (const Target& target : all_targets()) {
    if (!all && target.name != wanted) continue;
    const std::string name(target.name);
    const std::string own = all ? within(folder, name) : folder;
    Emission files = target.emit(design);
    if (files) {
      deliveries.push_back({name, own, std::move(*files)});
      applied.push_back(name);
    } else if (const Finding& why = files.error().front(); why.code == kNotApplicable) {
      skipped.push_back({Severity::kInfo, why.code, name, why.message, why.remedy});
      // As text, `all` gives the reason in its table.
      if (!all || arguments.has("--json")) {
        findings.push_back({all ? Severity::kInfo : Severity::kError, why.code, name,
                            fmt::format("`{}` does not apply: {}", name, why.message), why.remedy});
      }
      if (all && was_delivered_to(own)) findings.push_back(stale_folder(own));
    } else {
      return failure(files.error(), findings);
    }
  }
  if (deliveries.empty()) return {.code = ExitCode::kNothingApplies, .findings = findings};
  if (all) deliveries.push_back({std::string(kAll), folder, {overview(design, applied)}});
  const auto written = deliver(deliveries, arguments.has("--force"));
  if (!written) return failure(written.error(), findings);
  return {.text = view(deliveries.back(), *written, skipped),
          .json = json(*written),
          .findings = std::move(findings)};
}

Outcome run_emit(const Arguments& arguments) {
  const Result<std::string> wanted = one_of(arguments, "TARGET", target_names());
  if (!wanted) return failure(wanted.error());
  if (const std::string folder = *arguments.one("--output"); folder.empty() || folder == "-") {
    return failure({{.code = "usage",
                     .subject = "--output",
                     .message = "`emit` writes several files, so it needs a folder",
                     .remedy = "for example `-o out`"}});
  }
  Findings warnings;
  const DesignOrOutcome design = open_design(arguments.value("DESIGN").text(), warnings);
  return design ? emit(*design, *wanted, arguments, std::move(warnings)) : design.error();
}

}  // namespace

Command emit_command() {
  return {.name = "emit",
          .summary = "Write the files that order, build and deploy a design",
          .example = "railyard emit all design.json -o deploy",
          .options = {{"TARGET", "", "what to write: " + list_in_words(target_names(), "or"), true},
                      design_option(),
                      {"-o,--output", "DIR",
                       "the folder to write in; `all` makes one in it for each target", true},
                      {"--force", "", "replace files that have been edited"}},
          .run = run_emit};
}

}  // namespace railyard
