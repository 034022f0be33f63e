#include "http/url.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "base/text.h"

namespace railyard {
namespace {

int usual_port(bool secure) { return secure ? 443 : 80; }

bool is_unreserved(char c) {
  return is_digit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ||
         std::string_view("-._~").find(c) != std::string_view::npos;
}

tl::unexpected<Findings> bad_url(std::string_view why) {
  return fail({.code = "bad-url",
               .subject = "url",
               .message = fmt::format("the address {}", why),
               .remedy = "write it as `https://host:port/path`"});
}

Result<Url> with_authority(Url url, std::string_view authority) {
  if (authority.find('@') != std::string_view::npos) return bad_url("holds a user or password");
  const size_t colon = authority.rfind(':');
  url.port = usual_port(url.secure);
  if (colon != std::string_view::npos && !authority.ends_with(']')) {
    const char* end = authority.data() + authority.size();
    const auto [stop, error] = std::from_chars(authority.data() + colon + 1, end, url.port);
    if (error != std::errc() || stop != end || url.port < 1 || url.port > 65'535) {
      return bad_url("needs a port from 1 to 65535");
    }
    authority = authority.substr(0, colon);
  }
  const bool version_6 = authority.starts_with('[') && authority.ends_with(']');
  url.host = lower(version_6 ? authority.substr(1, authority.size() - 2) : authority);
  const auto allowed = [&](char c) { return is_unreserved(c) || (version_6 && c == ':'); };
  if (url.host.empty() || !std::ranges::all_of(url.host, allowed)) return bad_url("names no host");
  return url;
}

}  // namespace

std::string Url::authority() const {
  const std::string name = host.find(':') == std::string::npos ? host : '[' + host + ']';
  return port == usual_port(secure) ? name : fmt::format("{}:{}", name, port);
}

std::string Url::origin() const { return (secure ? "https://" : "http://") + authority(); }

Result<Url> parse_url(std::string_view text) {
  if (!std::ranges::all_of(text, [](char c) { return c > ' ' && c <= '~'; })) {
    return bad_url("holds a space, or a character that must be escaped");
  }
  const size_t scheme_end = text.find("://");
  const std::string scheme = lower(text.substr(0, scheme_end));
  if (scheme_end == std::string_view::npos || (scheme != "http" && scheme != "https")) {
    return bad_url("must begin with `http://` or `https://`");
  }
  text = text.substr(scheme_end + 3);
  text = text.substr(0, text.find('#'));
  const size_t end = std::min(text.find_first_of("/?"), text.size());
  Url url{.secure = scheme == "https", .target = std::string(text.substr(end))};
  if (!url.target.starts_with('/')) url.target.insert(url.target.begin(), '/');
  return with_authority(std::move(url), text.substr(0, end));
}

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    if (is_unreserved(c)) {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", static_cast<unsigned char>(c));
    }
  }
  return encoded;
}

std::string query_encoded(std::string_view text) {
  std::string encoded;
  for (const char& c : text) {
    if (std::string_view("!$'()*,;:@/?").find(c) != std::string_view::npos) {
      encoded += c;
    } else {
      encoded += c == ' ' ? "+" : percent_encoded({&c, 1});
    }
  }
  return encoded;
}

std::string url_under(std::string_view base, std::string_view target) {
  while (base.ends_with('/')) base.remove_suffix(1);
  return fmt::format("{}{}", base, target);
}

}  // namespace railyard
