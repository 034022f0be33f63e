#include "server/api.h"

#include <array>

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/format.h"

namespace railyard {

std::span<const Route> api_routes() {
  static constexpr auto kRoutes = std::to_array<Route>({
      {"POST", "/api/v1/plan", post_plan},
      {"POST", "/api/v1/model", post_model},
      {"POST", "/api/v1/report", post_report},
      {"POST", "/api/v1/archive", post_archive},
      {"POST", "/api/v1/simulate/step", post_simulate_step, "fail"},
      {"GET", "/api/page/choices", get_choices},
      {"POST", "/api/page/spec", post_spec},
      {"POST", "/api/page/views", post_views},
  });
  return kRoutes;
}

Result<Source> body_of(const Request& request) { return decode_source("<request>", request.body); }

Reply bad_input(Findings errors, const Findings& warnings) {
  append(errors, warnings);
  return json_reply(Value::map(), errors, Status::kBadRequest);
}

Reply too_much_work(std::string subject, std::string_view what, double size, double limit) {
  return json_reply(
      Value::map(),
      {{.code = "too-large",
        .subject = std::move(subject),
        .message = fmt::format("{} {} are more than the {} that the server takes here",
                               format_number(size), what, format_number(limit)),
        .remedy = "use the command line"}},
      Status::kUnprocessable);
}

}  // namespace railyard
