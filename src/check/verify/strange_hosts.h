// Evidence for which the roster has no node. However much there is, and whichever checks meet it,
// it has one cause for the hosts that are named and one for the files that name none.
#pragma once

#include <set>
#include <string>

#include "base/natural_order.h"
#include "check/verify/evidence.h"

namespace railyard {

class StrangeHosts {
 public:
  // `host` is empty if the file does not name it.
  void add(std::string_view host, const EvidenceFile& file);
  Findings findings() const;

 private:
  std::set<std::string, NaturalOrder> hosts_;
  std::string first_file_;  // of those hosts
  std::set<std::string> nameless_files_;
};

}  // namespace railyard
