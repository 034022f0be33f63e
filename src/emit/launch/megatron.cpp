// Megatron-LM's arguments. The rules are those of `validate_args` and `TransformerConfig`.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "emit/launch/megatron_model.h"
#include "emit/launch/recipe.h"
#include "workload/launcher_rules.h"

namespace railyard {
namespace {

bool uses_fsdp(const Layout& layout) { return layout.zero >= 2; }

bool overlaps_tensors(const Design& design) {
  const PlannedWork& work = design.work.value();
  const int tp = work.layout.tp;
  return work.job.software.traits.tensor_overlap == TensorOverlap::kBoth && tp > 1 &&
         work.layout.sequence_parallel && !is_amd(design.resolved.gpu.generation) &&
         tp <= design.resolved.equipment.shape().scale_up_domain;
}

bool overlaps_experts(const PlannedWork& work) {
  const Layout& layout = work.layout;
  return work.job.software.traits.expert_overlap && layout.ep > 1 && !uses_fsdp(layout) &&
         (layout.pp == 1 || layout.vp > 1) && layout.recompute != Recompute::kFull &&
         work.job.model.mtp_layers <= 1;
}

std::string repeated(std::string_view letter, int count) {
  if (count == 0) return "";
  return count == 1 ? std::string(letter) : fmt::format("{}*{}", letter, count);
}

// "Et*8|(t*9|)*7t*9L": the embedding, each chunk's layers, multi-token prediction and the loss.
std::string layout_text(const std::vector<int>& chunks, int mtp_layers) {
  std::string text = "E" + repeated("t", chunks.front()) + "|";
  const auto last = chunks.end() - 1;
  for (auto run = chunks.begin() + 1; run != last;) {
    const auto end = std::find_if(run, last, [&](int layers) { return layers != *run; });
    const std::string chunk = repeated("t", *run) + "|";
    text += end - run == 1 ? chunk : fmt::format("({})*{}", chunk, end - run);
    run = end;
  }
  return text + repeated("t", *last) + repeated("m", mtp_layers) + "L";
}

void add_pipeline(CommandLine& line, const PlannedWork& work, std::vector<std::string>& notes) {
  const Layout& layout = work.layout;
  const ModelShape& model = work.job.model;
  line.option("--pipeline-model-parallel-size", layout.pp);
  if (model.layers % (layout.pp * layout.vp) != 0) {
    const PipelineChunks chunks = pipeline_chunks(model, layout);
    line.option("--pipeline-model-parallel-layout", layout_text(chunks.layers, model.mtp_layers));
    if (!chunks.as_priced) notes.push_back(moved_layers_note());
  } else if (layout.vp > 1) {
    line.option("--num-virtual-stages-per-pipeline-rank", layout.vp);
  }
}

void add_sharding(CommandLine& line, const PlannedWork& work) {
  const Layout& layout = work.layout;
  line.flag("--use-distributed-optimizer", layout.zero > 0);
  if (layout.zero > 0 && layout.shard_degree < layout.replicas()) {
    line.option("--num-distributed-optimizer-instances", layout.replicas() / layout.shard_degree);
  }
  if (uses_fsdp(layout)) {
    line.flag("--use-megatron-fsdp");
    line.option("--data-parallel-sharding-strategy",
                layout.zero == 2 ? "optim_grads" : "optim_grads_params");
    line.option("--ckpt-format", "fsdp_dtensor");
    line.flag("--no-gradient-accumulation-fusion");
  }
  const bool overlaps = work.job.software.traits.data_overlap || uses_fsdp(layout);
  line.flag("--overlap-grad-reduce", overlaps);
  line.flag("--overlap-param-gather", overlaps && layout.zero > 0);
}

// What the step model's `selective` drops.
std::vector<std::string> recomputed_modules(const Job& job) {
  if (!job.flash_attention) return {"core_attn"};
  std::vector<std::string> modules{"layernorm"};
  if (job.model.expert_layers > 0 && job.precision != Precision::kFp16) {
    modules.emplace_back("moe_act");
  }
  if (job.model.latent) modules.emplace_back("mla_up_proj");
  return modules;
}

void add_recomputation(CommandLine& line, const PlannedWork& work) {
  if (work.layout.recompute == Recompute::kNone) return;
  line.option("--recompute-granularity", std::string(name_of(work.layout.recompute)));
  if (work.layout.recompute == Recompute::kSelective) {
    line.options("--recompute-modules", recomputed_modules(work.job));
  } else {
    line.option("--recompute-method", "uniform");
    line.option("--recompute-num-layers", 1);
  }
}

void add_layout(CommandLine& line, const Design& design, std::vector<std::string>& notes) {
  const PlannedWork& work = design.work.value();
  const Layout& layout = work.layout;
  line.option("--tensor-model-parallel-size", layout.tp);
  line.flag("--sequence-parallel", layout.sequence_parallel && layout.tp > 1);
  line.flag("--tp-comm-overlap", overlaps_tensors(design));
  add_pipeline(line, work, notes);
  line.option("--context-parallel-size", layout.cp);
  if (work.job.model.expert_layers > 0) {
    line.option("--expert-model-parallel-size", layout.ep);
    line.option("--expert-tensor-parallel-size", layout.expert_tp());
    line.flag("--overlap-moe-expert-parallel-comm", overlaps_experts(work));
  }
  add_sharding(line, work);
  add_recomputation(line, work);
}

void add_precision(CommandLine& line, const Job& job) {
  const bool wide_gradients = gradient_bytes(job) == 4;
  const bool fp16 = job.precision == Precision::kFp16;
  line.flag("--grad-reduce-in-bf16", !fp16 && !wide_gradients);
  line.flag("--accumulate-allreduce-grads-in-fp32", fp16 && wide_gradients);
  line.flag("--cross-entropy-loss-fusion", job.software.traits.fused);
  if (job.precision != Precision::kFp8) return;
  line.option("--fp8-format", "hybrid");
  line.placeholder("--fp8-recipe", "tensorwise");
}

void add_checkpoints(CommandLine& line, const Design& design, std::vector<std::string>& notes) {
  const bool asynchronous = design.spec.options.checkpoint.asynchronous;
  const bool fsdp = uses_fsdp(design.work.value().layout);
  line.flag("--async-save", asynchronous && !fsdp);
  if (asynchronous && fsdp) {
    notes.emplace_back(
        "Megatron-FSDP saves while training waits, so checkpoints will cost more than was "
        "priced. Set `checkpoint.asynchronous: false` to price that.");
  }
  const int64_t retained = schedule_of(design).between_archives;
  // Megatron-LM needs this to be a multiple of the interval, which the user may have changed.
  if (line.user_gives("--save-interval")) return;
  line.option("--save-retain-interval", retained);
  notes.push_back(
      fmt::format("By itself, Megatron-LM keeps the newest checkpoint and one in every {}, and "
                  "deletes the others. The file system is sized for {}.",
                  counted(retained, "step"), design.spec.options.checkpoint.keep));
}

void note_shortfalls(const Design& design, std::vector<std::string>& notes) {
  const PlannedWork& work = design.work.value();
  const SoftwareTraits& traits = work.job.software.traits;
  const Layout& layout = work.layout;
  std::vector<std::string> left_off;
  if (traits.graphs) left_off.emplace_back("CUDA graphs (`--cuda-graph-impl`)");
  if (traits.tensor_overlap == TensorOverlap::kBoth && layout.tp > 1 && !overlaps_tensors(design)) {
    left_off.emplace_back("overlapped tensor parallelism (`--tp-comm-overlap`)");
  }
  if (traits.expert_overlap && layout.ep > 1 && !overlaps_experts(work)) {
    left_off.emplace_back("overlapped expert parallelism (`--overlap-moe-expert-parallel-comm`)");
  }
  if (left_off.empty()) return;
  notes.push_back(fmt::format(
      "The prediction is for a tuned run. Left off here, because Megatron-LM allows it only with "
      "some layouts and hardware: {}.",
      join(left_off, "; ")));
}

}  // namespace

Launch megatron_launch(const Design& design, const Deployment& deployment) {
  const PlannedWork& work = design.work.value();
  const char* script = is_mamba_stack(work.job.model) ? "pretrain_mamba.py" : "pretrain_gpt.py";
  Launch launch;
  launch.program = {fmt::format("{}/Megatron-LM/{}", design.spec.deploy.shared_path, script)};
  launch.notes.emplace_back(
      "The arguments were checked against the source of NVIDIA/Megatron-LM at commit `000c4ac`, "
      "and have not been run on a GPU. The data path is the prefix of its `.bin` and `.idx` files, "
      "and the tokenizer is a Hugging Face folder.");
  CommandLine line = common_options(design, deployment);
  add_megatron_model(line, work.job, launch.notes);
  add_layout(line, design, launch.notes);
  add_precision(line, work.job);
  add_checkpoints(line, design, launch.notes);
  line.flag("--log-throughput");
  line.placeholder("--tokenizer-type", "HuggingFaceTokenizer");
  line.finish(launch);
  note_shortfalls(design, launch.notes);
  return launch;
}

std::vector<Setting> megatron_environment(const Design& design) {
  const PlannedWork& work = design.work.value();
  const Layout& layout = work.layout;
  const GpuGeneration generation = design.resolved.gpu.generation;
  std::vector<Setting> settings;
  // Megatron-FSDP refuses 1, and Blackwell has no need of it.
  if ((layout.tp > 1 || layout.cp > 1) && !uses_fsdp(layout) &&
      generation != GpuGeneration::kBlackwell) {
    settings.push_back({"CUDA_DEVICE_MAX_CONNECTIONS", "1",
                        "Megatron-LM needs it for tensor and context parallelism on this GPU."});
  } else if (overlaps_experts(work)) {
    settings.push_back({"CUDA_DEVICE_MAX_CONNECTIONS", "32",
                        "Lets the experts' traffic run beside the computation."});
  }
  if (overlaps_tensors(design) && generation == GpuGeneration::kAmpere) {
    settings.push_back(
        {"UB_SKIPMC", "1", "Overlaps tensor parallelism without multicast, which Ampere lacks."});
  }
  return settings;
}

}  // namespace railyard
