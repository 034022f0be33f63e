// What in a Terraform plan or state endangers training data and weights.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "check/finding_policy.h"
#include "readers/terraform/references.h"

namespace railyard {

struct AuditCode {
  std::string_view code;
  std::string_view title;
  std::string_view danger;
  std::string_view remedy;  // in general; a finding names the attribute
  std::string_view score;   // from 0 to 10, as GitHub ranks security alerts; empty for a doubt
};

std::span<const AuditCode> audit_codes();

struct UnjudgedResource {
  const TerraformResource* resource;
  std::string_view reason;  // follows "because"
};

// It points into the file that was audited. Each managed resource is judged or unjudged.
struct Audit {
  Findings findings{};  // errors first
  int64_t ignored = 0;
  bool passed = true;
  TerraformResources judged{};
  std::vector<UnjudgedResource> unjudged{};
  std::vector<std::string> notes{};  // what no setting can change, or the file cannot show
};

Audit audit(const TerraformFile& file, const FindingPolicy& policy);

// SARIF 2.1.0, with each property that GitHub's code scanning requires.
std::string audit_sarif(const Audit& result);

}  // namespace railyard
