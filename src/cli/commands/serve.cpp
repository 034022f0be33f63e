#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <thread>

#include <fmt/core.h>
#include <malloc.h>

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/flag_reader.h"
#include "cli/stop_signals.h"
#include "http/http_server.h"
#include "server/access.h"
#include "server/site.h"

namespace railyard {
namespace {

constexpr int kUsualPort = 8470;
constexpr int kSpareConnections = 16;  // to refuse with, and to serve the page, while work is full

Result<std::string> read_token(const Arguments& arguments, const std::string& host) {
  const char* in_environment = std::getenv("RAILYARD_TOKEN");
  std::string token = in_environment ? in_environment : "";
  if (const std::optional<std::string> path = arguments.one("--token-file")) {
    const Result<Source> file = read_source(*path, 4 * kKB);
    if (!file) return fail(file.error());
    token = trim((*file)->text);
  } else if (token.empty() && is_loopback(host)) {
    return token;
  }
  if (is_usable_token(token)) return token;
  return fail(
      {.code = "needs-token",
       .subject = "--token-file",
       .message =
           token.empty() && !is_loopback(host)
               ? fmt::format("listening on `{}` needs a token", abbreviate(host))
               : fmt::format("a token needs {} or more letters, digits or signs", kShortestToken),
       .remedy = "make one with `openssl rand -hex 16 > token`, and add `--token-file token`"});
}

std::string url_of(const std::string& host, int port) {
  if (host == "0.0.0.0" || host == "::") return fmt::format("http://localhost:{}/", port);
  const bool version_6 = host.find(':') != std::string::npos;
  return fmt::format("http://{}:{}/", version_6 ? '[' + host + ']' : host, port);
}

Outcome run_serve(const Arguments& arguments) {
  FlagReader flags(arguments);
  int port = kUsualPort;
  WorkLimits limits{.running =
                        std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 2, 8)};
  flags.read("--port", port, {.min = 0, .max = 65'535});
  flags.read("--queue", limits.waiting, {.min = 0, .max = 1'000});
  flags.quantity("--time-limit", limits.longest, kInSeconds, {.positive = true, .max = 3'600});
  const std::string host = arguments.one("--host").value_or("127.0.0.1");
  const Result<std::string> token = read_token(arguments, host);
  if (!token) append(flags.errors, token.error());
  if (!flags.errors.empty()) return failure(flags.errors);

#ifdef M_ARENA_MAX
  // Otherwise each connection's thread keeps the memory of the largest plan that it has made.
  mallopt(M_ARENA_MAX, limits.running);
#endif
  const StopSignals signals;
  Access access{*token, arguments.all("--allow-host")};
  if (!token->empty()) access.hosts.push_back(host);
  Site site(limits);
  HttpServer server({[&](const Request& request) { return site.answer(request); },
                     [&](const Request& request) { return check_access(access, request); }},
                    limits.running + limits.waiting + kSpareConnections);
  const Result<int> bound = server.start(host, port);
  if (!bound) return {.code = ExitCode::kToolFailure, .findings = bound.error()};

  const std::string url = url_of(host, *bound);
  std::FILE* out = arguments.has("--json") ? stderr : stdout;
  std::fputs(fmt::format("railyard is at {}\nPress Ctrl-C to stop.\n", url).c_str(), out);
  std::fflush(out);
  signals.wait();
  site.close();
  return {.json = Value::map({{"url", url}})};
}

}  // namespace

Command serve_command() {
  return {
      .name = "serve",
      .summary = "Explore designs in a browser, or through a JSON API",
      .example = "railyard serve\nrailyard serve --host 0.0.0.0 --token-file token",
      .options = {{"--port", "N", "the port to listen on; 0 takes any that is free (default 8470)"},
                  {"--host", "ADDRESS",
                   "the address to listen on; any but loopback needs a token (default 127.0.0.1)"},
                  {"--token-file", "FILE",
                   "a file with the token that clients must send (default $RAILYARD_TOKEN)"},
                  {"--allow-host", "NAME",
                   "a further host name by which clients may call the server", false, true},
                  {"--queue", "N", "requests that may wait for their turn (default 64)"},
                  {"--time-limit", "TIME", "the longest that one request may work (default 30s)"}},
      .run = run_serve};
}

}  // namespace railyard
