// `inspect` of the output of fio, IOR, gdsio and gdscheck.
#include <algorithm>

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "check/collectives/collective_run.h"
#include "check/format.h"
#include "check/storage/io_findings.h"

namespace railyard {
namespace {

const IoResult* fastest(const IoBenchmark& benchmark, bool writes) {
  const IoResult* best = nullptr;
  for (const IoResult& result : benchmark.results) {
    if (result.writes == writes && (!best || result.rate > best->rate)) best = &result;
  }
  return best;
}

std::string operation_of(const IoResult& result) {
  return std::string(result.random ? "random " : "") + (result.writes ? "write" : "read");
}

Value result_to_value(const IoResult& result) {
  const auto if_told = [](auto figure) { return figure > 0 ? Value(figure) : Value(); };
  return Value::map(
      {{"line", result.location.line},
       {"name", result.name},
       {"host", text_or_null(result.host)},
       {"target", text_or_null(result.target)},
       {"operation", result.writes ? "write" : "read"},
       {"random", result.random},
       {"gbytes_per_s", result.rate / kGBPerSecond},
       {"request_bytes", if_told(result.request / kByte)},
       {"iops", result.iops ? Value(*result.iops) : Value()},
       {"mean_latency_s", result.latency ? Value(*result.latency / kSecond) : Value()},
       {"duration_s", if_told(result.duration / kSecond)},
       {"workers", if_told(result.workers)},
       {"nodes", if_told(result.nodes)}});
}

std::vector<std::string> result_row(const IoResult& result) {
  return {std::to_string(result.location.line),
          abbreviate(result.host.empty() ? result.name : result.host + ' ' + result.name, 28),
          operation_of(result),
          result.request > Bytes() ? format_message_size(result.request) : "",
          format_throughput(result.rate),
          result.iops ? format_count(*result.iops) : "",
          result.latency ? format_duration(*result.latency) : ""};
}

Inspection summarise(const IoBenchmark& benchmark, std::string_view tool) {
  SummaryTable table{"Results",
                     "rllrrrr",
                     {{"Line", "Test", "Operation", "Request", "Throughput", "IOPS", "Latency"}}};
  Value results = Value::list();
  for (const IoResult& result : benchmark.results) {
    table.rows.push_back(result_row(result));
    results.push(result_to_value(result));
  }
  Inspection inspection{.headline = counted(std::ssize(benchmark.results), "result") + '.',
                        .tables = {std::move(table)}};
  inspection.json.set("version", text_or_null(benchmark.version));
  for (const bool writes : {false, true}) {
    const IoResult* best = fastest(benchmark, writes);
    const char* way = writes ? "write" : "read";
    inspection.json.set(fmt::format("peak_{}_gbytes_per_s", way),
                        best ? Value(best->rate / kGBPerSecond) : Value());
    if (!best) continue;
    inspection.headline +=
        fmt::format(" The fastest {} is {}{}.", way, format_throughput(best->rate),
                    best->nodes > 1 ? ", from " + counted(best->nodes, "node") : "");
  }
  inspection.json.set("results", std::move(results));
  if (const std::optional<Finding> failure = io_failure_of(benchmark, tool))
    inspection.findings.push_back(*failure);
  return inspection;
}

template <Result<IoBenchmark> (*Read)(TextStream&), const std::string_view& Tool>
Result<Inspection> inspect_benchmark(TextStream& text, const ReadingHints& /*hints*/) {
  return Read(text).map([](const IoBenchmark& benchmark) { return summarise(benchmark, Tool); });
}

Result<Inspection> inspect_gdscheck(TextStream& text, const ReadingHints& /*hints*/) {
  const Result<std::vector<GdsPlatform>> platforms = read_gdscheck(text);
  if (!platforms) return fail(platforms.error());
  SummaryTable table{
      "Platforms", "rllll", {{"Line", "Host", "Release", "Verification", "Direct with"}}};
  Inspection inspection;
  Value list = Value::list();
  for (const GdsPlatform& platform : *platforms) {
    std::vector<std::string> direct;
    Value drivers = Value::map();
    for (const GdsDriver& driver : platform.drivers) {
      drivers.set(driver.name, driver.direct);
      if (driver.direct) direct.push_back(driver.name);
    }
    const std::optional<Finding> obstacle = gds_obstacle(platform, GdsUse::kAny);
    if (obstacle) inspection.findings.push_back(*obstacle);
    table.rows.push_back({std::to_string(platform.verdict.line), platform.host, platform.version,
                          platform.verified ? "succeeded" : "failed",
                          obstacle ? "nothing" : join(direct, ", ")});
    list.push(Value::map({{"host", text_or_null(platform.host)},
                          {"version", platform.version},
                          {"verified", platform.verified},
                          {"usable", !obstacle},
                          {"gpus_supported", platform.gpus_supported},
                          {"iommu", platform.iommu},
                          {"drivers", drivers}}));
    inspection.headline =
        obstacle ? "This host cannot use GPUDirect Storage."
                 : "This host can use GPUDirect Storage with " + list_in_words(direct, "and") + '.';
  }
  if (platforms->size() > 1) {
    inspection.headline = fmt::format("{} of {} can use GPUDirect Storage.",
                                      platforms->size() - inspection.findings.size(),
                                      counted(std::ssize(*platforms), "host"));
  }
  inspection.tables.push_back(std::move(table));
  inspection.json.set("platforms", std::move(list));
  return inspection;
}

}  // namespace

std::vector<Format> storage_formats() {
  return {
      {kFioFormat, is_fio_output, inspect_benchmark<read_fio, kFioFormat>, {"fio.json"}},
      {kIorFormat, is_ior_output, inspect_benchmark<read_ior, kIorFormat>},
      {kGdsioFormat, is_gdsio_output, inspect_benchmark<read_gdsio, kGdsioFormat>, {"gdsio.txt"}},
      {kGdscheckFormat, is_gdscheck_output, inspect_gdscheck, {"gdscheck.txt"}}};
}

}  // namespace railyard
