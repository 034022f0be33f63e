#include "design/spec/model_choice.h"

#include <algorithm>

#include "base/document/fields.h"

namespace railyard {
namespace {

bool is_measured(const Value& model) {
  return std::ranges::any_of(model.entries(), [](const Value::Entry& entry) {
    return entry.key.starts_with("step_time") || entry.key.starts_with("gradient");
  });
}

}  // namespace

void describe(Fields& f, MeasuredWork& work) {
  f.field("gpu", work.gpu, kRequired);
  f.quantity("step_time", work.step_time, kInSeconds,
             {.required = true, .min = 1e-6, .max = 86'400});
  f.field("micro_batch", work.micro_batch, {.min = 1, .max = 1 << 20});
  f.quantity("gradient_size", work.gradient_size, kInBytes,
             {.required = true, .positive = true, .max = 1e15});
  f.quantity("memory", work.memory, kInGiB, {.min = 0, .max = 1e6});
}

bool read_custom(const Reading& reading, ModelChoice& model) {
  const Value& value = reading.value;
  if (value.is_map()) {
    return is_measured(value) ? read_into(reading, model.measured)
                              : read_into(reading, model.shape);
  }
  model.reference = value.text();
  return reading.expect(!model.reference.empty(), "one id, path, size or shape");
}

Value write_custom(const ModelChoice& model) {
  if (model.measured) return to_value(model.measured);
  return model.shape ? to_value(model.shape) : Value(model.reference);
}

}  // namespace railyard
