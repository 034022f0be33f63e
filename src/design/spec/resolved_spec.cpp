#include "design/spec/resolved_spec.h"

#include <map>
#include <tuple>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/yaml.h"
#include "base/encoding.h"
#include "base/quantities.h"
#include "base/text.h"
#include "design/design_file.h"
#include "design/resolve/resolution.h"

namespace railyard {
namespace {

constexpr std::string_view kLeastSpec =
    "the least spec is `model: llama3-70b` and `training: {tokens: 2T}`";

// What makes every further error meaningless.
std::optional<Finding> refuse_outright(const Value& document) {
  if (document.entries().empty()) {
    const bool empty = document.is_null() || document.is_map();
    return Finding{.code = empty ? "empty-spec" : "wrong-type",
                   .subject = "spec",
                   .message = empty ? "the spec is empty"
                                    : fmt::format("a spec must be {}, not {}", Fields::kMap,
                                                  in_words(document)),
                   .remedy = std::string(kLeastSpec),
                   .location = document.location()};
  }
  if (is_design(document)) {
    return Finding{.code = "not-a-spec",
                   .subject = "kind",
                   .message = "this is a saved design, and not a spec",
                   .remedy = "give the spec that it was planned from, which is under its `spec`"};
  }
  if (document.find("model_type") != nullptr) {
    return Finding{.code = "not-a-spec",
                   .subject = "model_type",
                   .message = "this is a model's config.json, and not a spec",
                   .remedy = "give it as `--model FILE`, with `--tokens`"};
  }
  if (const Value* version = document.find("version");
      version != nullptr && parse_number(version->text()).value_or(0) > kSpecVersion) {
    return Finding{.code = "spec-version",
                   .subject = "version",
                   .message = fmt::format("this spec is version {}, and railyard reads version {}",
                                          version->text(), kSpecVersion),
                   .remedy = "use a newer railyard"};
  }
  return std::nullopt;
}

void resolve_catalog(Resolution& resolution) {
  Result<Catalog> catalog = with_overrides(shipped_catalog(), resolution.resolved.spec.catalog);
  if (!catalog) append(resolution.errors, catalog.error());
  resolution.resolved.catalog = std::move(catalog).value_or(shipped_catalog());
}

void resolve_calibration(Resolution& resolution) {
  resolution.resolved.calibration = shipped_calibration();
  if (resolution.resolved.spec.calibration.empty()) return;
  if (const Result<Calibration> profile = resolution.load("calibration").and_then(read_profile)) {
    resolution.resolved.calibration = *profile;
  } else {
    append(resolution.errors, profile.error());
  }
}

// Only a spec with a cluster, and with nothing that concerns training, describes hardware alone.
void require_model(Resolution& resolution) {
  const ResolvedSpec& resolved = resolution.resolved;
  const bool trains = resolved.has("training") || resolved.has("layout") ||
                      resolved.spec.goal.deadline || !resolution.attempted("cluster");
  if (trains && !resolution.attempted("model")) {
    resolution.reject("model", "missing-key", "`model` is missing",
                      "give an id from `railyard catalog models`, the path of a config.json, a "
                      "size such as `30B`, or a shape");
  }
}

// In the order in which one would mend them, from the top of the file.
void sort_by_place(Findings& findings) {
  std::multimap<std::tuple<std::string, bool, int>, Finding> by_place;
  for (Finding& finding : findings) {
    const Location at = finding.location;
    by_place.emplace(std::tuple(at.source ? at.source->name : "", at.line == 0, at.line),
                     std::move(finding));
  }
  findings.clear();
  for (auto& [place, finding] : by_place) findings.push_back(std::move(finding));
}

}  // namespace

bool ResolvedSpec::has(std::string_view key) const {
  const Value* value = &document;
  for (const std::string_view step : split(key, '.')) {
    value = value->find(step);
    if (value == nullptr) return false;
  }
  return !value->is_null();
}

Findings ResolvedSpec::located(Findings findings) const {
  for (Finding& finding : findings) {
    if (!finding.location.source) finding.location = locate(document, finding.subject);
  }
  return findings;
}

Result<ResolvedSpec> resolve_spec(const Value& document, const FileLoader& load,
                                  Findings& warnings) {
  ResolvedSpec resolved{.document = document};
  if (const auto refusal = refuse_outright(document)) return fail(resolved.located({*refusal}));

  Spec& spec = resolved.spec;
  Resolution resolution{resolved, load};
  read_into({document, "", {}, resolution.errors}, spec);
  explain_misplaced_keys(resolution.errors);
  const bool is_mix = resolution.attempted("jobs");
  if (!is_mix) require_model(resolution);
  resolve_catalog(resolution);
  resolve_calibration(resolution);
  resolve_quotes(resolution);
  resolve_cluster(resolution);
  admit_quotes(resolution);
  resolve_sunk(resolution);
  if (is_mix) resolve_mix(resolution);
  if (!is_mix && resolution.attempted("model")) resolve_jobs(resolution);

  append(warnings, resolved.located(std::move(resolution.warnings)));
  if (!resolution.errors.empty()) {
    Findings errors = resolved.located(std::move(resolution.errors));
    sort_by_place(errors);
    return fail(std::move(errors));
  }
  if (spec.name.empty()) spec.name = "cluster";
  if (spec.goal.deadline && !spec.goal.minimize) spec.goal.minimize = Objective::kCost;
  return resolved;
}

Result<ResolvedSpec> resolve_spec_text(std::string text) {
  Findings warnings;
  return parse_yaml(make_source("spec.yaml", std::move(text))).and_then([&](const Value& document) {
    return resolve_spec(document, nullptr, warnings);
  });
}

}  // namespace railyard
