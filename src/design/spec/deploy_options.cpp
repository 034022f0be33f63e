#include "design/spec/deploy_options.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "base/digits.h"
#include "base/document/fields.h"
#include "base/text.h"
#include "design/deployment.h"
#include "readers/hostlist.h"

namespace railyard {
namespace {

constexpr int kMostShares = 1'000'000;

bool is_mount_point(std::string_view path) {
  return path.size() > 1 && path.starts_with('/') && printable(path) == path &&
         std::ranges::count(split(path, '/'), "..") == 0;
}

bool is_slurm_version(std::string_view version) {
  const std::vector<std::string_view> parts = split(version, '.');
  return parts.size() >= 2 && parts.size() <= 3 && parse_digits(parts[0]).value_or(0) >= 22 &&
         parts[1].size() == 2 && std::ranges::all_of(parts, [](std::string_view part) {
           return parse_digits(part).has_value();
         });
}

bool is_mail_address(std::string_view address) {
  const std::vector<std::string_view> parts = split(address, '@');
  return parts.size() == 2 && is_host_name(replace_all(std::string(parts[0]), "+", "")) &&
         is_host_name(parts[1]);
}

// These go into formats that have no way to quote, so they are held to what those formats allow.
void check_names(Fields& f, const DeployOptions& options) {
  const auto require = [&](std::string_view key, std::string_view given, bool holds,
                           std::string_view what, std::string remedy) {
    if (holds || !f.has(key)) return;
    f.reject(key, "bad-name",
             fmt::format("`deploy.{}`: `{}` is not {}", key, abbreviate(given), what),
             std::move(remedy));
  };
  const std::string name = cluster_name_from(options.cluster_name);
  require("cluster_name", options.cluster_name, name == options.cluster_name,
          "a name that Slurm, Kubernetes and a cloud all take", fmt::format("write `{}`", name));
  const std::string plain = "use letters, digits, `-`, `_` and `.`";
  require("controller", options.controller, is_host_name(options.controller), "a host name", plain);
  require("socket_interface", options.socket_interface, is_host_name(options.socket_interface),
          "an interface's name", plain);
  std::set<std::string_view> seen;
  for (const std::string& device : options.rdma_devices) {
    require("rdma_devices", device, is_host_name(device) && seen.insert(device).second,
            "the name of one more device", "list each once, as `ibstat -l` does");
  }
  for (const auto& [account, shares] : options.accounts) {
    require("accounts", account, is_host_name(account), "an account's name", plain);
    require("accounts", std::to_string(shares), shares > 0 && shares <= kMostShares,
            "a number of shares", "give each account from 1 to 1,000,000");
  }
  const std::string absolute = "give an absolute path on one line, such as `/mnt/shared`";
  require("shared_path", options.shared_path, is_mount_point(options.shared_path), "a mount point",
          absolute);
  require("scratch_path", options.scratch_path,
          is_mount_point(options.scratch_path) && options.scratch_path != options.shared_path,
          "a mount point of its own", "give an absolute path on one line, such as `/mnt/scratch`");
  require("shared_source", options.shared_source,
          options.shared_source.find(":/") != std::string::npos &&
              printable(options.shared_source) == options.shared_source,
          "a file system", "write `host:/export` for NFS, or `10.0.0.5@tcp:/name` for Lustre");
  require("slurm_version", options.slurm_version, is_slurm_version(options.slurm_version),
          "a release of Slurm from 22.05 on", "write it as `sinfo --version` does: `24.11`");
  require("alert_email", options.alert_email, is_mail_address(options.alert_email),
          "an e-mail address", "write one address, such as `ops@example.com`");
}

}  // namespace

void describe(Fields& f, IdleRule& rule) {
  f.field("below", rule.below, {.positive = true, .max = 0.5});
  f.quantity("after", rule.after, kInSeconds, {.min = 60, .max = kWeek / kSecond});
}

void describe(Fields& f, DeployOptions& options) {
  f.field("cluster_name", options.cluster_name, kOmitEmpty);
  f.field("controller", options.controller, kOmitEmpty);
  f.field("shared_path", options.shared_path);
  f.field("scratch_path", options.scratch_path);
  f.field("shared_source", options.shared_source, kOmitEmpty);
  f.field("data_path", options.data_path, kOmitEmpty);
  f.field("tokenizer", options.tokenizer, kOmitEmpty);
  f.field("checkpoint_path", options.checkpoint_path, kOmitEmpty);
  f.field("archive", options.archive, kOmitEmpty);
  f.field("program", options.program, kOmitEmpty);
  f.field("image", options.image, kOmitEmpty);
  f.field("rdma_devices", options.rdma_devices, kOmitEmpty);
  f.field("socket_interface", options.socket_interface, kOmitEmpty);
  f.field("slurm_version", options.slurm_version);
  f.field("accounts", options.accounts, kOmitEmpty);
  f.field("tags", options.tags, kOmitEmpty);
  f.field("alert_email", options.alert_email, kOmitEmpty);
  f.field("idle", options.idle);
  f.field("switch_os", options.switch_os);
  if (f.reading()) check_names(f, options);
}

void describe(Fields& f, PrivateLink& link) {
  f.quantity("rate", link.rate, kInGbps, {.min = 1, .max = 400});
  f.field("networks", link.networks, kRequired);
}

void describe(Fields& f, SecurityOptions& options) {
  f.field("admin_networks", options.admin_networks, kOmitEmpty);
  f.field("private_link", options.private_link);
}

}  // namespace railyard
