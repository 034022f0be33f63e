#include "design/design.h"

#include "base/document/fields.h"
#include "catalog/model/parameters.h"

namespace railyard {
namespace {

Value model_summary(const Job& job) {
  Value model = Value::map({{"name", job.model.name}});
  if (!job.measured) {
    model.set("total_params", total_parameters(job.model));
    model.set("active_params", active_parameters(job.model));
  }
  return model;
}

void describe_training(Fields& f, PlannedWork& work) {
  Job& job = work.job;
  f.field("tokens", work.tokens, {.required = true, .min = 1, .max = 1e18});
  f.field("sequence_length", job.sequence_length, {.required = true, .min = 1, .max = 1 << 24});
  f.field("global_batch_seqs", job.global_batch_seqs, {.required = true, .min = 1, .max = 1 << 30});
  f.field("precision", job.precision, kRequired);
  f.derived("software", job.software.release());
  f.field("gradient_precision", job.gradient_precision);
  f.field("flash_attention", job.flash_attention);
  f.field("lora_rank", job.lora_rank, {.min = 0, .max = 4096});
}

void describe_resolved_job(Fields& f, Job& job) {
  f.field("measured", job.measured);
  if (job.measured) {
    f.field("name", job.model.name);
  } else if (!f.has("measured")) {
    f.field("model", job.model, kRequired);
  }
  f.field("software", job.software, kRequired);
}

void describe_resolved(Fields& f, Design& design) {
  f.field("version", design.resolved.version, kRequired);
  if (design.work) describe_resolved_job(f, design.work->job);
  f.field("gpu", design.resolved.gpu, kRequired);
  f.field("equipment", design.resolved.equipment, kRequired);
  f.field("calibration", design.resolved.calibration, kRequired);
}

}  // namespace

void describe(Fields& f, ChosenCluster& cluster) {
  const Rule size{.required = true, .min = 1, .max = kMostGpus};
  f.field("gpu", cluster.gpu, kRequired);
  f.field("hosting", cluster.hosting, kRequired);
  f.field("provider", cluster.provider, kOmitEmpty);
  f.field("offer", cluster.offer);
  f.field("node", cluster.node, kOmitEmpty);
  f.field("region", cluster.region, kOmitEmpty);
  f.field("pricing", cluster.pricing, kRequired);
  f.field("gpus", cluster.gpus, size);
  f.field("nodes", cluster.nodes, size);
  f.field("spare_nodes", cluster.spare_nodes, {.required = true, .min = 0, .max = kMostGpus});
  f.field("fabric", cluster.fabric);
  f.quantity("start", cluster.start_delay, kInDays, kNotNegative);
}

void describe(Fields& f, SearchSummary& search) {
  f.field("layouts_evaluated", search.layouts_evaluated, kNotNegative);
  f.field("clusters_evaluated", search.clusters_evaluated, kNotNegative);
}

void describe(Fields& f, Design& design) {
  if (f.has("training") || f.has("layout")) design.work.emplace();
  std::optional<PlannedWork>& work = design.work;
  f.derived("name", design.spec.name);
  if (work) {
    f.derived("model", f.reading() ? Value() : model_summary(work->job));
    f.group("training", [&](Fields& part) { describe_training(part, *work); }, kRequired);
  }
  f.field("cluster", design.cluster, kRequired);
  if (work) {
    f.field("layout", work->layout, kRequired);
    f.field("step", work->step, kRequired);
    f.field("run", work->run, kRequired);
  }
  if (f.has("jobs")) design.mix.emplace();
  if (design.mix) {
    f.field("jobs", design.mix->jobs, kRequired);
    f.field("queue", design.mix->queue, kRequired);
  }
  f.field("networks", design.networks, kRequired);
  f.group("hosts", [&](Fields& part) { describe_hosts(part, design.networks); }, kRequired);
  f.field("storage", design.storage, kRequired);
  f.field("facility", design.facility, kRequired);
  f.field("cost", design.cost, kRequired);
  f.field("parts", design.parts, kRequired);
  f.field("rent_or_own", design.rent_or_own);
  f.field("blend", design.blend);
  f.field("headroom", design.headroom);
  f.field("alternatives", design.alternatives);
  f.field("trade", design.trade, kOmitEmpty);
  f.field("other_fabrics", design.other_fabrics, kOmitEmpty);
  f.field("quotes", design.quotes, kOmitEmpty);
  f.field("acceptance", design.acceptance);
  f.field("assumptions", design.assumptions);
  f.field("search", design.search);
  f.field("spec", design.spec, kRequired);
  f.group("resolved", [&](Fields& part) { describe_resolved(part, design); }, kRequired);
}

}  // namespace railyard
