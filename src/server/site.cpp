#include "server/site.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/format.h"
#include "base/text.h"
#include "report/page.h"
#include "server/api.h"

namespace railyard {
namespace {

std::optional<Reply> page_file(const std::string& path) {
  if (path == "/") return Reply{Status::kOk, "text/html; charset=utf-8", explorer_page()};
  if (path != "/explorer.js" && path != "/explorer.css") return std::nullopt;
  return Reply{Status::kOk, path.ends_with(".js") ? "text/javascript" : "text/css",
               std::string(web_file(path.substr(1)))};
}

// `Railyard-Turn: LANE NUMBER`
Turn turn_of(const Request& request) {
  const std::string header = request.header("railyard-turn");
  const std::vector<std::string_view> words = split(header, ' ');
  if (words.size() != 2 || !parse_digits(words[1])) return {};
  return {std::string(words[0]), *parse_digits(words[1])};
}

Reply wrong_method(const Request& request, std::string_view allowed) {
  Reply reply = refusal(
      Status::kWrongMethod, "wrong-method",
      fmt::format("`{}` does not take {}", abbreviate(request.path), abbreviate(request.method)),
      fmt::format("use {}", allowed));
  reply.headers["Allow"] = allowed;
  return reply;
}

// One that was passed over would give the answer to another question.
std::optional<Reply> unknown_parameter(const Route& route, const Request& request) {
  for (const auto& [key, value] : request.query) {
    if (!key.empty() && key == route.parameter) continue;
    return refusal(Status::kBadRequest, "usage",
                   fmt::format("`{}` has no parameter `{}`", route.path, abbreviate(key)),
                   route.parameter.empty() ? "put everything in the request's body"
                                           : fmt::format("its only one is `{}`", route.parameter));
  }
  return std::nullopt;
}

Reply unavailable(std::string code, std::string message) {
  Reply reply =
      refusal(Status::kUnavailable, std::move(code), std::move(message), "try again in a moment");
  reply.headers["Retry-After"] = "1";
  return reply;
}

}  // namespace

Reply Site::answer(const Request& request) {
  const std::string method = request.method == "HEAD" ? "GET" : request.method;
  if (std::optional<Reply> file = page_file(request.path)) {
    return method == "GET" ? std::move(*file) : wrong_method(request, "GET");
  }
  const std::span<const Route> routes = api_routes();
  const auto route = std::ranges::find(routes, request.path, &Route::path);
  if (route == routes.end()) {
    return refusal(Status::kNotFound, "no-route",
                   fmt::format("there is nothing at `{}`", abbreviate(request.path)),
                   "the page is at `/`, and docs/report.md lists the routes");
  }
  if (method != route->method) return wrong_method(request, route->method);
  if (std::optional<Reply> refused = unknown_parameter(*route, request)) return std::move(*refused);
  try {
    return answer_within_limits(*route, request);
  } catch (const std::exception& error) {
    return refusal(Status::kFault, "internal", error.what(),
                   "this is a fault in railyard: please report it with the input");
  }
}

Reply Site::answer_within_limits(const Route& route, const Request& request) {
  Reply reply;
  switch (
      gate_.run(turn_of(request), [&](const Stop& stop) { reply = route.answer(request, stop); })) {
    case Verdict::kDone:
      break;
    case Verdict::kBusy:
      return unavailable("busy", "the server has all the work that it can take");
    case Verdict::kClosed:
      return unavailable("stopping", "the server is stopping");
    case Verdict::kSuperseded:
      return refusal(Status::kSuperseded, "superseded", "a later request took this one's place",
                     "use that one's answer");
    case Verdict::kTooLong:
      return refusal(Status::kUnprocessable, "too-long",
                     fmt::format("this takes more than the {} that a request may",
                                 format_duration(limits_.longest)),
                     "narrow the choices, use the command line, or raise `--time-limit`");
  }
  return reply;
}

}  // namespace railyard
