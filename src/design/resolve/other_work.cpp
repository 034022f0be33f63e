#include "design/resolve/other_work.h"

#include "base/document/fields.h"
#include "design/resolve/resolution.h"

namespace railyard {

std::optional<ResolvedSpec> with_work(ResolvedSpec spec, const ModelChoice& model, double tokens) {
  const FileLoader no_files;
  Resolution resolution{spec, no_files};
  spec.spec.training = {};
  if (const Value* training = spec.document.find("training")) {
    read_into({*training, "training", {}, resolution.errors}, spec.spec.training);
  }
  spec.spec.training.tokens = tokens;
  spec.spec.model = model;
  spec.jobs.clear();
  resolve_jobs(resolution);
  if (!resolution.errors.empty() || spec.jobs.empty()) return std::nullopt;
  return spec;
}

ModelChoice own_model(const ResolvedSpec& spec) {
  const ModelChoice& model = *spec.spec.model;
  const bool needs_reading =
      !model.reference.empty() && find_model(model.reference, spec.catalog.models) == nullptr;
  return needs_reading ? ModelChoice{.shape = spec.jobs.front().model} : model;
}

}  // namespace railyard
