// Finds the spec's model, and makes a job of each combination of its training choices.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "catalog/model/model_config.h"
#include "catalog/model/sized_model.h"
#include "design/resolve/recipe.h"
#include "design/resolve/resolution.h"
#include "workload/layout_rules.h"

namespace railyard {
namespace {

// Each job is a search of its own.
constexpr int kMostJobs = 64;

bool looks_like_a_path(std::string_view name) {
  return name.find('/') != std::string_view::npos || lower(name).ends_with(".json");
}

// `meta-llama/Llama-3-70B` is the name of a model on a hub, and not of a file.
void explain_unreadable(Findings& errors, std::string_view name, const Catalog& catalog) {
  if (const ModelPreset* preset = find_model(split(name, '/').back(), catalog.models)) {
    errors.front().remedy = fmt::format("did you mean `{}`?", preset->id);
  } else if (errors.front().code == "cannot-read") {
    errors.front().remedy = "give the path of a config.json; in a spec, it is relative to the spec";
  }
}

// A file or a folder comes before a size, since weights are often kept in one called `30B`.
std::optional<ModelPreset> find_by_reference(Resolution& resolution, const std::string& name) {
  const Catalog& catalog = resolution.resolved.catalog;
  if (const ModelPreset* preset = find_model(name, catalog.models)) return *preset;
  Result<Source> source = resolution.load("model");
  const bool is_size = !source && is_model_size(name);
  if (!source && !is_size && !looks_like_a_path(name)) {
    resolution.reject_name("model", 0, name, {unknown_model(name, catalog.models, {})});
    return std::nullopt;
  }
  if (!source) explain_unreadable(source.error(), name, catalog);
  const Result<ModelShape> shape =
      is_size ? sized_model(*resolution.resolved.document.find("model"), resolution.warnings)
              : source.and_then([&](const Source& text) {
                  return read_model_config(text, resolution.warnings);
                });
  if (shape) return with_usual_recipe(*shape, catalog.models);
  append(resolution.errors, shape.error());
  return std::nullopt;
}

// A sample of measured work counts as a sequence of one token.
ModelPreset measured_recipe(Resolution& resolution) {
  if (!resolution.attempted("training.global_batch_seqs")) {
    resolution.reject("training.global_batch_seqs", "missing-key",
                      "measured work needs `training.global_batch_seqs`",
                      "give the number of samples in one optimizer step");
  }
  if (resolution.resolved.spec.training.sequence_length > std::vector{1}) {
    resolution.reject("training.sequence_length", "not-applicable",
                      "measured work is counted in samples, which have no length",
                      "remove it, and give the number of samples as `training.samples`");
  }
  ModelPreset recipe;
  recipe.sequence_length = 1;
  recipe.global_batch_seqs = 1;
  return recipe;
}

std::optional<ModelPreset> find_recipe(Resolution& resolution, const ModelChoice& model) {
  if (model.measured) return measured_recipe(resolution);
  if (model.shape) return with_usual_recipe(*model.shape, resolution.resolved.catalog.models);
  return find_by_reference(resolution, model.reference);
}

std::vector<SoftwareStack> find_releases(Resolution& resolution) {
  const std::vector<std::string>& names = resolution.resolved.spec.training.software;
  std::vector<SoftwareStack> releases;
  // More are refused as too many recipes.
  for (size_t i = 0; i < std::min<size_t>(names.size(), kMostJobs); ++i) {
    if (const auto release = find_software(resolution.resolved.catalog.software, names[i], {})) {
      releases.push_back(*release);
    } else {
      resolution.reject_name("training.software", i, names[i], release.error());
    }
  }
  // With a stand-in, the layout can still be checked against the model.
  if (releases.empty()) {
    releases.push_back(find_software(shipped_software(), kUsualSoftware, {}).value());
  }
  return releases;
}

bool within_limit(Resolution& resolution) {
  const TrainingChoices& training = resolution.resolved.spec.training;
  const double jobs = 1.0 * training.sequence_length.size() * training.precision.size() *
                      (training.global_batch_seqs.size() + training.global_batch_tokens.size()) *
                      training.software.size();
  if (jobs <= kMostJobs) return true;
  resolution.reject("training", "too-many-choices",
                    fmt::format("the lists under `training` make {} recipes", format_number(jobs)),
                    fmt::format("shorten them to make at most {}", kMostJobs));
  return false;
}

std::vector<Job> combinations(const Spec& spec, const ModelShape& model,
                              const std::vector<SoftwareStack>& releases) {
  const TrainingChoices& training = spec.training;
  std::vector<Job> jobs;
  for (const int length : training.sequence_length) {
    for (const int batch : batches_at(training, length)) {
      for (const Precision precision : training.precision) {
        for (const SoftwareStack& software : releases) {
          jobs.push_back({.model = model,
                          .measured = spec.model->measured,
                          .sequence_length = length,
                          .global_batch_seqs = batch,
                          .precision = precision,
                          .gradient_precision = training.gradient_precision,
                          .software = software,
                          .flash_attention = training.flash_attention,
                          .lora_rank = training.lora_rank});
        }
      }
    }
  }
  return jobs;
}

// A layout that suits some of the recipes on offer rules out the others, and is no error.
void keep_launchable(Resolution& resolution, std::vector<Job> jobs) {
  Findings first_errors;
  for (Job& job : jobs) {
    Findings errors = check_choices(job, resolution.resolved.spec.layout);
    if (!has_errors(errors)) {
      resolution.resolved.jobs.push_back(std::move(job));
    } else if (first_errors.empty()) {
      first_errors = std::move(errors);
    }
  }
  if (!resolution.resolved.jobs.empty()) return;
  // A default took the place of a size that could not be read, and proves nothing.
  std::erase_if(first_errors, [&](const Finding& error) {
    return (error.subject == "layout.micro_batch" &&
            resolution.faulted("training.global_batch_seqs")) ||
           (error.subject == "layout.cp" && resolution.faulted("training.sequence_length"));
  });
  append(resolution.errors, std::move(first_errors));
}

// With a budget in their place, the planner finds how many it buys.
void require_tokens(Resolution& resolution) {
  const Spec& spec = resolution.resolved.spec;
  const bool may_buy = !spec.options.prices.sunk;
  if (spec.training.tokens > 0 || resolution.attempted("training.tokens") ||
      resolution.attempted("training.samples") ||
      (may_buy && (spec.goal.budget || resolution.faulted("goal.budget")))) {
    return;
  }
  resolution.reject("training.tokens", "missing-key", "`training.tokens` is missing",
                    "say how much to train on, as in `training: {tokens: 2T}` or `--tokens 2T`");
}

void warn_if_under_a_step(Resolution& resolution) {
  const ResolvedSpec& resolved = resolution.resolved;
  const double tokens = resolved.spec.training.tokens;
  if (resolved.jobs.empty() || tokens == 0 || tokens >= resolved.jobs.front().tokens_per_step()) {
    return;
  }
  resolution.warnings.push_back(
      {.severity = Severity::kWarning,
       .code = "under-one-step",
       .subject = "training.tokens",
       .message =
           fmt::format("`training.tokens` is {}, which is less than one step of {}",
                       format_count(tokens), format_count(resolved.jobs.front().tokens_per_step())),
       .remedy = "check its unit: `300B` is 300 billion, and `2T` is 2 trillion"});
}

}  // namespace

void resolve_jobs(Resolution& resolution) {
  Spec& spec = resolution.resolved.spec;
  require_tokens(resolution);
  std::optional<ModelPreset> recipe;
  if (spec.model) recipe = find_recipe(resolution, *spec.model);
  if (recipe) fill_defaults(spec.training, *recipe);
  const std::vector<SoftwareStack> releases = find_releases(resolution);
  if (!recipe || !within_limit(resolution)) return;

  ModelShape& model = recipe->shape;
  if (spec.name.empty()) spec.name = model.name.empty() ? "custom-model" : model.name;
  if (model.name.empty()) model.name = spec.name;
  keep_launchable(resolution, combinations(spec, model, releases));
  warn_if_under_a_step(resolution);
}

}  // namespace railyard
