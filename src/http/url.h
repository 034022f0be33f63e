#pragma once

#include <string>
#include <string_view>

#include "base/finding.h"

namespace railyard {

struct Url {
  bool secure = false;
  std::string host{};  // an IPv6 address has no brackets
  int port = 0;
  std::string target{};  // the path and query, as they are sent

  // The `Host` header, which leaves out the scheme's usual port.
  std::string authority() const;
  // What a message may show: a webhook's path is often its secret.
  std::string origin() const;
};

// http or https, without a user or password. Fails with `bad-url`, which does not repeat the text.
Result<Url> parse_url(std::string_view text);

// Escapes all but RFC 3986's unreserved characters, for one segment of a path.
std::string percent_encoded(std::string_view text);
// For a value in a query. Later versions of the HTTP library spell each anew in just this way, and
// any other spelling would not be the one that was signed.
std::string query_encoded(std::string_view text);

// `base` may end in a slash, and `target` begins with one.
std::string url_under(std::string_view base, std::string_view target);

}  // namespace railyard
