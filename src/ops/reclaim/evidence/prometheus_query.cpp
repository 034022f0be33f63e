// Prometheus's instant queries, in which a target that failed its last scrape has no series.
#include <cmath>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "design/metric_names.h"
#include "http/http_client.h"
#include "http/url.h"
#include "ops/agent/agent_identity.h"
#include "ops/reclaim/evidence/node_evidence.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

Result<HttpResponse> query(const EvidenceOptions& options, const std::string& expression) {
  const std::string target = "/api/v1/query?query=" + percent_encoded(expression);
  return send_http({.url = url_under(options.prometheus, target)},
                   {.timeout = 30 * kSecond, .largest_reply = 64 * kMB});
}

// `[time, "text"]`
double number_of(const Value& series) {
  const std::vector<Value>& pair = value_under(series, "value").items();
  const Value number = Value::plain(pair.size() == 2 ? pair[1].text() : "");
  return number.is_number() ? number.number() : NAN;
}

}  // namespace

Result<void> note_prometheus_answer(const HttpResponse& response, std::string_view metric,
                                    Seconds asked, NodeSurvey& survey) {
  const Result<Value> parsed = parse_json(make_source("reply", response.body));
  const Value reply = parsed.value_or(Value());
  const Value& all = value_under(reply, "data/result");
  if (!response.succeeded() || value_under(reply, "status").text() != "success" || !all.is_list()) {
    const std::string said =
        parsed ? value_under(reply, "error").text() : parsed.error().front().message;
    return fail({.code = "bad-prometheus-reply",
                 .subject = "--prometheus-url",
                 .message = fmt::format("Prometheus gave no series: status {}{}", response.status,
                                        said.empty() ? "" : ", " + abbreviate(said, 200)),
                 .remedy = "check `--prometheus-url` and `--match`"});
  }
  for (const Value& series : all.items()) {
    const auto label = [&](std::string_view key) {
      return value_under(value_under(series, "metric"), key).text();
    };
    survey[label("node")].note(metric, label, number_of(series), asked);
  }
  return {};
}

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
      {kNodeStateMetric, select(kNodeStateMetric) + " == 1"},
      {kAgentInfoMetric, select(kAgentInfoMetric)}};
  NodeSurvey survey;
  for (const auto& [metric, expression] : questions) {
    const Seconds asked = around.steady();
    const Result<void> noted =
        query(options, expression).and_then([&, name = metric](const HttpResponse& answer) {
          return note_prometheus_answer(answer, name, asked, survey);
        });
    if (!noted) return fail(noted.error());
  }
  return survey;
}

}  // namespace railyard
