#include "ops/oci/identity.h"

#include <algorithm>

#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"

namespace railyard {
namespace {

// From `realm.js` of Oracle's oci-common 2.142. Empty for a realm that it does not list.
std::string domain_of(std::string_view realm) {
  if (realm == "oc1") return "oraclecloud.com";
  if (realm == "oc2" || realm == "oc3") return "oraclegovcloud.com";
  if (realm == "oc4") return "oraclegovcloud.uk";
  if (realm == "oc19") return "oraclecloud.eu";
  for (const int number : {8, 9, 10, 14, 15, 20, 21, 23, 24, 26, 29, 35, 42, 51, 52}) {
    if (realm == fmt::format("oc{}", number)) return fmt::format("oraclecloud{}.com", number);
  }
  return "";
}

}  // namespace

Result<std::string> oci_endpoint(std::string_view service, const std::string& region,
                                 const std::string& tenancy) {
  const std::vector<std::string_view> parts = split(tenancy, '.');
  const std::string domain = domain_of(parts.size() > 2 ? parts[2] : "");
  const bool is_region =
      region.find('-') != std::string::npos && std::ranges::all_of(lower(region), [](char c) {
        return is_digit(c) || c == '-' || (c >= 'a' && c <= 'z');
      });
  if (is_region && !domain.empty()) {
    return fmt::format("https://{}.{}.{}", service, lower(region), domain);
  }
  return fail({.code = "unknown-endpoint",
               .subject = "--oci-endpoint-url",
               .message = fmt::format("no address is known for region `{}` of tenancy `{}`",
                                      abbreviate(region), abbreviate(tenancy, 30)),
               .remedy = "give `--oci-region`, such as `us-ashburn-1`, or `--oci-endpoint-url`"});
}

Finding oci_refusal(const HttpResponse& response, std::string_view doing) {
  std::string message = fmt::format("OCI would not {}: status {}", doing, response.status);
  const Result<Value> body = parse_json(make_source("reply", response.body));
  for (const char* key : {"code", "message"}) {
    if (body && body->find(key)) message += ", " + abbreviate(body->find(key)->text(), 200);
  }
  std::string remedy = "try again later";
  if (response.status == 401) remedy = "check the key, and that the clock is within 5 minutes";
  if (response.status == 403 || response.status == 404) remedy = "check the OCID and the policy";
  return {.code = "oci-refused",
          .subject = "oci",
          .message = std::move(message),
          .remedy = std::move(remedy)};
}

}  // namespace railyard
