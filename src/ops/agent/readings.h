// What the agent's sources find out. Whatever a source cannot tell is absent, and never zero.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "base/names.h"
#include "base/units.h"

namespace railyard {

// Durations come from `uptime`, which runs on through a suspend and is never set.
struct Instant {
  Seconds uptime{};
  Seconds wall{};  // since 1970
};

// Those of GPUs come first, the best first.
enum class AgentSource {
  kNvml,
  kNvidiaSmi,
  kAmdSmi,
  kDcgm,
  kKernelLog,
  kRdma,
  kMounts,
  kSlurm,
  kJobLog
};

constexpr auto names_of(AgentSource /*tag*/) {
  return std::to_array<Named<AgentSource>>({{AgentSource::kNvml, "nvml"},
                                            {AgentSource::kNvidiaSmi, "nvidia-smi"},
                                            {AgentSource::kAmdSmi, "amd-smi"},
                                            {AgentSource::kDcgm, "dcgm"},
                                            {AgentSource::kKernelLog, "kernel-log"},
                                            {AgentSource::kRdma, "rdma"},
                                            {AgentSource::kMounts, "mounts"},
                                            {AgentSource::kSlurm, "slurm"},
                                            {AgentSource::kJobLog, "job-log"}});
}

constexpr bool reads_gpus(AgentSource source) { return source <= AgentSource::kDcgm; }

struct GpuActivity {
  int index = 0;
  std::optional<int> device{};  // the N of /dev/nvidiaN, by which Slurm counts
  // Shares of the time, from 0 to 1, in which a kernel ran, the tensor cores worked, and memory
  // moved data.
  std::optional<double> busy{};
  std::optional<double> tensor{};
  std::optional<double> memory{};
  std::optional<Bytes> capacity{};
  bool mig = false;   // its instances may be at work, whatever `busy` says
  bool lost = false;  // the driver lists it and cannot reach it
  bool remap_failed = false;
  int64_t uncorrected_errors = 0;  // of its memory, since the driver loaded

  int slurm_index() const { return device.value_or(index); }
};
using GpuSample = std::vector<GpuActivity>;

// The latest time that one GPU logged one code.
struct SeenXid {
  std::string gpu{};  // its PCI address
  int code = 0;       // 0 for a driver's message that has none
  bool fatal = false;
  std::string words{};
  int64_t count = 0;
  std::string mark{};  // a digest of the line, which tells one occurrence from the next
};
using SeenXids = std::vector<SeenXid>;

struct RdmaPortState {
  std::string device{};
  std::string port{};
  bool active = false;
  std::optional<BytesPerSecond> rate{};
  std::map<std::string, double> errors{};  // by the counter's name
};
using RdmaPortStates = std::vector<RdmaPortState>;

struct SharedMount {
  bool mounted = false;
};

// A job that is running on this node.
struct NodeJob {
  std::string id{};
  std::string started{};  // in ISO 8601; a requeued job keeps its id and gets a new start
  std::string name{};
  std::string user{};
  std::optional<int64_t> user_id{};
  std::vector<int> gpus{};  // that it holds here
  std::string log{};        // only on the node that runs its batch script

  std::string key() const { return id + '@' + started; }
};
using NodeJobs = std::vector<NodeJob>;

// What a job's log says of it.
struct JobPace {
  std::optional<int64_t> step{};
  std::optional<int64_t> total_steps{};
  std::optional<double> loss{};
  std::optional<Seconds> step_time{};  // the median of recent steps
  std::optional<Seconds> mean_step{};  // with the pauses between them, such as checkpoints
  // Since the last new step; in a log without steps, since it last grew.
  Seconds silent_for{};
  // It has been seen to log steps, and the next is long overdue.
  bool stalled = false;
};
using JobPaces = std::map<std::string, JobPace>;  // by `NodeJob::key`

using SourceReading =
    std::variant<GpuSample, SeenXids, RdmaPortStates, SharedMount, NodeJobs, JobPaces>;

}  // namespace railyard
