#include "ops/reclaim/webhook.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "design/reclaiming.h"
#include "readers/node/tool_output.h"

namespace railyard {
namespace {

bool calls_for_attempt(const Value& alert, const WebhookOptions& options) {
  const std::string cluster = value_under(alert, "labels/cluster").text();
  return value_under(alert, "status").text() == "firing" &&
         value_under(alert, "labels/alertname").text() == options.alert &&
         (cluster.empty() || cluster == options.cluster);
}

std::optional<Reply> refuse(const Request& request, const std::string& token) {
  if (!request.bears(token)) {
    Reply reply = refusal(Status::kUnauthorised, "needs-token", "the token is absent or wrong",
                          "send `Authorization: Bearer TOKEN`");
    reply.headers["WWW-Authenticate"] = "Bearer";
    return reply;
  }
  if (request.path == kReclaimPath && request.method == "POST") return std::nullopt;
  return refusal(request.path == kReclaimPath ? Status::kWrongMethod : Status::kNotFound, "usage",
                 "there is no such route", fmt::format("use `POST {}`", kReclaimPath));
}

}  // namespace

Responder reclaim_webhook(const WebhookOptions& options, std::function<bool()> start) {
  const auto answer = [options, start = std::move(start)](const Request& request) {
    const Result<Value> body = decode_source("body", request.body).and_then(parse_json);
    const Value* alerts = body ? body->find("alerts") : nullptr;
    if (!alerts || !alerts->is_list()) {
      return refusal(Status::kBadRequest, "bad-body", "the body has no list of `alerts`",
                     "send it from an Alertmanager's `webhook_configs`");
    }
    const bool wanted = std::ranges::any_of(
        alerts->items(), [&](const Value& alert) { return calls_for_attempt(alert, options); });
    return json_reply(Value::map({{"kind", "reclaim-trigger"}, {"started", wanted && start()}}));
  };
  return {answer,
          [token = options.token](const Request& request) { return refuse(request, token); }};
}

}  // namespace railyard
