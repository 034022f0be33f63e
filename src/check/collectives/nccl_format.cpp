// `inspect` of an nccl-tests log.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/collectives/blame.h"
#include "check/collectives/run_health.h"

namespace railyard {
namespace {

Value rate_or_null(const std::optional<BytesPerSecond>& rate) {
  return rate ? Value(*rate / kGBPerSecond) : Value();
}

Value bytes_value(Bytes size) { return static_cast<int64_t>(std::min(size / kByte, 9e18)); }

Value run_to_value(const CollectiveRun& run, const std::string& result) {
  Value hosts = Value::list();
  for (const std::string& host : run.log.hosts) hosts.push(host);
  Value sizes = Value::list();
  for (const NcclRow& row : run.log.rows) {
    sizes.push(Value::map({{"size_bytes", bytes_value(row.size)},
                           {"type", row.type},
                           {"time_us", row.time / kMicrosecond},
                           {"algbw_gbytes_per_s", row.algorithm / kGBPerSecond},
                           {"busbw_gbytes_per_s", row.bus / kGBPerSecond},
                           {"in_place_busbw_gbytes_per_s", rate_or_null(row.bus_in_place)},
                           {"wrong_elements", row.checked ? Value(row.wrong) : Value()}}));
  }
  const NcclRow* peak = run.peak();
  return Value::map({{"line", run.log.start.line},
                     {"collective", text_or_null(run.collective)},
                     {"collective_from", text_or_null(run.named_by)},
                     {"collective_inferred", run.collective_inferred()},
                     {"gpus", run.ranks > 0 ? Value(run.ranks) : Value()},
                     {"gpus_inferred", run.ranks_inferred},
                     {"gpu", text_or_null(run.log.device)},
                     {"rank_lines", run.log.rank_lines},
                     {"hosts", hosts},
                     {"transport", text_or_null(run.log.transport)},
                     {"rows", run.log.rows.size()},
                     {"largest_bytes", peak ? bytes_value(run.sizes.back().size) : Value()},
                     {"peak_busbw_gbytes_per_s", peak ? Value(peak->bus / kGBPerSecond) : Value()},
                     {"avg_busbw_gbytes_per_s", rate_or_null(run.log.average_bus)},
                     {"ok_footer", run.log.has_footer && run.log.out_of_bounds == 0},
                     {"result", result},
                     {"sizes", sizes}});
}

std::vector<std::string> run_row(const CollectiveRun& run, const std::string& result) {
  const NcclRow* peak = run.peak();
  return {std::to_string(run.log.start.line),
          run.collective.empty() ? "?" : run.collective,
          run.ranks > 0 ? format_integer(run.ranks) : "?",
          run.lists_every_rank() ? format_integer(std::ssize(run.log.hosts)) : "?",
          format_integer(std::ssize(run.log.rows)),
          peak ? format_throughput(peak->bus) : "",
          peak ? format_message_size(peak->size) : "",
          result};
}

SummaryTable sizes_table(const CollectiveRun& run) {
  SummaryTable table{"Out of place", "rrrr", {{"Size", "Time", "Algorithm", "Bus"}}};
  for (const NcclRow& row : run.sizes) {
    if (row.size < kMB && run.sizes.back().size >= kSmallestJudgedMessage) continue;
    table.rows.push_back({format_message_size(row.size), format_duration(row.time),
                          format_throughput(row.algorithm), format_throughput(row.bus)});
  }
  return table;
}

std::string inferences(const std::vector<CollectiveRun>& runs) {
  std::string words;
  const auto say = [&](auto holds, const char* sentence) {
    if (std::ranges::any_of(runs, holds)) words += sentence;
  };
  say([](const CollectiveRun& run) { return run.named_by == "figures"; },
      " The log does not name its collective, which is inferred from its columns and the ratio of "
      "bus to algorithm bandwidth.");
  say([](const CollectiveRun& run) { return run.named_by == "file-name"; },
      " The collective is inferred from the file's name.");
  say([](const CollectiveRun& run) { return run.collective.empty() && !run.sizes.empty(); },
      " Nothing tells the collective: give `--collective`.");
  say(&CollectiveRun::ranks_inferred, " The number of GPUs is inferred from the figures.");
  return words;
}

std::string headline(const std::vector<CollectiveRun>& runs, const Findings& findings) {
  const CollectiveRun& first = runs.front();
  std::string words = counted(std::ssize(runs), "run") + '.';
  if (const NcclRow* peak = first.peak(); runs.size() == 1) {
    words = fmt::format(
        "One run: {}{}, {}.", first.title(),
        first.log.device.empty() ? "" : " (" + first.log.device + ')',
        peak ? fmt::format("with a peak bus bandwidth of {} at {}", format_throughput(peak->bus),
                           format_message_size(peak->size))
             : "with no result");
  }
  return words + inferences(runs) +
         (has_errors(findings)
              ? " The log shows a fault."
              : " Whether that is fast enough takes a design: `railyard verify DESIGN FILE`.");
}

Result<Inspection> inspect_log(TextStream& text, const ReadingHints& hints) {
  const Result<std::vector<CollectiveRun>> runs = read_collective_runs(text, hints);
  if (!runs) return fail(runs.error());
  SummaryTable table{"Runs",
                     "rlrrrrrl",
                     {{"Line", "Collective", "GPUs", "Hosts", "Rows", "Peak bus", "At", "Result"}}};
  Value list = Value::list();
  std::vector<RunVerdict> verdicts;
  Findings doubts;
  for (const CollectiveRun& run : *runs) {
    const std::optional<Finding> ailment = ailment_of(run);
    verdicts.push_back({&run, run.lists_every_rank() ? run.log.hosts : std::vector<std::string>(),
                        ailment, ailment.has_value()});
    append(doubts, run.notes);
    if (!ailment) append(doubts, doubts_about(run));
    if (run.log.transport == "Socket" && run.log.hosts.size() > 1) {
      doubts.push_back({Severity::kWarning, "tcp-fallback", text.name(),
                        run.title() + " used TCP sockets between its hosts",
                        std::string(kTcpRemedy), run.log.start});
    }
    const std::string result = ailment ? ailment->code : "finished";
    table.rows.push_back(run_row(run, result));
    list.push(run_to_value(run, result));
  }
  Inspection inspection{.tables = {std::move(table)}};
  inspection.json.set("runs", std::move(list));
  if (runs->size() == 1) inspection.tables.push_back(sizes_table(runs->front()));
  compare_with_peers(verdicts);
  for (Blame& blame : blame_for(verdicts)) inspection.findings.push_back(std::move(blame.finding));
  append(inspection.findings, one_of_each_code(doubts));
  inspection.headline = headline(*runs, inspection.findings);
  return inspection;
}

}  // namespace

std::vector<Format> collective_formats() { return {{kNcclFormat, is_nccl_tests_log, inspect_log}}; }

}  // namespace railyard
