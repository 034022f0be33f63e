#include "check/verify/strange_hosts.h"

#include <fmt/core.h>

#include "base/encoding.h"
#include "base/format.h"
#include "base/text.h"
#include "readers/hostlist.h"

namespace railyard {

void StrangeHosts::add(std::string_view host, const EvidenceFile& file) {
  const std::string name = host.empty() ? host_of_folder(file.path) : std::string(host);
  if (name.empty()) {
    nameless_files_.insert(file.path);
    return;
  }
  if (hosts_.empty()) first_file_ = file.path;
  hosts_.insert(name);
}

Findings StrangeHosts::findings() const {
  Findings findings;
  if (!hosts_.empty()) {
    const std::string list = abbreviate(compress_hostlist({hosts_.begin(), hosts_.end()}), 200);
    findings.push_back({.code = "unknown-host",
                        .subject = list,
                        .message = fmt::format("the design has no node for {}: `{}`",
                                               counted(std::ssize(hosts_), "host"), list),
                        .remedy =
                            "leave out what is not of this cluster; or give the site's names as "
                            "`cluster.host_names`, and plan again",
                        .location = {make_source(first_file_, "")}});
  }
  if (!nameless_files_.empty()) {
    const std::string& first = *nameless_files_.begin();
    const int64_t more = std::ssize(nameless_files_) - 1;
    findings.push_back({.code = "unknown-host",
                        .subject = first,
                        .message = fmt::format(
                            "nothing tells which of the design's nodes this file is of{}",
                            more > 0 ? fmt::format(" (and {})", counted(more, "more file")) : ""),
                        .remedy = "keep a node's files as `nodes/HOST/FILE`",
                        .location = {make_source(first, "")}});
  }
  return findings;
}

}  // namespace railyard
