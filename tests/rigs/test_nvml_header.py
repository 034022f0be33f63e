"""Our declarations of NVML against NVIDIA's nvml.h, from conda-forge's cuda-nvml-dev."""

import shutil
from pathlib import Path

import pytest
from rig import PREFIX, run
from stand_in_node import Node, build_nvml, gpu

ASSERTIONS = r"""
#include <cstddef>
#include <type_traits>
#include <nvml.h>
#include "ops/agent/sources/nvml_api.h"
using namespace railyard::nvml;

// Their type for one of ours. Any other must be the same, or an enum of its size.
template <typename T> struct Theirs { using Type = T; };
template <typename T> struct Theirs<T*> { using Type = typename Theirs<T>::Type*; };
#define PAIR(ours, theirs) template <> struct Theirs<ours> { using Type = theirs; };
PAIR(DeviceHandle, nvmlDevice_t) PAIR(GpmSample, nvmlGpmSample_t)
PAIR(Utilization, nvmlUtilization_t) PAIR(MemoryInfo, nvmlMemory_t)
PAIR(GpmQuery, nvmlGpmMetricsGet_t)

template <typename A, typename B>
constexpr bool kMatches = std::is_same_v<typename Theirs<A>::Type, B> ||
    (std::is_same_v<A, unsigned> && std::is_enum_v<B> && sizeof(A) == sizeof(B));
template <typename R, typename... A, typename S, typename... B>
constexpr bool matches(R (*)(A...), S (*)(B...)) {
  return kMatches<R, S> && (kMatches<A, B> && ...);
}
#define FUNCTION(name, parameters) static_assert(matches(Functions().name, &::name));
RAILYARD_NVML_FUNCTIONS(FUNCTION)
static_assert(matches(Functions().error_string, &nvmlErrorString));

#define MEMBER(A, a, b) \
  static_assert(offsetof(A, a) == offsetof(Theirs<A>::Type, b) && \
                kMatches<decltype(A::a), decltype(Theirs<A>::Type::b)>);
PAIR(GpmMetric, nvmlGpmMetric_t)
MEMBER(Utilization, gpu, gpu) MEMBER(Utilization, memory, memory) MEMBER(MemoryInfo, total, total)
MEMBER(GpmMetric, id, metricId) MEMBER(GpmMetric, status, nvmlReturn)
MEMBER(GpmMetric, value, value)
MEMBER(GpmQuery, version, version) MEMBER(GpmQuery, count, numMetrics)
MEMBER(GpmQuery, first, sample1) MEMBER(GpmQuery, second, sample2)
static_assert(offsetof(GpmQuery, metrics) == offsetof(nvmlGpmMetricsGet_t, metrics));
static_assert(sizeof(Utilization) == sizeof(nvmlUtilization_t));
static_assert(sizeof(MemoryInfo) == sizeof(nvmlMemory_t));
static_assert(sizeof(GpmMetric) == sizeof(nvmlGpmMetric_t));
static_assert(sizeof(GpmQuery) >= sizeof(nvmlGpmMetricsGet_t));

static_assert(kSuccess == NVML_SUCCESS && kGpuIsLost == NVML_ERROR_GPU_IS_LOST);
static_assert(kResetRequired == NVML_ERROR_RESET_REQUIRED && kMigEnabled == NVML_DEVICE_MIG_ENABLE);
static_assert(kUncorrectedErrors == NVML_MEMORY_ERROR_TYPE_UNCORRECTED);
static_assert(kVolatileCounter == NVML_VOLATILE_ECC && kGpmVersion == NVML_GPM_METRICS_GET_VERSION);
static_assert(kGpmAnyTensor == NVML_GPM_METRIC_ANY_TENSOR_UTIL);
static_assert(kGpmDram == NVML_GPM_METRIC_DRAM_BW_UTIL);
"""
OURS = "ops/agent/sources/nvml_api.h"


@pytest.fixture(scope="module")
def target():
    [header] = Path(f"{PREFIX}-nvml").glob("targets/*/include/nvml.h")
    return header.parent.parent


@pytest.mark.parametrize("right, wrong", [
    ("", ""), ("kGpuIsLost = 15", "kGpuIsLost = 14"), ("unsigned memory;", "double memory;"),
    ("unsigned, unsigned long long*", "unsigned, unsigned*"),
])
def test_the_declarations_match_and_a_slip_would_show(root, target, tmp_path, right, wrong):
    (tmp_path / OURS).parent.mkdir(parents=True)
    (tmp_path / OURS).write_text((root / "src" / OURS).read_text().replace(right, wrong))
    done = run("c++", "-std=c++20", "-fsyntax-only", f"-I{target}/include", f"-I{tmp_path}",
               "-xc++", "-", input=ASSERTIONS, code=1 if wrong else 0)
    assert not wrong or "static assertion failed" in done.stderr


def test_a_stand_in_built_with_their_header_is_read_right(railyard, target, tmp_path):
    node = Node(tmp_path / "node", build_nvml(tmp_path, "-DREAL_HEADER", f"-I{target}/include"))
    node.set_gpus(gpu(97, 41, 53))
    with node.agent(railyard.binary, "--interval=0.05s") as agent:
        [seen] = agent.until(lambda status: status["gpus"] and status["gpus"][0]["tensor"])["gpus"]
    assert (seen["busy"], seen["memory_traffic"], seen["tensor"]) == (0.97, 0.41, 0.53)


def test_their_link_time_stub_loads_and_is_no_reading(railyard, target, tmp_path):
    node = Node(tmp_path / "node", build_nvml(tmp_path))
    shutil.copy(target / "lib/stubs/libnvidia-ml.so", node.root / "libnvidia-ml.so.1")
    text = railyard.run("agent", "--once", "--sources=nvml", *node.flags()).stdout
    assert "no GPU can be read" in text and "not NVML" not in text
