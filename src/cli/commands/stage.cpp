#include "ops/transfer/stage.h"

#include <fmt/core.h>

#include "base/format.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/transfer_support.h"

namespace railyard {
namespace {

std::string summary(const StagedDataset& staged, const FileStore& to) {
  std::string text = fmt::format("{} has the dataset: {}, {}.\n", printable(to.path()),
                                 counted(staged.files, "file"), format_bytes(staged.bytes * kByte));
  if (staged.copied_files == staged.files && staged.removed_files == 0) return text;
  return text + fmt::format("Copied {} ({}) and removed {}; the rest was there already.\n",
                            format_integer(staged.copied_files),
                            format_bytes(staged.copied_bytes * kByte),
                            format_integer(staged.removed_files));
}

Outcome run_stage(const Arguments& arguments) {
  TransferFlags flags(arguments);
  const auto from = flags.store("FROM", *arguments.one("FROM"));
  const auto to = flags.store("TO", *arguments.one("TO"));
  flags.check_route(*from, *to, /*may_be_missing=*/false);
  if (flags.findings().empty() && to->is_remote()) {
    flags.reject("TO", "a dataset is staged to a local folder", "upload one with `rclone copy`");
  } else if (flags.findings().empty() && (lies_within(*to, *from) || lies_within(*from, *to))) {
    flags.reject("TO", "one of the two folders lies within the other", "give another destination");
  }
  if (!flags.findings().empty()) return failure(flags.findings());
  const Result<StagedDataset> staged = stage_dataset(
      *from, *to, {.quick = arguments.has("--quick"), .force = arguments.has("--force")});
  if (!staged) {
    if (has_code(staged.error(), kOtherDataset)) return failure(staged.error());
    const bool is_empty = has_code(staged.error(), kEmptyDataset);
    return {.code = is_empty ? ExitCode::kNothingApplies : transfer_exit_code(staged.error()),
            .findings = staged.error()};
  }
  return {.text = summary(*staged, *to),
          .json = Value::map({{"from", from->path()},
                              {"to", to->path()},
                              {"files", staged->files},
                              {"size_bytes", staged->bytes},
                              {"copied_files", staged->copied_files},
                              {"copied_bytes", staged->copied_bytes},
                              {"removed_files", staged->removed_files}})};
}

}  // namespace

Command stage_command() {
  return {.name = "stage",
          .summary = "Copy a dataset to a node's own drives, with checksums and resumption",
          .example = "srun railyard stage /mnt/shared/data /mnt/scratch/data",
          .options = with_transfer_options(
              {{"FROM", "", "a folder or an rclone remote", true},
               {"TO", "", "a local folder, which gets what FROM holds", true},
               {"--quick", "", "do not read back the files that an earlier run copied"},
               {"--force", "", "replace a copy in TO that was staged from another source"}}),
          .run = run_stage};
}

}  // namespace railyard
