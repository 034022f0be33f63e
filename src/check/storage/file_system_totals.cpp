#include <algorithm>
#include <map>

#include <fmt/core.h>

#include "base/format.h"
#include "check/storage/io_findings.h"
#include "check/storage/io_sample.h"
#include "design/design.h"

namespace railyard {
namespace {

constexpr Seconds kClockSlack = 10 * kSecond;

struct Total {
  BytesPerSecond rate{};
  double iops = 0;
  int clients = 0;
  Seconds apart{};  // by which the first client's end precedes the last one's start
  Location location{};
};

// IOR's results are totals already. Those of fio are added up, with the best of each client.
std::optional<Total> best_total(std::span<const IoSample> samples, bool writes, bool streams) {
  std::vector<Total> totals;
  std::map<int, const IoResult*> clients;
  for (const IoSample& sample : samples) {
    const IoResult& result = sample.result;
    if (!sample.shared || sample.tool == kGdsioFormat || result.writes != writes ||
        sample.streams() != streams)
      continue;
    if (!sample.node) {
      totals.push_back({result.rate, result.iops.value_or(0), result.nodes, {}, result.location});
    } else if (const IoResult*& best = clients[*sample.node]; !best || result.rate > best->rate) {
      best = &result;
    }
  }
  if (!clients.empty()) {
    Total sum{.clients = static_cast<int>(clients.size()),
              .location = clients.begin()->second->location};
    std::optional<Seconds> first_end;
    Seconds last_start;
    for (const auto& [node, result] : clients) {
      sum.rate += result->rate;
      sum.iops += result->iops.value_or(0);
      if (!result->finished) continue;
      first_end = std::min(first_end.value_or(*result->finished), *result->finished);
      last_start = std::max(last_start, *result->finished - result->duration);
    }
    sum.apart = last_start - first_end.value_or(last_start);
    totals.push_back(sum);
  }
  const auto best = std::ranges::max_element(totals, {}, &Total::rate);
  return best == totals.end() ? std::nullopt : std::optional(*best);
}

class TotalJudge {
 public:
  TotalJudge(const Design& design, const StorageTier& tier, bool writes, std::vector<Fault>& faults)
      : design_(design), tier_(tier), writes_(writes), faults_(faults) {}

  void judge_rate(const Total& total, const ThroughputFloor& floor) {
    const BytesPerSecond need = of(tier_.needed);
    const std::string seen = fmt::format("the file system {} {}{}", writes_ ? "writes" : "reads",
                                         format_throughput(total.rate), from(total));
    doubt(total, seen);
    if (total.rate < floor.least) {
      fall_short(total, floor, seen);
      return;
    }
    // The plan has already warned of a need that the design itself does not meet.
    if (total.rate < need && need <= of(tier_.provided)) {
      add(Severity::kWarning, "storage-below-need", total,
          fmt::format("{}, which meets its floor of {} but not the design's need of {}", seen,
                      format_throughput(floor.least), format_throughput(need)),
          "expect slower saves or loading than planned, or add storage");
    }
  }

  void judge_iops(const Total& total) {
    const double need = std::min(tier_.needed.iops, tier_.provided.iops) * share_of_nodes(total);
    if (total.iops <= 0 || total.iops >= need) return;
    add(Severity::kError, "storage-iops", total,
        fmt::format(
            "the file system serves {} small reads a second{}, and the loaders there need {}",
            format_count(total.iops), from(total), format_count(need)),
        "test with as many jobs as there will be loaders; if it stays slow, pack the samples into "
        "shards");
  }

 private:
  BytesPerSecond of(const StorageAmount& amount) const {
    return writes_ ? amount.write : amount.read;
  }

  static std::string from(const Total& total) {
    return total.clients > 0 ? " from " + counted(total.clients, "node") : "";
  }

  double share_of_nodes(const Total& total) const {
    return total.clients > 0 ? std::min(1.0, 1.0 * total.clients / design_.cluster.nodes) : 1;
  }

  void add(Severity severity, const char* code, const Total& total, std::string message,
           std::string remedy) {
    faults_.push_back({{severity, code, writes_ ? "storage_write" : "storage_read",
                        std::move(message), std::move(remedy), total.location}});
  }

  void doubt(const Total& total, const std::string& seen) {
    const BytesPerSecond links = total.clients * design_.storage.path.link;
    if (total.apart > kClockSlack) {
      add(Severity::kWarning, "storage-overstated", total,
          fmt::format("{} only by adding up tests that ran {} apart", seen,
                      format_duration(total.apart)),
          "start fio on all nodes at once, and see that their clocks agree");
    } else if (links > BytesPerSecond() && total.rate > links) {
      add(Severity::kWarning, "storage-overstated", total,
          fmt::format("{}, but the design's links carry only {}, so a cache may have answered",
                      seen, format_throughput(links)),
          "test with `direct=1` in fio, or `-C -e` in IOR");
    }
  }

  void fall_short(const Total& total, const ThroughputFloor& floor, const std::string& seen) {
    const std::string message = fmt::format(
        "{}, and {} is {} (the design provides {} and needs {})", seen,
        floor.from_spec ? "the contract's floor" : "the floor", format_throughput(floor.least),
        format_throughput(floor.predicted), format_throughput(of(tier_.needed)));
    const NodePath& path = design_.storage.path;
    const BytesPerSecond reach = total.clients * (writes_ ? path.write : path.read);
    if (share_of_nodes(total) < 1 && total.rate >= 0.5 * reach) {
      add(Severity::kError, "storage-unproven", total,
          message + "; so few clients may be the limit", "test it from all nodes at once");
    } else {
      add(Severity::kError, "storage-throughput", total, message,
          "see that every storage server and link is up, that files are striped over all targets, "
          "and that the clients mount it as the vendor says");
    }
  }

  const Design& design_;
  const StorageTier& tier_;
  bool writes_;
  std::vector<Fault>& faults_;
};

}  // namespace

std::optional<double> judge_file_system(const Design& design, std::span<const IoSample> samples,
                                        bool writes, std::vector<Fault>& faults) {
  const StorageTier* tier = design.storage.tier(StorageKind::kParallelFileSystem);
  if (!tier) return std::nullopt;
  TotalJudge judge(design, *tier, writes, faults);
  if (const std::optional<Total> small = best_total(samples, writes, false); small && !writes)
    judge.judge_iops(*small);
  const std::optional<ThroughputFloor>& floor =
      writes ? design.acceptance.storage_write : design.acceptance.storage_read;
  const std::optional<Total> total = best_total(samples, writes, true);
  if (!floor || !total) return std::nullopt;
  judge.judge_rate(*total, *floor);
  return floor->least > BytesPerSecond() ? total->rate / floor->least : 1;
}

}  // namespace railyard
