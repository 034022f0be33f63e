// The two ways to be known to OCI: a user's API key, and an instance's own certificate.
#pragma once

#include <map>
#include <optional>
#include <string>

#include "ops/oci/oci_options.h"
#include "ops/oci/signing.h"

namespace railyard {

struct OciIdentity {
  OciSigner signer;
  std::string tenancy;
  std::string region;
  std::optional<Seconds> expires{};
};

// The settings of `options.profile` in a configuration file's text, with those that it inherits
// from DEFAULT. It opens nothing.
using OciSettings = std::map<std::string, std::string>;
Result<OciSettings> read_oci_profile(const OciOptions& options, std::string_view text);

// From a profile of the configuration file that Oracle's own tools read.
Result<OciIdentity> read_api_key(const OciOptions& options);

// Trades the certificate that the metadata service holds for a short-lived token.
Result<OciIdentity> federate_instance(const OciOptions& options, Seconds now);

// A path of the metadata service, such as `instance/id` or `instance/compartmentId`.
Result<std::string> read_instance_metadata(const OciOptions& options, std::string_view path);

// `https://SERVICE.REGION.DOMAIN`. The domain is that of the realm in the tenancy's OCID.
Result<std::string> oci_endpoint(std::string_view service, const std::string& region,
                                 const std::string& tenancy);

// An `oci-refused` that gives the status, and the code and message in the body.
Finding oci_refusal(const HttpResponse& response, std::string_view doing);

}  // namespace railyard
