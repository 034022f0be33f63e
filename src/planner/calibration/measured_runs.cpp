#include "planner/calibration/measured_runs.h"

#include <algorithm>

#include <fmt/format.h>

#include "base/text.h"
#include "planner/calibration/table_rows.h"
#include "workload/degree_rules.h"
#include "workload/step/step_model.h"

namespace railyard {
namespace {

constexpr std::string_view kUnknownFramework = "other";
constexpr Rule kDegree{.min = 1, .max = kMostDegree};
constexpr Rule kSize{.required = true, .min = 1, .max = 1 << 24, .binary_suffix = true};

void read_software(Fields& f, const Reading& row, const Catalog& catalog, Job& job,
                   Findings& warnings) {
  std::string framework = "megatron-core";
  std::optional<int> year;
  f.field("framework", framework);
  f.field("year", year, {.min = 2015, .max = 2100});
  const auto release = [&](std::string_view id) {
    return find_software(catalog.software, year ? fmt::format("{}@{}", id, *year) : std::string(id),
                         locate(row.value, "framework"));
  };
  Result<SoftwareStack> software = release(framework);
  if (!software) {
    Finding warning = software.error().front();
    warning.subject = "framework";
    warning.message += fmt::format(", so it is taken as `{}`", kUnknownFramework);
    warn_once(std::move(warning), warnings);
    software = release(kUnknownFramework);
  }
  job.software = *software;
}

void read_job(Fields& f, Job& job) {
  describe(f, job.model);
  // In a table, `mla` stands for DeepSeek-V3's design, whose tokens each use half of 8 groups.
  if (job.model.latent && job.model.experts > 0 && !f.has("expert_groups")) {
    job.model.expert_groups = 8;
    job.model.expert_groups_active = 4;
  }
  f.field("seq_len", job.sequence_length, kSize);
  f.field("global_batch_seqs", job.global_batch_seqs, kSize);
  f.field("precision", job.precision);
  f.field("gradient_precision", job.gradient_precision);
  f.field("flash_attention", job.flash_attention);
  f.field("lora_rank", job.lora_rank, {.min = 0, .max = 4096});
}

void read_platform(Fields& f, const Reading& row, const Catalog& catalog, int gpus,
                   Platform& platform) {
  std::string name;
  f.field("gpu", name, kRequired);
  if (Result<Gpu> gpu = catalog.gpus.look_up(name, locate(row.value, "gpu"))) {
    platform.gpu = std::move(*gpu);
  } else if (!name.empty()) {
    append(row.findings, std::move(gpu.error()));
  }
  NetworkProfile& network = platform.network;
  f.field("gpus_per_node", network.gpus_per_node, kDegree);
  network.scale_up_domain = network.gpus_per_node;
  f.field("nvlink_domain", network.scale_up_domain, kDegree);
  read_network(f, gpus, network);
}

void read_layout(Fields& f, int gpus, Layout& layout) {
  f.field("tp", layout.tp, kDegree);
  f.field("pp", layout.pp, kDegree);
  f.field("vp", layout.vp, kDegree);
  f.field("cp", layout.cp, kDegree);
  f.field("ep", layout.ep, kDegree);
  layout.dp = std::max(gpus / layout.tp / layout.pp / layout.cp, 1);
  f.field("dp", layout.dp, {.min = 1, .max = kMostGpus});
  f.field("zero", layout.zero, {.min = 0, .max = 3});
  f.field("shard_degree", layout.shard_degree, {.min = 1, .max = kMostGpus});
  f.field("micro_batch", layout.micro_batch, kDegree);
  f.field("recompute", layout.recompute);
  f.field("sequence_parallel", layout.sequence_parallel);
  if (layout.tp == 1) layout.sequence_parallel = false;
  if (layout.pp == 1) layout.vp = 1;
  if (layout.zero == 0) {
    layout.shard_degree = 1;
  } else if (!f.has("shard_degree")) {
    layout.shard_degree = layout.replicas();
  }
}

void check_arithmetic(Fields& f, const MeasuredRun& run, int gpus) {
  const Layout& layout = run.layout;
  const ModelShape& model = run.job.model;
  const auto require = [&](bool holds, std::string_view column, std::string message) {
    if (!holds) f.reject(column, "run-layout", std::move(message), "check the row's columns");
    return holds;
  };
  const int64_t product = static_cast<int64_t>(layout.tp) * layout.pp * layout.cp * layout.dp;
  if (!require(product == gpus, "gpus",
               fmt::format("tp x pp x cp x dp is {}, not {}", product, gpus))) {
    return;
  }
  const int64_t sequences = static_cast<int64_t>(layout.dp) * layout.micro_batch;
  require(run.job.global_batch_seqs % sequences == 0, "global_batch_seqs",
          fmt::format("the batch is no multiple of dp x micro_batch = {}", sequences));
  require(model.heads % layout.tp == 0, "tp",
          fmt::format("tp {} does not divide {} heads", layout.tp, model.heads));
  require(layout.pp <= model.layers, "pp",
          fmt::format("{} stages are more than {} layers", layout.pp, model.layers));
  require(layout.ep <= std::max(model.experts, 1) && layout.tp * layout.replicas() % layout.ep == 0,
          "ep", fmt::format("ep {} must divide tp x cp x dp, and not pass the experts", layout.ep));
  require(layout.replicas() % layout.shard_degree == 0, "shard_degree",
          fmt::format("{} does not divide dp x cp", layout.shard_degree));
  require(run.job.precision != Precision::kFp8 || run.platform.gpu.fp8_peak, "precision",
          fmt::format("`{}` has no FP8 units", run.platform.gpu.id));
}

// Megatron's recipes switch to 16-bit gradients when memory is short, and seldom say so.
void infer_gradient_precision(MeasuredRun& run) {
  if (run.job.gradient_precision || predict(run, shipped_calibration()).memory.fits()) return;
  run.job.gradient_precision = GradientPrecision::kBf16;
}

MeasuredRun read_run(const Reading& row, const Catalog& catalog, Findings& warnings) {
  const size_t errors_before = row.findings.size();
  Fields f(row);
  MeasuredRun run;
  run.location = row.value.location();
  run.id = fmt::format("line {}", run.location.line);
  f.field("id", run.id);
  f.field("source", run.source);
  int gpus = 1;
  f.field("gpus", gpus, {.required = true, .min = 1, .max = kMostGpus});
  read_software(f, row, catalog, run.job, warnings);
  read_job(f, run.job);
  read_platform(f, row, catalog, gpus, run.platform);
  read_layout(f, gpus, run.layout);
  f.quantity("step_time", run.step_time, kInSeconds, {.min = 1e-6, .max = 1e7});
  f.quantity("peak_mem", run.peak_memory, kInGiB, kPositive);
  f.field("mem_basis", run.memory_basis);
  f.report_unknown_keys();
  if (row.findings.size() == errors_before) check_arithmetic(f, run, gpus);
  if (row.findings.size() == errors_before) infer_gradient_precision(run);
  return run;
}

}  // namespace

Result<std::vector<MeasuredRun>> read_runs(const Source& source, const Catalog& catalog,
                                           Findings& warnings) {
  return read_rows<MeasuredRun>(
      source, {"layers", "hidden", "gpu", "gpus", "seq_len", "global_batch_seqs"}, warnings,
      [&](const Reading& row) { return read_run(row, catalog, warnings); });
}

StepEstimate predict(const MeasuredRun& run, const Calibration& calibration) {
  return estimate_step(run.job, run.platform, calibration, run.layout);
}

Seconds predict_time(const MeasuredRun& run, const Calibration& calibration) {
  return estimate_step_time(run.job, run.platform, calibration, run.layout);
}

Bytes peak_on(MemoryBasis basis, const MemoryUse& memory) {
  if (basis == MemoryBasis::kAllocated) return memory.allocated();
  return basis == MemoryBasis::kReserved ? memory.reserved : memory.device;
}

}  // namespace railyard
