// The routes under /api/v1 are released, and docs/report.md describes them. Those under /api/page
// belong to web/, and change with it. None opens a file.
#pragma once

#include <atomic>
#include <span>
#include <string_view>

#include "base/embedded.h"
#include "http/exchange.h"

namespace railyard {

using Stop = std::atomic<bool>;

struct Route {
  std::string_view method;
  std::string_view path;
  Reply (*answer)(const Request&, const Stop&);
  std::string_view parameter{};  // the one that its query may have
};

std::span<const Route> api_routes();

std::span<const EmbeddedFile> embedded_examples();

// Those that take a spec or a model.
Reply get_choices(const Request& request, const Stop& stop);
Reply post_model(const Request& request, const Stop& stop);
Reply post_spec(const Request& request, const Stop& stop);
Reply post_plan(const Request& request, const Stop& stop);

// Those that take a design.
Reply post_views(const Request& request, const Stop& stop);
Reply post_report(const Request& request, const Stop& stop);
Reply post_archive(const Request& request, const Stop& stop);
Reply post_simulate_step(const Request& request, const Stop& stop);

// The body as a file called `<request>`.
Result<Source> body_of(const Request& request);

Reply bad_input(Findings errors, const Findings& warnings = {});

// For what the command line would do, but a shared server should not.
Reply too_much_work(std::string subject, std::string_view what, double size, double limit);

}  // namespace railyard
