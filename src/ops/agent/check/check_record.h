// What the health check remembers between its runs; docs/operate/health-check.md has the format.
#pragma once

#include <string>
#include <vector>

#include "base/finding.h"
#include "ops/agent/readings.h"

namespace railyard {

struct CheckRecord {
  std::string reason{};          // of our drain, from just before it until the node is back
  bool seen_drained = false;     // at the last check, by anyone
  int passes = 0;                // in a row, since our drain
  std::vector<double> drains{};  // ours of the last day, in seconds since 1970
  std::string boot_id{};
  SeenXids xids{};                      // the fatal ones of this boot, which the kernel may drop
  std::vector<std::string> forgiven{};  // their marks

  // A reboot ends every Xid.
  void note_boot(const std::string& id);
  // Those in the log and those on record, with the forgiven ones no longer fatal.
  SeenXids reckon(SeenXids logged) const;
  void remember(const SeenXids& reckoned);
  void forgive_xids();
};

inline constexpr const char* kNotACheckRecord = "wrong-state-file";

// Blank if there is no such file. One that fails with `kNewerFormat` or `kNotACheckRecord` must not
// be written over.
Result<CheckRecord> load_check_record(const std::string& path);
Result<void> save_check_record(const std::string& path, const CheckRecord& record);

// Empty if it cannot be read.
std::string read_boot_id(const std::string& procfs);

}  // namespace railyard
