// Copies a dataset to a folder of this host.
#pragma once

#include "ops/transfer/file_store.h"

namespace railyard {

inline constexpr const char* kEmptyDataset = "empty-dataset";
inline constexpr const char* kOtherDataset = "other-dataset";

struct StageOptions {
  bool quick = false;  // the files that are there already are not read and checked
  bool force = false;  // a copy of another source may lose files
};

struct StagedDataset {
  int64_t files = 0;
  int64_t bytes = 0;
  int64_t copied_files = 0;  // the others were there already
  int64_t copied_bytes = 0;
  int64_t removed_files = 0;  // that an earlier run had copied, and the source no longer has
};

// A new `to` appears in one step. In one that exists each file does, and the manifest is absent
// until all have.
Result<StagedDataset> stage_dataset(const FileStore& from, const FileStore& to,
                                    const StageOptions& options);

}  // namespace railyard
