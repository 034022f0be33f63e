// Prometheus's instant queries, in which a target that failed its last scrape has no series.
#include <cmath>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "design/metric_names.h"
#include "http/http_client.h"
#include "http/url.h"
#include "ops/reclaim/evidence/node_evidence.h"

namespace railyard {
namespace {

const Value& part(const Value& value, std::string_view key) {
  static const Value kNothing;
  const Value* found = value.find(key);
  return found ? *found : kNothing;
}

Result<Value> query(const EvidenceOptions& options, const std::string& expression) {
  const std::string target = "/api/v1/query?query=" + percent_encoded(expression);
  const Result<HttpResponse> response =
      send_http({.url = url_under(options.prometheus, target)},
                {.timeout = 30 * kSecond, .largest_reply = 64 * kMB});
  if (!response) return fail(response.error());
  const Value reply = parse_json(make_source("reply", response->body)).value_or(Value());
  const Value& series = part(part(reply, "data"), "result");
  if (response->succeeded() && part(reply, "status").text() == "success" && series.is_list()) {
    return series;
  }
  const Value& said = part(reply, "error");
  return fail({.code = "bad-prometheus-reply",
               .subject = "--prometheus-url",
               .message = fmt::format("Prometheus gave no series: status {}{}", response->status,
                                      said.is_text() ? ", " + abbreviate(said.text(), 200) : ""),
               .remedy = "check `--prometheus-url` and `--match`"});
}

// `[time, "text"]`
double number_of(const Value& series) {
  const std::vector<Value>& pair = part(series, "value").items();
  const Value number = Value::plain(pair.size() == 2 ? pair[1].text() : "");
  return number.is_number() ? number.number() : NAN;
}

}  // namespace

Result<NodeSurvey> ask_prometheus(const EvidenceOptions& options,
                                  const ReclaimSurroundings& around) {
  const auto select = [&](std::string_view metric) {
    return fmt::format("{}{{{}}}", metric, options.matchers);
  };
  // The age comes first, so that the other figures are no older. It adds the time since the scrape,
  // by Prometheus's own clock.
  const std::vector<std::pair<std::string_view, std::string>> questions{
      {kGpuSampleAgeMetric,
       fmt::format("{0} + (time() - timestamp({0}))", select(kGpuSampleAgeMetric))},
      {kNodeGpusMetric, select(kNodeGpusMetric)},
      {kNodeIdleMetric, select(kNodeIdleMetric)},
      {kNodeStateMetric, select(kNodeStateMetric) + " == 1"}};
  NodeSurvey survey;
  for (const auto& [metric, expression] : questions) {
    const Seconds asked = around.steady();
    const Result<Value> answer = query(options, expression);
    if (!answer) return fail(answer.error());
    for (const Value& series : answer->items()) {
      const Value& labels = part(series, "metric");
      survey[part(labels, "node").text()].note(metric, part(labels, kNodeStateLabel).text(),
                                               number_of(series), asked);
    }
  }
  return survey;
}

}  // namespace railyard
