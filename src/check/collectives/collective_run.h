// A run of nccl-tests, with what its log leaves out worked out from its figures.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "check/format.h"
#include "readers/benchmarks/nccl_tests.h"

namespace railyard {

inline constexpr std::string_view kNcclFormat = "nccl-tests";

// Below this, latency decides, and that varies too much between healthy clusters to be judged.
inline constexpr Bytes kSmallestJudgedMessage = 16 * kMB;

struct CollectiveRun {
  NcclRun log;
  std::string collective{};  // empty if nothing tells it
  std::string named_by{};    // `log`, `flag`, `figures` or `file-name`
  int ranks = 0;             // 0 if nothing tells it
  bool ranks_inferred = false;
  std::vector<NcclRow> sizes{};  // the fastest row of each size but 0, from the smallest
  Findings notes{};

  bool collective_inferred() const { return named_by == "figures" || named_by == "file-name"; }
  bool lists_every_rank() const { return ranks > 0 && log.rank_lines == ranks * log.groups; }
  int nodes(int gpus_per_node) const;
  const NcclRow* peak() const;
  std::string title() const;  // "all_reduce on 32 GPUs"
  Location at(int line) const { return {log.start.source, line}; }
};

// The collective that `--collective` names, however it is spelt; empty if it is not given.
Result<std::string> hinted_collective(const ReadingHints& hints);

Result<std::vector<CollectiveRun>> read_collective_runs(TextStream& text,
                                                        const ReadingHints& hints);

// As the sizes of a sweep are chosen: "8 GiB".
std::string format_message_size(Bytes size);

}  // namespace railyard
