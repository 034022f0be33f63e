#include "cli/oci_flags.h"

#include <cstdlib>

#include "cli/flag_reader.h"
#include "http/url.h"

namespace railyard {
namespace {

constexpr const char* kMetadataService = "http://169.254.169.254/opc/v2";

std::string environment_or(const char* name, const std::string& otherwise) {
  const char* value = std::getenv(name);
  return value && *value != '\0' ? value : otherwise;
}

std::string address(const Arguments& arguments, const char* flag, const std::string& otherwise,
                    Findings& errors) {
  std::string text = arguments.one(flag).value_or(otherwise);
  if (const Result<Url> url = parse_url(text); !url && (arguments.has(flag) || !text.empty())) {
    errors.push_back(url.error().front());
    errors.back().subject = flag;
    errors.back().message.insert(0, std::string("for `") + flag + "`, ");
  }
  return text;
}

}  // namespace

std::vector<Option> oci_flags() {
  return {
      {"--oci-auth", "NAME",
       "how to sign in to OCI: api_key or instance_principal (default api_key)"},
      {"--oci-config", "FILE",
       "OCI's configuration, with the API key (default $OCI_CONFIG_FILE, or ~/.oci/config)"},
      {"--oci-profile", "NAME", "the profile to use in OCI's configuration (default DEFAULT)"},
      {"--oci-region", "NAME", "the OCI region to call (default the profile's or the instance's)"},
      {"--oci-endpoint-url", "URL", "the address of the OCI service (default the region's)"},
      {"--oci-auth-url", "URL", "where an instance gets its token from OCI (default the region's)"},
      {"--oci-metadata-url", "URL",
       "the instance's metadata service (default $OCI_METADATA_BASE_URL, or OCI's usual address)"},
      {"--oci-ca-file", "FILE", "the authorities to trust for OCI's TLS (default the system's)"}};
}

Result<OciOptions> read_oci_flags(const Arguments& arguments) {
  FlagReader flags(arguments);
  OciOptions options{.home = environment_or("HOME", "")};
  flags.read("--oci-auth", options.auth);
  options.config_file =
      arguments.one("--oci-config")
          .value_or(environment_or("OCI_CONFIG_FILE", options.home + "/.oci/config"));
  options.profile = arguments.one("--oci-profile").value_or(options.profile);
  options.region = arguments.one("--oci-region").value_or("");
  options.endpoint = address(arguments, "--oci-endpoint-url", "", flags.errors);
  options.auth_endpoint = address(arguments, "--oci-auth-url", "", flags.errors);
  options.metadata_url =
      address(arguments, "--oci-metadata-url",
              environment_or("OCI_METADATA_BASE_URL", kMetadataService), flags.errors);
  options.http.ca_file = arguments.one("--oci-ca-file").value_or("");
  if (!flags.errors.empty()) return fail(flags.errors);
  return options;
}

}  // namespace railyard
