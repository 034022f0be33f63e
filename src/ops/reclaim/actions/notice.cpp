#include "ops/reclaim/actions/notice.h"

#include "base/document/json.h"
#include "base/process.h"
#include "base/timestamp.h"
#include "http/http_client.h"
#include "http/url.h"
#include "ops/reclaim/state/state_folder.h"

namespace railyard {
namespace {

Result<std::string> post(const std::string& url, const Value& body) {
  return fetch_http({"POST", url, {{"content-type", "application/json"}}, write_json(body)},
                    {.timeout = 30 * kSecond});
}

// Each kind has a name of its own, so that Alertmanager does not hold one back behind another.
Value alert_of(const Notice& notice) {
  std::string name(name_of(notice.kind));
  name.front() = static_cast<char>(name.front() - 'a' + 'A');
  const Value labels = Value::map(
      {{"alertname", "Reclaim" + name}, {"cluster", notice.cluster}, {"severity", "critical"}});
  return Value::list({Value::map({{"labels", labels},
                                  {"annotations", Value::map({{"summary", notice.text}})},
                                  {"endsAt", format_timestamp(notice.relevant_until)}})});
}

// Slack's incoming webhooks, and those like them, show `text`.
Value message_of(const Notice& notice) {
  return stored_as("reclaim-notice", Value::map({{"event", name_of(notice.kind)},
                                                 {"cluster", notice.cluster},
                                                 {"text", notice.text}}));
}

Result<std::string> tell_command(const std::string& command, const Notice& notice) {
  return output_of({"sh", "-c", command},
                   {.input = notice.text + '\n',
                    .environment = {"RAILYARD_EVENT=" + std::string(name_of(notice.kind)),
                                    "RAILYARD_CLUSTER=" + notice.cluster}});
}

}  // namespace

Findings send_notice(const NoticeChannels& channels, const Notice& notice) {
  Findings failures;
  const auto note = [&](const std::string& flag, const Result<std::string>& sent) {
    if (sent) return;
    failures.push_back({.code = "notice-failed",
                        .subject = flag,
                        .message = "a notice was not delivered: " + sent.error().front().message,
                        .remedy = "check `" + flag + '`'});
  };
  if (!channels.alertmanager.empty()) {
    note("--alertmanager-url",
         post(url_under(channels.alertmanager, "/api/v2/alerts"), alert_of(notice)));
  }
  if (!channels.webhook.empty())
    note("--notify-url-file", post(channels.webhook, message_of(notice)));
  if (!channels.command.empty()) note("--notify-command", tell_command(channels.command, notice));
  return failures;
}

}  // namespace railyard
