#include "http/http_client.h"

#include <algorithm>
#include <csignal>

#include <fmt/core.h>
#include <httplib.h>

#include "base/format.h"
#include "base/text.h"
#include "http/socket_watch.h"
#include "http/url.h"

namespace railyard {
namespace {

constexpr Bytes kRoomForHeaders = 256 * kKB;  // and for the TLS handshake

// Writing to a closed connection raises SIGPIPE, which would end the program.
class QuietPipe {
 public:
  QuietPipe() {
    sigemptyset(&pipe_);
    sigaddset(&pipe_, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &pipe_, &before_);
  }
  QuietPipe(const QuietPipe&) = delete;
  QuietPipe& operator=(const QuietPipe&) = delete;
  ~QuietPipe() {
    const timespec no_wait{};
    sigtimedwait(&pipe_, nullptr, &no_wait);
    pthread_sigmask(SIG_SETMASK, &before_, nullptr);
  }

 private:
  sigset_t pipe_{};
  sigset_t before_{};
};

tl::unexpected<Findings> fault(const Url& url, std::string code, std::string_view what,
                               std::string remedy = "check the address, and that it is served") {
  return fail({.code = std::move(code),
               .subject = url.origin(),
               .message = fmt::format("`{}` {}", url.origin(), what),
               .remedy = std::move(remedy)});
}

// These three hide what the library renamed or added between 0.11 and 0.43.
template <typename Client>
SSL_CTX* context_of(Client& client) {
  if constexpr (requires { client.tls_context(); }) {
    return static_cast<SSL_CTX*>(client.tls_context());
  } else {
    return client.ssl_context();
  }
}

template <typename Client>
void send_path_as_given(Client& client) {
  if constexpr (requires { client.set_path_encode(false); }) {
    client.set_path_encode(false);
  } else {
    client.set_url_encode(false);
  }
}

template <typename Error>
Error as_older_error(Error error) {
  if constexpr (requires { Error::SSLServerHostnameVerification; }) {
    if (error == Error::SSLServerHostnameVerification) return Error::SSLServerVerification;
  }
  return error;
}

std::unique_ptr<httplib::ClientImpl> client_for(const Url& url, const HttpOptions& options) {
  if (!url.secure) return std::make_unique<httplib::ClientImpl>(url.host, url.port);
  auto client = std::make_unique<httplib::SSLClient>(url.host, url.port);
  client->enable_server_certificate_verification(true);
  if (!options.ca_file.empty()) client->set_ca_cert_path(options.ca_file);
  if (SSL_CTX* context = context_of(*client)) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    // The library's own match of the name is looser than OpenSSL's.
    X509_VERIFY_PARAM* rules = SSL_CTX_get0_param(context);
    if (X509_VERIFY_PARAM_set1_ip_asc(rules, url.host.c_str()) != 1) {
      X509_VERIFY_PARAM_set1_host(rules, url.host.c_str(), url.host.size());
    }
  }
  return client;
}

void configure(httplib::ClientImpl& client, Seconds timeout, SocketWatch& watch) {
  // A little over, so that it is the watch that ends a wait.
  const std::chrono::milliseconds wait(static_cast<long>(timeout / kMillisecond) + 100);
  client.set_connection_timeout(wait);
  client.set_read_timeout(wait);
  client.set_write_timeout(wait);
  client.set_follow_location(false);
  send_path_as_given(client);  // a signature covers it
  client.set_tcp_nodelay(true);
  client.set_socket_options([&watch](int socket) { watch.watch(socket); });
}

tl::unexpected<Findings> explain(const Url& url, httplib::Error error) {
  switch (as_older_error(error)) {
    case httplib::Error::Connection:
    case httplib::Error::ConnectionTimeout:
      return fault(url, "cannot-connect", "cannot be reached");
    case httplib::Error::SSLConnection:
      return fault(url, "cannot-connect", "does not speak TLS 1.2 or later");
    case httplib::Error::SSLLoadingCerts:
      return fault(url, "untrusted-host", "cannot be checked: no authority's certificate was read",
                   "give a readable PEM file of certificates");
    case httplib::Error::SSLServerVerification:
      return fault(url, "untrusted-host", "has no trusted certificate for its name",
                   "check the name, the clock and the trusted authorities");
    default:
      return fault(url, "no-reply", "gave no whole reply");
  }
}

bool breaks_a_line(const HttpCall& call) {
  return std::ranges::any_of(call.headers, [](const auto& header) {
    return std::ranges::any_of(header.first + header.second,
                               [](char c) { return c == '\r' || c == '\n' || c == '\0'; });
  });
}

}  // namespace

std::string HttpResponse::header(const std::string& name) const {
  const auto found = headers.find(name);
  return found == headers.end() ? "" : found->second;
}

Result<HttpResponse> send_http(const HttpCall& call, const HttpOptions& options) {
  const Result<Url> url = parse_url(call.url);
  if (!url) return fail(url.error());
  if (breaks_a_line(call)) {
    return fault(*url, "bad-header", "was not called: a header holds a line break",
                 "check the credentials' files");
  }
  HttpResponse response;
  bool too_large = false;
  httplib::Request request;
  request.method = call.method;
  request.path = url->target;
  request.body = call.body;
  request.headers.insert(call.headers.begin(), call.headers.end());
  if (!request.has_header("Host")) request.headers.emplace("Host", url->authority());
  request.content_receiver = [&](const char* data, size_t size, uint64_t, uint64_t) {
    too_large = static_cast<double>(response.body.size() + size) * kByte > options.largest_reply;
    if (!too_large) response.body.append(data, size);
    return !too_large;
  };

  const QuietPipe quiet;
  // Twice the size allows for the framing of small chunks.
  SocketWatch watch(options.timeout, 2 * options.largest_reply + kRoomForHeaders);
  const std::unique_ptr<httplib::ClientImpl> client = client_for(*url, options);
  configure(*client, options.timeout, watch);
  const httplib::Result result = client->send(request);
  // A reply without a length looks whole when it is cut off, so these come first.
  if (too_large || watch.overrun() == SocketWatch::Overrun::kSize) {
    return fault(*url, "too-large", "sent more than " + format_bytes(options.largest_reply));
  }
  if (watch.overrun() == SocketWatch::Overrun::kTime) {
    return fault(*url, "timed-out", "did not answer within " + format_duration(options.timeout));
  }
  if (!result) return explain(*url, result.error());
  response.status = result->status;
  for (const auto& [name, value] : result->headers) response.headers.emplace(lower(name), value);
  return response;
}

Result<std::string> fetch_http(const HttpCall& call, const HttpOptions& options) {
  Result<HttpResponse> response = send_http(call, options);
  if (!response) return fail(response.error());
  if (response->succeeded()) return std::move(response->body);
  return fault(*parse_url(call.url), "http-status",
               fmt::format("answered with status {}", response->status));
}

}  // namespace railyard
