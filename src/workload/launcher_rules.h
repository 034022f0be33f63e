// Layouts that a framework has every feature for, and that its launcher still refuses with some
// models. They can be priced, since a fork or a later release may run them, but a search passes
// over them.
#pragma once

#include <string_view>
#include <vector>

#include "base/finding.h"
#include "workload/job.h"
#include "workload/search/layout_choices.h"

namespace railyard {

struct LauncherRule;

// Every layer is one block, and Megatron-LM trains it with `pretrain_mamba.py`.
bool is_mamba_stack(const ModelShape& model);

// A warning for each rule of the job's own software that the layout breaks.
Findings launcher_refusals(const Job& job, const Layout& layout);
// The same, if it is started with the software that the catalog knows as `launcher`.
Findings launcher_refusals(const Job& job, const Layout& layout, std::string_view launcher);

// The rules that a search keeps to: all but those that the spec's own choices must break.
class LauncherFilter {
 public:
  LauncherFilter(const Job& job, const LayoutChoices& choices);

  // `job` is the one that it was made for.
  bool allows(const Job& job, const Layout& layout) const;

 private:
  std::vector<const LauncherRule*> rules_;
};

}  // namespace railyard
