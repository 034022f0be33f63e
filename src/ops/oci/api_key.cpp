#include <filesystem>
#include <map>

#include <fmt/core.h>

#include "base/files.h"
#include "base/text.h"
#include "ops/oci/identity.h"

namespace railyard {
namespace {

// No message points into the file, since the line shown could hold a pass phrase.
Finding bad_config(const OciOptions& options, std::string_view what, std::string remedy) {
  return {.code = "bad-oci-config",
          .subject = "--oci-config",
          .message = fmt::format("`{}` {}", printable(options.config_file), what),
          .remedy = std::move(remedy)};
}

// Oracle's console offers the line with `# TODO` after it, which people leave there.
std::string key_path(const OciOptions& options, std::string_view written) {
  written = trim(written.substr(0, written.find(" #")));
  if (written.starts_with("~/")) return options.home + std::string(written.substr(1));
  const std::filesystem::path beside =
      std::filesystem::path(options.config_file).parent_path() / written;
  std::error_code ignored;
  return std::filesystem::exists(written, ignored) ? std::string(written) : beside.string();
}

}  // namespace

Result<OciSettings> read_oci_profile(const OciOptions& options, std::string_view text) {
  std::map<std::string, OciSettings> profiles;
  OciSettings* current = nullptr;
  int number = 0;
  for (const std::string_view whole : split(text, '\n')) {
    ++number;
    const std::string_view line = trim(whole);
    const size_t sign = line.find_first_of("=:");
    if (line.empty() || line.starts_with('#') || line.starts_with(';')) continue;
    if (line.starts_with('[') && line.find(']') != std::string_view::npos) {
      current = &profiles[std::string(trim(line.substr(1, line.find(']') - 1)))];
    } else if (current && sign != std::string_view::npos) {
      (*current)[lower(trim(line.substr(0, sign)))] = trim(line.substr(sign + 1));
    } else {
      return fail(bad_config(options, fmt::format("cannot be read at line {}", number),
                             "write `[DEFAULT]`, and then lines of `name=value`"));
    }
  }
  if (!profiles.contains(options.profile)) {
    std::vector<std::string> names;
    names.reserve(profiles.size());
    for (const auto& profile : profiles) names.push_back('`' + abbreviate(profile.first) + '`');
    return fail(bad_config(options, fmt::format("has no profile `{}`", abbreviate(options.profile)),
                           names.empty() ? "make one with `oci setup config`"
                                         : "give `--oci-profile` " + list_in_words(names, "or")));
  }
  OciSettings settings = profiles[options.profile];
  settings.insert(profiles["DEFAULT"].begin(), profiles["DEFAULT"].end());
  return settings;
}

Result<OciIdentity> read_api_key(const OciOptions& options) {
  const Result<Source> file = read_source(options.config_file, kMB);
  if (!file) return fail(file.error());
  Result<OciSettings> profile = read_oci_profile(options, (*file)->text);
  if (!profile) return fail(profile.error());
  OciSettings& settings = *profile;
  if (!options.region.empty()) settings["region"] = options.region;
  std::vector<std::string> missing;
  for (const std::string name : {"tenancy", "user", "fingerprint", "key_file", "region"}) {
    const bool needed = name != "region" || options.endpoint.empty();
    if (needed && settings[name].empty()) missing.push_back('`' + name + '`');
  }
  if (!missing.empty()) {
    return fail(bad_config(options,
                           fmt::format("lacks {} in profile `{}`", list_in_words(missing, "and"),
                                       abbreviate(options.profile)),
                           "copy the profile that OCI's console shows for the API key"));
  }
  const std::string path = key_path(options, settings["key_file"]);
  const Result<Source> pem = read_source(path, 64 * kKB);
  if (!pem) return fail(pem.error());
  const Result<RsaKey> key = RsaKey::from_pem((*pem)->text, settings["pass_phrase"], path);
  if (!key) return fail(key.error());
  const std::string id =
      join({settings["tenancy"], settings["user"], settings["fingerprint"]}, "/");
  return OciIdentity{{id, *key}, settings["tenancy"], settings["region"]};
}

}  // namespace railyard
