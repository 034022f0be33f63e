// Gives an idle cluster back: check, notify, wait, check, archive, verify, check, terminate.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ops/reclaim/actions/notice.h"
#include "ops/reclaim/actions/releaser.h"
#include "ops/reclaim/actions/workspace.h"
#include "ops/reclaim/evidence/node_evidence.h"

namespace railyard {

struct ReclaimOptions {
  // From the design.
  std::string cluster{};
  std::vector<std::string> nodes{};  // with the spares
  int gpus_per_node = 0;
  Seconds idle_after{};
  std::string committed{};  // see `why_committed`

  bool apply = false;  // or else it only reads, and says what it would do
  std::string state_folder{};
  EvidenceOptions evidence{};
  std::string squeue{};
  NoticeChannels channels{};
  Seconds grace = 30 * kMinute;
  std::optional<WorkspaceOptions> workspace{};
  std::shared_ptr<Releaser> releaser{};  // only a dry run may lack one
  Seconds release_timeout = 3 * kHour;
};

enum class ReclaimVerdict { kWouldReclaim, kReclaimed, kAlreadyReclaimed, kKept, kFailed };

constexpr auto names_of(ReclaimVerdict /*tag*/) {
  using enum ReclaimVerdict;
  return std::to_array<Named<ReclaimVerdict>>({{kWouldReclaim, "would-reclaim"},
                                               {kReclaimed, "reclaimed"},
                                               {kAlreadyReclaimed, "already-reclaimed"},
                                               {kKept, "kept"},
                                               {kFailed, "failed"}});
}

struct ReclaimReport {
  ReclaimVerdict verdict = ReclaimVerdict::kKept;
  Findings findings{};
  std::optional<int> idle_nodes{};  // at the last check
  ReleaseTarget target{};
  std::optional<WorkspaceCensus> archived{};
};

// One attempt. One that was cut short before its last step starts again from the first, so nothing
// rests on what was seen before; one that was cut short in its last step is settled first.
ReclaimReport reclaim(const ReclaimOptions& options, const ReclaimSurroundings& around);

std::string verdict_in_words(const std::string& cluster, ReclaimVerdict verdict);
// With the reasons, for a log.
std::string report_in_one_line(const std::string& cluster, const ReclaimReport& report);

}  // namespace railyard
