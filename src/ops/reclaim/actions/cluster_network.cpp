// OCI's ListClusterNetworks, GetClusterNetwork and TerminateClusterNetwork.
#include <fmt/core.h>

#include "base/document/fields.h"
#include "base/document/json.h"
#include "base/encoding.h"
#include "base/format.h"
#include "base/text.h"
#include "http/url.h"
#include "ops/oci/oci_client.h"
#include "ops/reclaim/actions/releaser.h"

namespace railyard {
namespace {

constexpr std::string_view kNetworks = "/20160918/clusterNetworks";
constexpr int kMostPages = 100;

struct PoolFacts {
  int size = 0;
};

struct NetworkFacts {
  std::string id{};
  std::string name{};
  std::string state{};
  std::vector<PoolFacts> pools{};
  std::string etag{};

  bool is_going() const { return state == "TERMINATING" || state == "TERMINATED"; }
};

void describe(Fields& f, PoolFacts& pool) { f.field("size", pool.size, {.min = 0, .max = 1e6}); }

void describe(Fields& f, NetworkFacts& network) {
  f.field("id", network.id, kRequired);
  f.field("displayName", network.name);
  f.field("lifecycleState", network.state, kRequired);
  f.field("instancePools", network.pools);
}

tl::unexpected<Findings> wrong_network(std::string message,
                                       std::string remedy = "check `--oci-cluster-network`") {
  return fail({.code = "wrong-cluster-network",
               .subject = "--oci-cluster-network",
               .message = std::move(message),
               .remedy = std::move(remedy)});
}

template <typename T>
Result<T> body_of(const Result<HttpResponse>& response, std::string_view doing) {
  if (!response) return fail(response.error());
  if (!response->succeeded()) return fail(oci_refusal(*response, doing));
  Result<T> body =
      parse_json(make_source("reply", response->body)).and_then([](const Value& value) {
        return from_value(value, T{}, "", UnknownKeys::kIgnore);
      });
  if (body) return body;
  return fail({.code = "bad-oci-reply",
               .subject = "--oci-endpoint-url",
               .message = "OCI's reply cannot be read: " + body.error().front().message,
               .remedy = "check `--oci-endpoint-url`"});
}

std::string path_of(const std::string& id) {
  return fmt::format("{}/{}", kNetworks, percent_encoded(id));
}

class NetworkReleaser : public Releaser {
 public:
  NetworkReleaser(ClusterNetworkChoice choice, OciOptions oci, std::unique_ptr<OciClient> client)
      : choice_(std::move(choice)), oci_(std::move(oci)), client_(std::move(client)) {}

  std::string action(const ReleaseTarget& target) const override {
    return fmt::format("terminate the cluster network {}", printable(target.id));
  }

  Result<ReleaseTarget> find() override {
    const Result<std::string> id = choice_.id.empty() ? id_by_name() : choice_.id;
    return id.and_then([&](const std::string& found) { return get(found); })
        .and_then([&](const NetworkFacts& network) { return as_target(network); });
  }

  ReleaseAnswer release(const ReleaseTarget& target) override {
    const Result<HttpResponse> response =
        client_->send({"DELETE", path_of(target.id), {{"if-match", target.version}}});
    if (!response) return {.findings = response.error()};
    if (response->succeeded()) return {ReleaseProgress::kUnderWay};
    ReleaseAnswer answer{.findings = {oci_refusal(*response, "terminate the cluster network")}};
    if (response->status < 500) answer.progress = ReleaseProgress::kUntouched;
    return answer;
  }

  Result<ReleaseProgress> progress(const std::string& id) override {
    return get(id).map([](const NetworkFacts& network) {
      if (network.state == "TERMINATED") return ReleaseProgress::kDone;
      return network.is_going() ? ReleaseProgress::kUnderWay : ReleaseProgress::kUntouched;
    });
  }

 private:
  Result<NetworkFacts> get(const std::string& id) {
    const Result<HttpResponse> response = client_->send({.url = path_of(id)});
    Result<NetworkFacts> network = body_of<NetworkFacts>(response, "describe the cluster network");
    if (network) network->etag = response->header("etag");
    return network;
  }

  Result<std::vector<NetworkFacts>> list_by_name() {
    const Result<std::string> compartment =
        choice_.compartment.empty() ? read_instance_metadata(oci_, "instance/compartmentId")
                                    : choice_.compartment;
    if (!compartment) return fail(compartment.error());
    const std::string first = fmt::format("{}?compartmentId={}&displayName={}", kNetworks,
                                          query_encoded(*compartment), query_encoded(choice_.name));
    std::vector<NetworkFacts> named;
    std::string page;
    for (int pages = 0; pages < kMostPages; ++pages) {
      const Result<HttpResponse> response =
          client_->send({.url = page.empty() ? first : first + "&page=" + query_encoded(page)});
      const auto some = body_of<std::vector<NetworkFacts>>(response, "list cluster networks");
      if (!some) return fail(some.error());
      for (const NetworkFacts& network : *some) {
        if (network.name == choice_.name) named.push_back(network);
      }
      page = response->header("opc-next-page");
      if (page.empty()) return named;
    }
    return wrong_network("OCI's list of cluster networks does not end", "give its OCID");
  }

  // Earlier networks of the name stay listed for a while after their end.
  Result<std::string> id_by_name() {
    Result<std::vector<NetworkFacts>> named = list_by_name();
    if (!named) return fail(named.error());
    if (named->empty()) {
      return wrong_network(
          fmt::format("the compartment has no cluster network `{}`", choice_.name),
          "check `--oci-compartment` and the policy: in Terraform, set `allow_reclaim`");
    }
    const std::string any = named->front().id;
    std::erase_if(*named, [](const NetworkFacts& network) { return network.is_going(); });
    if (named->size() <= 1) return named->empty() ? any : named->front().id;
    return wrong_network(
        fmt::format("{} cluster networks are named `{}`", named->size(), choice_.name),
        "give the right one's OCID to `--oci-cluster-network`");
  }

  Result<ReleaseTarget> as_target(const NetworkFacts& network) const {
    if (network.name != choice_.name) {
      return wrong_network(fmt::format("the cluster network is `{}`, and the design's is `{}`",
                                       abbreviate(network.name), choice_.name));
    }
    if (network.is_going()) return ReleaseTarget{.id = network.id, .gone = true};
    int64_t nodes = 0;
    for (const PoolFacts& pool : network.pools) nodes += pool.size;
    if (nodes != choice_.nodes) {
      return wrong_network(fmt::format("the cluster network has {}, and the design {}",
                                       counted(nodes, "node"), format_integer(choice_.nodes)),
                           "plan again for the cluster as it is");
    }
    if (network.state != "RUNNING") {
      return fail(reason_to_keep("network-not-running",
                                 "the cluster network is " + abbreviate(network.state)));
    }
    if (network.etag.empty()) return wrong_network("OCI gave no etag for the cluster network");
    return ReleaseTarget{network.id, network.etag};
  }

  ClusterNetworkChoice choice_;
  OciOptions oci_;
  std::unique_ptr<OciClient> client_;
};

}  // namespace

Result<std::unique_ptr<Releaser>> cluster_network_releaser(ClusterNetworkChoice choice,
                                                           const OciOptions& oci,
                                                           const ReclaimSurroundings& around) {
  Result<std::unique_ptr<OciClient>> client = OciClient::open("iaas", oci, around.now);
  if (!client) return fail(client.error());
  return std::make_unique<NetworkReleaser>(std::move(choice), oci, std::move(*client));
}

}  // namespace railyard
