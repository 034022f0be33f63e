#include <algorithm>
#include <array>

#include <fmt/core.h>

#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/design_input.h"
#include "cli/views/mix_view.h"
#include "cli/views/money_view.h"
#include "cli/views/networks_view.h"
#include "cli/views/page.h"
#include "cli/views/quotes_view.h"
#include "cli/views/racks_view.h"
#include "cli/views/storage_view.h"
#include "design/cable_list.h"
#include "design/design_file.h"
#include "design/rebuild.h"
#include "report/design_phrases.h"

namespace railyard {
namespace {

// An owned cluster's devices are placed and cabled once, for every view.
struct Shown {
  const Design& design;
  const PhysicalDesign* physical = nullptr;  // null for a rented cluster
};

struct Subject {
  std::string_view name;
  std::string_view keys;  // of the design, that `--json` prints
  std::string (*view)(const Shown&);
};

template <std::string (*View)(const Design&)>
std::string of_design(const Shown& shown) {
  return View(shown.design);
}

std::string networks_of(const Shown& shown) {
  if (shown.physical) return networks_view(shown.design, shown.physical->graph);
  return networks_view(shown.design, build_graph(shown.design.networks));
}

std::string racks_of(const Shown& shown) {
  return shown.physical ? racks_view(shown.design, shown.physical->placement)
                        : rented_power_view(shown.design);
}

constexpr auto kSubjects =
    std::to_array<Subject>({{"jobs", "jobs queue", of_design<mix_view>},
                            {"networks", "networks hosts", networks_of},
                            {"racks", "facility", racks_of},
                            {"storage", "storage", of_design<storage_view>},
                            {"parts", "parts", of_design<parts_view>},
                            {"money", "cost rent_or_own blend headroom", of_design<money_view>},
                            {"quotes", "quotes", of_design<quotes_view>},
                            {"acceptance", "acceptance", of_design<acceptance_view>}});

constexpr std::string_view kCables = "cables";
// JSON is built whole, at about 4 kB of memory for each cable.
constexpr size_t kMostCablesAsJson = 100'000;

std::vector<std::string> subject_names() {
  std::vector<std::string> names;
  names.reserve(kSubjects.size() + 1);
  for (const Subject& subject : kSubjects) names.emplace_back(subject.name);
  names.emplace_back(kCables);
  return names;
}

Outcome show_cables(const Design& design, const PhysicalDesign& physical, bool as_json) {
  const Equipment& equipment = design.resolved.equipment;
  if (!as_json) return {.text = cables_csv(physical, equipment)};
  if (physical.cables.size() > kMostCablesAsJson) {
    return failure(
        {{.code = "too-large",
          .subject = "--json",
          .message = fmt::format("this cluster has {} cables, and `--json` lists at most {}",
                                 format_count(static_cast<double>(physical.cables.size())),
                                 format_count(kMostCablesAsJson)),
          .remedy = "leave `--json` out, for CSV"}});
  }
  return {.json = Value::map(
              {{"name", design.spec.name}, {kCables, cables_json(physical, equipment)}})};
}

Outcome not_applicable(std::string code, std::string message, std::string remedy) {
  return {.code = ExitCode::kNothingApplies,
          .findings = {{Severity::kError, std::move(code), "SECTION", std::move(message),
                        std::move(remedy)}}};
}

// All of `kSubjects`, if `wanted` is absent.
Outcome show_subjects(const Shown& shown, const std::optional<std::string>& wanted) {
  const Design& design = shown.design;
  const Value saved = design_to_value(design);
  Outcome outcome{
      .text = paragraph(task_in_words(design)) + paragraph(cluster_in_words(design)),
      .json = Value::map({{"name", design.spec.name}, {"cluster", *saved.find("cluster")}})};
  for (const Subject& subject : kSubjects) {
    if (wanted && wanted != subject.name) continue;
    const std::string view = subject.view(shown);
    if (view.empty() && !wanted) continue;
    if (view.empty()) {
      return not_applicable("no-section", fmt::format("this design has no {}", subject.name),
                            "leave the section out, to see all that it has");
    }
    outcome.text += view.starts_with('\n') ? view : '\n' + view;
    for (const std::string_view key : split(subject.keys, ' ')) {
      if (const Value* part = saved.find(key)) outcome.json.set(key, *part);
    }
  }
  return outcome;
}

Outcome show(const Design& design, const std::optional<std::string>& wanted, bool as_json) {
  if (design.resolved.equipment.owned()) {
    const Result<PhysicalDesign> physical = rebuild_physical(design);
    if (!physical) return failure(physical.error());
    return wanted == kCables ? show_cables(design, *physical, as_json)
                             : show_subjects({design, &*physical}, wanted);
  }
  if (wanted != kCables) return show_subjects({design}, wanted);
  return not_applicable(
      "not-owned",
      fmt::format("this cluster is rented, and `{}` cables it", abbreviate(design.cluster.hosting)),
      "plan it with `--hosting owned`");
}

Outcome run_show(const Arguments& arguments) {
  const std::optional<std::string> wanted = arguments.one("SECTION");
  if (wanted && std::ranges::count(subject_names(), *wanted) == 0) {
    return failure({{.code = "usage",
                     .subject = "SECTION",
                     .message = fmt::format("a design has no section `{}`", abbreviate(*wanted)),
                     .remedy = suggest(*wanted, subject_names()),
                     .location = arguments.value("SECTION").location()}});
  }
  Findings warnings;
  const DesignOrOutcome design = open_design(arguments.value("DESIGN").text(), warnings);
  if (!design) return design.error();
  Outcome outcome = show(*design, wanted, arguments.has("--json"));
  append(outcome.findings, std::move(warnings));
  return outcome;
}

}  // namespace

Command show_command() {
  return {.name = "show",
          .summary = "Show a design's networks, racks, storage, parts, money or cables",
          .example =
              "railyard show design.json\n"
              "railyard show examples/owned-64-h100.yaml racks\n"
              "railyard show design.json cables > cables.csv",
          .options = {design_option(),
                      {"SECTION", "",
                       "the one section to show: " + list_in_words(subject_names(), "or")}},
          .run = run_show};
}

}  // namespace railyard
