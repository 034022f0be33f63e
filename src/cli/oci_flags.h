// The flags of every command that calls OCI.
#pragma once

#include <vector>

#include "cli/command.h"
#include "ops/oci/oci_options.h"

namespace railyard {

std::vector<Option> oci_flags();

// Opens no file and no connection.
Result<OciOptions> read_oci_flags(const Arguments& arguments);

}  // namespace railyard
