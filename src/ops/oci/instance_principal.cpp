#include <fmt/core.h>

#include "base/document/json.h"
#include "base/encoding.h"
#include "base/text.h"
#include "http/url.h"
#include "ops/oci/identity.h"

namespace railyard {
namespace {

struct InstancePapers {
  CertificateFacts certificate;
  CertificateFacts intermediate;
  RsaKey key;
};

tl::unexpected<Findings> no_identity(std::string message) {
  return fail({.code = "no-identity",
               .subject = "--oci-auth",
               .message = std::move(message),
               .remedy = "check `--oci-metadata-url` and `--oci-auth-url`"});
}

Result<CertificateFacts> certificate_at(const OciOptions& options, std::string_view path) {
  return read_instance_metadata(options, path).and_then([&](const std::string& pem) {
    return read_certificate(pem, path);
  });
}

// Read anew for each token, since OCI replaces them several times a day.
Result<InstancePapers> read_papers(const OciOptions& options) {
  const Result<CertificateFacts> certificate = certificate_at(options, "identity/cert.pem");
  if (!certificate) return fail(certificate.error());
  const Result<std::string> pem = read_instance_metadata(options, "identity/key.pem");
  if (!pem) return fail(pem.error());
  const Result<RsaKey> key = RsaKey::from_pem(*pem, "", "identity/key.pem");
  if (!key) return fail(key.error());
  const Result<CertificateFacts> signer = certificate_at(options, "identity/intermediate.pem");
  if (!signer) return fail(signer.error());
  return InstancePapers{*certificate, *signer, *key};
}

Result<std::string> tenancy_of(const CertificateFacts& certificate) {
  for (const std::string_view prefix : {"opc-tenant:", "opc-identity:"}) {
    for (const std::string& value : certificate.subject) {
      if (value.starts_with(prefix)) return value.substr(prefix.size());
    }
  }
  return no_identity("the instance's certificate names no tenancy");
}

Result<std::string> region_of(const OciOptions& options) {
  if (!options.region.empty()) return options.region;
  return read_instance_metadata(options, "instance/region").map([](const std::string& given) {
    // The two oldest regions answer with their airports' codes.
    if (given == "phx") return std::string("us-phoenix-1");
    return given == "iad" ? std::string("us-ashburn-1") : given;
  });
}

// The parser's own findings would quote the text, which is secret.
Value member_of(const std::string& json, std::string_view key) {
  const Result<Value> parsed = parse_json(make_source("reply", json));
  return parsed && parsed->find(key) ? *parsed->find(key) : Value();
}

Result<Seconds> expiry_of(const std::string& token) {
  const std::vector<std::string_view> parts = split(token, '.');
  const Value expiry = parts.size() == 3 ? member_of(from_base64(parts[1]), "exp") : Value();
  if (!expiry.is_number()) return no_identity("OCI's reply holds no token with a time limit");
  return expiry.number() * kSecond;
}

Result<std::string> request_token(const OciOptions& options, const InstancePapers& papers,
                                  const OciIdentity& session, Seconds now) {
  const Result<std::string> endpoint = options.auth_endpoint.empty()
                                           ? oci_endpoint("auth", session.region, session.tenancy)
                                           : options.auth_endpoint;
  if (!endpoint) return fail(endpoint.error());
  const Value body =
      Value::map({{"certificate", base64(papers.certificate.der)},
                  {"publicKey", base64(session.signer.key.public_der())},
                  {"intermediateCertificates", Value::list({base64(papers.intermediate.der)})}});
  const OciSigner signer{session.tenancy + "/fed-x509/" + papers.certificate.fingerprint,
                         papers.key, false};
  const Result<HttpResponse> response =
      signed_for_oci({"POST", url_under(*endpoint, "/v1/x509"), {}, write_json(body)}, signer, now)
          .and_then([&](const HttpCall& call) { return send_http(call, options.http); });
  if (!response) return fail(response.error());
  if (!response->succeeded()) return fail(oci_refusal(*response, "give this instance a token"));
  return member_of(response->body, "token").text();
}

}  // namespace

Result<std::string> read_instance_metadata(const OciOptions& options, std::string_view path) {
  return fetch_http({.url = url_under(options.metadata_url, fmt::format("/{}", path)),
                     .headers = {{"authorization", "Bearer Oracle"}}},
                    {.timeout = std::min(options.http.timeout, 5 * kSecond), .largest_reply = kMB})
      .map([](const std::string& text) { return std::string(trim(text)); });
}

Result<OciIdentity> federate_instance(const OciOptions& options, Seconds now) {
  const Result<InstancePapers> papers = read_papers(options);
  if (!papers) return fail(papers.error());
  const Result<std::string> tenancy = tenancy_of(papers->certificate);
  if (!tenancy) return fail(tenancy.error());
  const Result<std::string> region = region_of(options);
  if (!region) return fail(region.error());
  OciIdentity session{{"", RsaKey::generate()}, *tenancy, *region};
  const Result<std::string> token = request_token(options, *papers, session, now);
  if (!token) return fail(token.error());
  const Result<Seconds> expires = expiry_of(*token);
  if (!expires) return fail(expires.error());
  session.signer.key_id = "ST$" + *token;
  session.expires = *expires;
  return session;
}

}  // namespace railyard
