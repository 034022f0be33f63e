// The routes that take a spec or a model. A spec gets no file loader, so one that names a file is
// refused.
#include <algorithm>
#include <tuple>

#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/yaml.h"
#include "base/document/yaml_writer.h"
#include "base/encoding.h"
#include "base/text.h"
#include "base/version.h"
#include "catalog/model/model_config.h"
#include "catalog/model/parameters.h"
#include "design/design_file.h"
#include "design/spec/override.h"
#include "planner/plan.h"
#include "server/api.h"

namespace railyard {
namespace {

constexpr int kMostPlannedNodes = 32'768;
constexpr int kMostPlannedGpus = 8 * kMostPlannedNodes;
constexpr size_t kMostSettings = 200;
constexpr ptrdiff_t kMostKeyParts = 16;

// A misspelt `set` would otherwise give a plan without its settings. A design has other keys.
Result<void> check_keys(const Value& body) {
  if (body.find("kind") != nullptr) return {};
  for (const Value::Entry& entry : body.entries()) {
    if (entry.key == "spec" || entry.key == "set") continue;
    return fail({.code = "unknown-key",
                 .subject = entry.key,
                 .message = fmt::format("`{}` cannot stand beside `spec`", abbreviate(entry.key)),
                 .remedy = "put the keys to change under `set`",
                 .location = entry.value.location()});
  }
  return {};
}

// A spec; or `spec`, as a map or as text, with `set` laid over it as `--set` would be.
Result<Value> spec_document(const Request& request) {
  Result<Value> body = body_of(request).and_then(parse_yaml);
  const Value* inner = body ? body->find("spec") : nullptr;
  if (!inner) return body;
  if (const Result<void> known = check_keys(*body); !known) return fail(known.error());
  Result<Value> document = *inner;
  if (inner->is_text()) document = decode_source("<spec>", inner->text()).and_then(parse_yaml);
  const Value* settings = body->find("set");
  if (!document || !settings || !(document->is_map() || document->is_null())) return document;
  const auto is_deep = [](const Value::Entry& entry) {
    return std::ranges::count(entry.key, '.') >= kMostKeyParts;
  };
  if (!settings->is_map() || settings->entries().size() > kMostSettings ||
      std::ranges::any_of(settings->entries(), is_deep)) {
    return fail({.code = "usage",
                 .subject = "set",
                 .message = fmt::format("`set` must map at most {} keys of a spec to their values",
                                        kMostSettings),
                 .remedy = R"(write it as `{"goal.deadline": "30 days"}`)",
                 .location = settings->location()});
  }
  for (const Value::Entry& entry : settings->entries())
    override_key(*document, entry.key, entry.value);
  return document;
}

// An unset key is null, and may leave its section empty.
Value without_nulls(const Value& value) {
  if (!value.is_map()) return value;
  Value kept = Value::map();
  for (const Value::Entry& entry : value.entries()) {
    Value part = without_nulls(entry.value);
    if (part.is_null() || (part.is_map() && part.entries().empty())) continue;
    kept.add({entry.key, std::move(part)});
  }
  return kept;
}

std::optional<Reply> check_size(const ClusterChoices& cluster) {
  const auto largest = [](const std::vector<int>& sizes) {
    return sizes.empty() ? 0 : std::ranges::max(sizes);
  };
  const int64_t nodes = int64_t{largest(cluster.nodes)} + largest(cluster.spare_nodes);
  if (nodes > kMostPlannedNodes) {
    return too_much_work("cluster.nodes", "nodes", static_cast<double>(nodes), kMostPlannedNodes);
  }
  const FabricDetails& fabric = cluster.fabric.details;
  for (const auto& [key, what, size, limit] :
       {std::tuple("cluster.gpus", "GPUs", largest(cluster.gpus), kMostPlannedGpus),
        {"cluster.max_gpus", "GPUs", cluster.max_gpus.value_or(0), kMostPlannedGpus},
        {"cluster.fabric.grow_to", "nodes", fabric.grow_to, kMostPlannedNodes},
        {"cluster.fabric.extra_links", "links", fabric.extra_links, kMostPlannedNodes}}) {
    if (size > limit) return too_much_work(key, what, size, limit);
  }
  return std::nullopt;
}

template <typename Entry>
Value names_on(const Shelf<Entry>& shelf) {
  Value names = Value::list();
  for (const Entry& entry : shelf) names.push(Value::map({{"id", entry.id}, {"name", entry.name}}));
  return names;
}

}  // namespace

Reply get_choices(const Request& /*request*/, const Stop& /*stop*/) {
  const Catalog& catalog = shipped_catalog();
  Value models = Value::list();
  for (const ModelPreset& preset : catalog.models) {
    models.push(Value::map({{"id", preset.id}, {"total_params", total_parameters(preset.shape)}}));
  }
  Value examples = Value::list();
  for (const EmbeddedFile& file : embedded_examples()) {
    const std::string id(file.path.substr(0, file.path.rfind('.')));
    const Result<Value> spec = parse_yaml(make_source(id, std::string(file.content)));
    examples.push(Value::map({{"id", id}, {"spec", spec.value()}}));
  }
  return json_reply(Value::map({{"kind", "choices"},
                                {"version", tool_version()},
                                {"models", models},
                                {"gpus", names_on(catalog.gpus)},
                                {"providers", names_on(catalog.providers)},
                                {"examples", examples}}));
}

Reply post_model(const Request& request, const Stop& /*stop*/) {
  Findings warnings;
  const Result<ModelShape> model =
      decode_source("config.json", request.body).and_then([&](const Source& source) {
        return read_model_config(source, warnings);
      });
  if (!model) return bad_input(model.error(), warnings);
  return json_reply(Value::map({{"kind", "model"},
                                {"name", model->name},
                                {"total_params", total_parameters(*model)},
                                {"active_params", active_parameters(*model)},
                                {"shape", to_value(*model)}}),
                    warnings);
}

Reply post_spec(const Request& request, const Stop& /*stop*/) {
  const Result<Value> document = spec_document(request).map(without_nulls);
  if (!document) return bad_input(document.error());
  return json_reply(
      Value::map({{"kind", "spec"}, {"spec", *document}, {"yaml", write_yaml(*document)}}));
}

Reply post_plan(const Request& request, const Stop& stop) {
  Findings warnings;
  const Result<ResolvedSpec> spec = spec_document(request).and_then(
      [&](const Value& document) { return resolve_spec(document, nullptr, warnings); });
  if (!spec) return bad_input(spec.error(), warnings);
  if (std::optional<Reply> refused = check_size(spec->spec.cluster)) return std::move(*refused);

  const Result<PlanResult> result = plan(*spec, {.cancelled = &stop}, warnings);
  warnings = spec->located(std::move(warnings));
  if (!result) return bad_input(spec->located(result.error()), warnings);
  if (const auto* infeasible = std::get_if<Infeasible>(&*result)) {
    return json_reply(Value::map({{"kind", "infeasible"}, {"infeasible", to_value(*infeasible)}}),
                      warnings, Status::kUnprocessable);
  }
  return json_reply(design_to_value(std::get<Design>(*result)), warnings);
}

}  // namespace railyard
