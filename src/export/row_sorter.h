#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <utility>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"
#include "export/text_file.h"

namespace aclprof {

using SortKey = std::pair<int64_t, int64_t>;

// A stable sort of any number of rows in a few MiB of memory. The rest waits in a scratch file.
class RowSorter {
 public:
  // The file gets our process id after its name, since two exports can share a folder.
  explicit RowSorter(std::filesystem::path scratch);
  ~RowSorter() { Clear(); }

  // The row is whatever is appended to the result before the next call.
  TextBuffer& Add(SortKey key);

  // Leaves the sorter empty.
  absl::Status Drain(absl::FunctionRef<void(std::string_view row)> take);
  void Clear();

 private:
  struct Row {
    int64_t key[2];
    uint32_t offset;
    uint32_t size;
  };

  void Sort();
  void SpillRun();
  absl::Status MergeRuns(absl::FunctionRef<void(std::string_view)> take);

  std::filesystem::path scratch_path_;
  std::vector<Row> rows_;
  TextBuffer text_;
  std::optional<TextFile> scratch_;  // Sorted runs, each row after its Row.
  std::vector<size_t> run_bytes_;
};

}  // namespace aclprof
