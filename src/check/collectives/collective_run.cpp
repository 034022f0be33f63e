#include "check/collectives/collective_run.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "base/arithmetic.h"
#include "base/format.h"
#include "base/suggest.h"
#include "base/text.h"
#include "readers/benchmarks/log_words.h"

namespace railyard {
namespace {

using Names = std::vector<std::string>;

constexpr double kMostRanks = 1e7;

// A name that holds another comes before it.
Names known_collectives() {
  return {"all_reduce", "all_gather", "reduce_scatter", "alltoallv", "alltoall", "sendrecv",
          "broadcast",  "hypercube",  "reduce",         "gather",    "scatter"};
}

std::string letters_of(std::string_view text) {
  std::string letters = lower(text);
  std::erase_if(letters, [](char c) { return c == '_' || c == '-' || c == ' '; });
  return letters;
}

// The one collective that the text names, however it is spelt, with `suffix` after it.
std::string collective_in(std::string_view text, std::string_view suffix = "") {
  std::string letters = letters_of(text);
  Names found;
  for (const std::string& name : known_collectives()) {
    const std::string spelling = letters_of(name) + std::string(suffix);
    if (!mentions(letters, spelling)) continue;
    found.push_back(name);
    letters = replace_all(letters, spelling, "/");
  }
  return found.size() == 1 ? found.front() : "";
}

double width_of(std::string_view type) {
  if (type == "double" || type.ends_with("64")) return 8;
  if (type == "float" || type == "int" || type.ends_with("32")) return 4;
  return type == "half" || type.ends_with("16") ? 2 : 1;
}

// Where a buffer is divided among the ranks, `count` is that of one share.
int shares_of(const NcclRow& row) {
  if (row.elements < 1) return 1;
  const double shares = row.size / kByte / (row.elements * width_of(row.type));
  return shares >= 2 && shares <= kMostRanks && shares == std::floor(shares)
             ? static_cast<int>(shares)
             : 1;
}

// Of bus to algorithm bandwidth, given that each is rounded to 0.01 GB/s, or 0.1 from 1,000 on.
std::pair<double, double> ratio_range(const NcclRow& row) {
  const BytesPerSecond slack = (row.bus < 1000 * kGBPerSecond ? 0.0051 : 0.051) * kGBPerSecond;
  if (row.algorithm <= slack) return {0, 2};
  return {(row.bus - slack) / (row.algorithm + slack), (row.bus + slack) / (row.algorithm - slack)};
}

// The ratio is 2(n - 1)/n for an all-reduce, and at most 1 for any other collective
// (NVIDIA/nccl-tests, doc/PERFORMANCE.md). An exchange cannot be checked in place.
Names collectives_that_fit(const CollectiveRun& run) {
  if (run.sizes.empty()) return {};
  const NcclRow& row = run.sizes.back();
  const bool exchanges = row.checked && row.bus_in_place && !row.checked_in_place;
  const bool divided = shares_of(row) > 1;
  if (row.rooted && divided) return {"gather", "scatter"};
  if (row.rooted) return {row.reduces ? "reduce" : "broadcast"};
  if (!divided && ratio_range(*run.peak()).first > 1.2) return {"all_reduce"};
  if (!divided && exchanges) return {"sendrecv"};
  if (!divided) return row.checked_in_place && row.reduces ? Names{"all_reduce"} : Names{};
  if (row.reduces) return {"reduce_scatter"};
  if (exchanges) return {"alltoall"};
  if (row.checked_in_place || !run.log.has_redop_column) return {"all_gather"};
  return {"all_gather", "alltoall"};
}

void name_collective(const std::string& flag, CollectiveRun& run) {
  const Names fitting = collectives_that_fit(run);
  const auto offer = [&](const std::string& name, const char* source, bool is_certain = false) {
    const bool fits = is_certain || fitting.empty() || std::ranges::count(fitting, name) > 0;
    if (!run.collective.empty() || name.empty() || !fits) return;
    run.collective = name;
    run.named_by = source;
  };
  offer(collective_in(run.log.program), "log", true);
  offer(collective_in(run.log.command, "perf"), "log");
  const bool names_itself = !run.collective.empty();
  offer(flag, "flag");
  offer(fitting.size() == 1 ? fitting.front() : "", "figures");
  offer(collective_in(std::filesystem::path(run.log.start.source->name).filename().string()),
        "file-name");
  if (names_itself || flag.empty() || run.collective == flag) return;
  run.notes.push_back({Severity::kWarning, "collective-mismatch", "--collective",
                       fmt::format("this run's figures are those of {}, so it is not taken for {}",
                                   list_in_words(fitting, "or"), flag),
                       "give `--collective` only with the logs that it is true of", run.log.start});
}

// The roundest count that the ratio allows, or 0 if it allows too many. `least` hears the fewest.
int ranks_of_all_reduce(const NcclRow& row, double& least) {
  const auto [low, high] = ratio_range(row);
  if (low <= 0.9 || high >= 2) return 0;
  least = 2 / (2 - low);
  const double most = 2 / (2 - high);
  if (most > 1.25 * least || most > kMostRanks) return 0;
  for (int step = 1 << 20; step > 0; step /= 2) {
    const int round = static_cast<int>(most) / step * step;
    if (round >= least) return round;
  }
  return 0;
}

// A list of ranks that was shortened may lack its end, and the figures then tell of more.
void count_ranks(CollectiveRun& run) {
  run.ranks = (run.log.last_rank + 1) / run.log.groups;
  if (run.sizes.empty() || run.log.groups > 1) return;
  int inferred = shares_of(run.sizes.back());
  double least = inferred;
  if (run.collective == "all_reduce") inferred = ranks_of_all_reduce(*run.peak(), least);
  if (inferred < 2 || least <= run.ranks) return;
  run.ranks = inferred;
  run.ranks_inferred = true;
}

std::vector<NcclRow> fastest_of_each_size(const std::vector<NcclRow>& rows) {
  std::map<double, const NcclRow*> fastest;
  for (const NcclRow& row : rows) {
    if (row.size <= Bytes()) continue;
    const NcclRow*& best = fastest[row.size / kByte];
    if (!best || row.bus > best->bus) best = &row;
  }
  std::vector<NcclRow> sizes;
  sizes.reserve(fastest.size());
  for (const auto& [size, row] : fastest) sizes.push_back(*row);
  return sizes;
}

}  // namespace

int CollectiveRun::nodes(int gpus_per_node) const {
  return std::max(static_cast<int>(log.hosts.size()), ceil_div(ranks * log.groups, gpus_per_node));
}

const NcclRow* CollectiveRun::peak() const {
  const auto found = std::ranges::max_element(sizes, {}, &NcclRow::bus);
  return found == sizes.end() ? nullptr : &*found;
}

std::string CollectiveRun::title() const {
  return (collective.empty() ? "a collective" : collective) +
         (ranks > 0 ? " on " + counted(ranks, "GPU") : "");
}

Result<std::string> hinted_collective(const ReadingHints& hints) {
  std::string name = collective_in(hints.collective);
  if (letters_of(name) == replace_all(letters_of(hints.collective), "perf", "")) return name;
  return fail({.code = "usage",
               .subject = "--collective",
               .message = fmt::format("there is no collective `{}`", abbreviate(hints.collective)),
               .remedy = suggest(hints.collective, known_collectives())});
}

Result<std::vector<CollectiveRun>> read_collective_runs(TextStream& text,
                                                        const ReadingHints& hints) {
  const Result<std::string> flag = hinted_collective(hints);
  if (!flag) return fail(flag.error());
  Result<std::vector<NcclRun>> logs = read_nccl_tests(text);
  if (!logs) return fail(std::move(logs.error()));
  std::vector<CollectiveRun> runs;
  for (NcclRun& log : *logs) {
    CollectiveRun run{std::move(log)};
    run.sizes = fastest_of_each_size(run.log.rows);
    name_collective(*flag, run);
    count_ranks(run);
    runs.push_back(std::move(run));
  }
  return runs;
}

std::string format_message_size(Bytes size) {
  constexpr std::array kUnits{"B", "KiB", "MiB", "GiB"};
  double count = size / kByte;
  size_t unit = 0;
  for (; count >= 1000 && unit + 1 < kUnits.size(); ++unit) count /= 1024;
  return fmt::format("{} {}", format_number(count), kUnits.at(unit));
}

}  // namespace railyard
