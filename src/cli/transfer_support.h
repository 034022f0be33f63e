// What `checkpoint` and `stage` share: their flags, their failures, and watching.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <vector>

#include "base/document/fields.h"
#include "base/text_table.h"
#include "cli/command.h"
#include "ops/transfer/file_store.h"

namespace railyard {

// A command's own options, and then `--bandwidth` and `--rclone`.
std::vector<Option> with_transfer_options(std::vector<Option> options);
std::vector<Option> with_watch_options(std::vector<Option> options,
                                       std::string_view usual_interval);

// Reads flags, and gathers what is wrong with them.
class TransferFlags {
 public:
  explicit TransferFlags(const Arguments& arguments);

  template <typename T>
  void number(const char* flag, T& into, const Rule& rule) {
    if (arguments_.has(flag)) read_into({arguments_.value(flag), flag, rule, findings_}, into);
  }
  std::optional<Seconds> duration(const char* flag);
  std::unique_ptr<FileStore> store(const char* name, const std::string& place);
  void check_exists(const char* name, const FileStore& store);
  void check_route(const FileStore& from, const FileStore& to, bool may_be_missing);
  void reject(const char* flag, std::string message, std::string remedy);

  const Findings& findings() const { return findings_; }

 private:
  const Arguments& arguments_;
  Findings findings_;
  TransferOptions options_;
};

// A table of checkpoints: the name, a word for what became of it, a size, and the reason.
class CheckpointTable {
 public:
  CheckpointTable(std::string word_heading, std::string size_heading);

  // A long reason takes several rows.
  void add(std::string_view name, std::string_view word, std::string size, std::string_view reason);
  std::string render() const { return table_.render(); }

 private:
  TextTable table_{"llrl"};
};

// Damage is a fault, a format that we cannot read is bad input, and the rest is the surroundings'.
ExitCode transfer_exit_code(const Findings& findings);

// Runs passes until SIGINT or SIGTERM, more slowly after a failure, and prints each finding as it
// first appears. Returns the last pass's outcome, as a success.
Outcome watch_passes(Seconds interval, const std::function<Outcome()>& pass);

}  // namespace railyard
