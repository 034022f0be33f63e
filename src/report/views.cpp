#include "report/views.h"

#include "design/figures.h"
#include "design/rebuild.h"
#include "report/design_phrases.h"
#include "report/summary.h"

namespace railyard {
namespace {

constexpr int kCurvePoints = 160;

Value facts_of(const Design& design) {
  Value facts = Value::list();
  const auto add = [&](std::string_view label, const std::string& text) {
    if (!text.empty()) facts.push(Value::map({{"label", label}, {"text", text}}));
  };
  add("Cluster", cluster_in_words(design));
  if (design.work && !design.mix) {
    const PlannedWork& work = *design.work;
    add("Recipe", recipe_in_words(work));
    add("Layout", summary(work.layout));
    add("Step", step_in_words(work.step));
    add("Failures", failures_in_words(work.run));
  }
  add("Cost", cost_in_words(design));
  add("Cheque", cheque_in_words(design));
  add("Network", network_in_words(design));
  add("Storage", storage_in_words(design));
  add("Power", power_in_words(design));
  return facts;
}

Value figures_in_words(const Design& design) {
  Value figures = Value::list();
  for (const Figure& each : all_figures()) {
    const Value value = each.of(design);
    figures.push(Value::map({{"key", each.key},
                             {"label", each.label},
                             {"value", value},
                             {"text", each.in_words(value)}}));
  }
  return figures;
}

// Days count from day 0, and so hold any wait for the nodes.
Value finish_distribution(const Design& design) {
  if (!design.work || design.mix) return {};
  const FinishTime& finish = design.work->run.finish;
  const Seconds start = design.cluster.start_delay;
  const Seconds first = finish.quantile(0.0005);
  const Seconds step = (finish.quantile(0.9995) - first) / kCurvePoints;
  Value curve = Value::list();
  for (int i = 0; i <= kCurvePoints && step > Seconds(); ++i) {
    const Seconds time = first + i * step;
    const double within =
        finish.probability_by(time + step / 2) - finish.probability_by(time - step / 2);
    curve.push(Value::map({{"days", (start + time) / kDay}, {"per_day", within / (step / kDay)}}));
  }
  Value quantiles = Value::list();
  for (const double chance : {0.1, 0.25, 0.5, 0.75, 0.9, 0.99}) {
    quantiles.push(
        Value::map({{"probability", chance}, {"days", (start + finish.quantile(chance)) / kDay}}));
  }
  return Value::map({{"curve", curve}, {"quantiles", quantiles}});
}

template <typename Parts>
Value labels_of(const Parts& parts) {
  Value labels = Value::map();
  for (const auto& part : parts) labels.set(part.key, part.label);
  return labels;
}

Value months_of(const Design& design) {
  Value months = Value::list();
  if (!design.rent_or_own) return months;
  for (const Seconds end : month_ends(design.rent_or_own->life())) months.push(end / kMonth);
  return months;
}

}  // namespace

Result<Value> views_of(const Design& design) {
  Value fabric;
  Value racks;
  if (design.resolved.equipment.owned()) {
    const Result<PhysicalDesign> physical = rebuild_physical(design);
    if (!physical) return fail(physical.error());
    fabric = fabric_drawing(design, physical->graph);
    racks = racks_drawing(*physical);
  } else {
    fabric = fabric_drawing(design, build_graph(design.networks));
  }
  return Value::map({{"task", task_in_words(design)},
                     {"headline", headline_of(design)},
                     {"summary", summary_of(design)},
                     {"facts", facts_of(design)},
                     {"figures", figures_in_words(design)},
                     {"finish", finish_distribution(design)},
                     {"step_labels", labels_of(kStepParts)},
                     {"memory_labels", labels_of(kMemoryParts)},
                     {"pipeline", pipeline_drawing(design)},
                     {"fabric", fabric},
                     {"racks", racks},
                     {"months", months_of(design)}});
}

}  // namespace railyard
