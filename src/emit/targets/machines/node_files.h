// What cloud-init and Ansible both put on every host, so that they bring it to the same state.
#pragma once

#include <string>

#include "emit/target.h"

namespace railyard {

struct Deployment;

// The folders `node/`, `slurm/` and `monitoring/`.
Emission node_files(const Design& design, const Deployment& deployment);

// The GPU software that `node/` installs where it is missing, as a phrase.
std::string baseline_in_words(const Design& design);

}  // namespace railyard
