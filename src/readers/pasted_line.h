// What shells, launchers and logs put around a tool's own lines.
#pragma once

#include <string_view>

namespace railyard {

// Without the time that a CI log, `kubectl logs --timestamps` or `ts` puts before each line.
std::string_view without_time_stamp(std::string_view line);

struct LabelledLine {
  std::string_view label;  // a host's name, a rank, or empty
  std::string_view text;
  bool indented = false;  // the label is
};

// Takes off a time stamp, and the label of `pdsh`, `clush`, `srun --label` or `mpirun
// --tag-output`. Any `word: ` looks like a label, so each reader must tell its tool's own keys from
// labels.
LabelledLine split_label(std::string_view line);

// A shell's prompt, with or without a command: `$ `, `ada@login1:~$ ` or `[root@gpu001 ~]# `.
bool is_prompt(std::string_view line);

}  // namespace railyard
