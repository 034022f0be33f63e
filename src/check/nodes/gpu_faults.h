// What is wrong with a node's GPUs, by themselves and against the design.
#pragma once

#include <string>
#include <vector>

#include "check/verify/check.h"
#include "readers/gpu/gpu_state.h"
#include "readers/node/xid.h"

namespace railyard {

struct Gpu;

// `design` may be null. GPUs with the same fault share a finding.
Findings gpu_faults(const GpuReport& report, const Design* design);

// Drivers and firmware that differ from the rest. A fault's nodes are places in `reports`.
std::vector<Fault> version_faults(const std::vector<GpuReport>& reports);

// The severity, code and remedy of an event that calls for this action.
Finding finding_for(XidAction action);

// Whether a driver's name for a GPU rules out the designed one.
bool is_another_model(std::string_view seen, const Gpu& designed);

// Grace's GPUs reach their CPU over NVLink-C2C, and their PCIe links carry no data.
bool is_grace_gpu(std::string_view name);

// By the format's name.
Result<std::vector<GpuReport>> read_gpu_reports(std::string_view format, TextStream& text,
                                                const ReadingHints& hints);

}  // namespace railyard
