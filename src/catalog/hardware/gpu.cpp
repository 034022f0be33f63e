#include "catalog/hardware/gpu.h"

#include <fmt/core.h>

#include "catalog/entry_fields.h"

namespace railyard {
namespace {

void check_measured(Fields& f, std::string_view precision, std::optional<FlopsPerSecond> measured,
                    std::optional<FlopsPerSecond> peak) {
  if (!measured || !peak || *peak == FlopsPerSecond{} || *measured <= *peak) return;
  f.reject(fmt::format("{}_peak", precision), "above-peak",
           fmt::format("the measured rate of {:g} TFLOPS is above the peak of {:g}",
                       *measured / kTflops, *peak / kTflops),
           fmt::format("give a `{}_measured` that is below the peak", precision));
}

}  // namespace

void describe(Fields& f, Gpu& gpu) {
  describe_names(f, gpu);
  f.field("generation", gpu.generation, {.required = gpu.bf16_peak == FlopsPerSecond{}});
  f.quantity("bf16_peak", gpu.bf16_peak, kInTflops, needed(gpu.bf16_peak));
  f.quantity("fp8_peak", gpu.fp8_peak, kInTflops, kSomeAmount);
  f.quantity("bf16_measured", gpu.bf16_measured, kInTflops, kSomeAmount);
  f.quantity("fp8_measured", gpu.fp8_measured, kInTflops, kSomeAmount);
  f.field("multiprocessors", gpu.multiprocessors, kSomeParts);
  f.field("exponential_speed", gpu.exponential_speed, {.min = 0.25, .max = 16});
  f.quantity("memory", gpu.memory, kInGiB, needed(gpu.memory));
  f.quantity("memory_bandwidth", gpu.memory_bandwidth, kInGBPerSecond,
             needed(gpu.memory_bandwidth));
  f.quantity("scale_up_bandwidth", gpu.scale_up_bandwidth, kInGBPerSecond,
             needed(gpu.scale_up_bandwidth));
  f.field("scale_up_mesh", gpu.scale_up_mesh);
  f.field("pcie_generation", gpu.pcie_generation, {.min = 3, .max = 8});
  f.quantity("power", gpu.power, kInWatts, needed(gpu.power));
  describe_sources(f, gpu);
  check_measured(f, "bf16", gpu.bf16_measured, gpu.bf16_peak);
  check_measured(f, "fp8", gpu.fp8_measured, gpu.fp8_peak);
}

}  // namespace railyard
