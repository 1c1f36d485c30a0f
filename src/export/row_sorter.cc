#include "export/row_sorter.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <queue>
#include <tuple>

#include "absl/strings/str_cat.h"
#include "base/status_macros.h"

namespace aclprof {
namespace {

constexpr size_t kRunBytes = 4 << 20;

}  // namespace

RowSorter::RowSorter(std::filesystem::path scratch) : scratch_path_(std::move(scratch)) {
  scratch_path_ += absl::StrCat(".", getpid());
}

TextBuffer& RowSorter::Add(SortKey key) {
  if (text_.size() + rows_.size() * sizeof(Row) >= kRunBytes) SpillRun();
  rows_.push_back({{key.first, key.second}, static_cast<uint32_t>(text_.size()), 0});
  return text_;
}

absl::Status RowSorter::Drain(absl::FunctionRef<void(std::string_view)> take) {
  absl::Status status;
  if (scratch_) {
    SpillRun();
    status = MergeRuns(take);
  } else {
    Sort();
    for (const Row& row : rows_) take(text_.view().substr(row.offset, row.size));
  }
  Clear();
  return status;
}

void RowSorter::Clear() {
  rows_.clear();
  text_.clear();
  run_bytes_.clear();
  if (!scratch_) return;
  scratch_.reset();
  std::error_code ignored;
  std::filesystem::remove(scratch_path_, ignored);
}

void RowSorter::Sort() {
  size_t end = text_.size();
  for (auto row = rows_.rbegin(); row != rows_.rend(); end = row++->offset) {
    row->size = end - row->offset;
  }
  std::stable_sort(rows_.begin(), rows_.end(), [](const Row& a, const Row& b) {
    return std::tie(a.key[0], a.key[1]) < std::tie(b.key[0], b.key[1]);
  });
}

void RowSorter::SpillRun() {
  if (!scratch_) scratch_.emplace(scratch_path_);
  Sort();
  for (const Row& row : rows_) {
    scratch_->text() << AsText(BytesOf(row)) << text_.view().substr(row.offset, row.size);
    scratch_->Spill();
  }
  run_bytes_.push_back(text_.size() + rows_.size() * sizeof(Row));
  rows_.clear();
  text_.clear();
}

absl::Status RowSorter::MergeRuns(absl::FunctionRef<void(std::string_view)> take) {
  RETURN_IF_ERROR(scratch_->Close());
  ASSIGN_OR_RETURN(const MappedFile file, MappedFile::Open(scratch_path_));
  using Head = std::tuple<int64_t, int64_t, size_t, size_t>;  // Key, position, end of the run.
  std::priority_queue<Head, std::vector<Head>, std::greater<>> heads;
  const auto push = [&](size_t at, size_t end) {
    if (at == end) return;
    const auto row = Load<Row>(&file.bytes()[at]);
    heads.emplace(row.key[0], row.key[1], at, end);
  };
  size_t begin = 0;
  for (const size_t bytes : run_bytes_) {
    push(begin, begin + bytes);
    begin += bytes;
  }
  for (size_t resident = 0; !heads.empty();) {
    const auto [major, minor, at, end] = heads.top();
    heads.pop();
    const size_t size = Load<Row>(&file.bytes()[at]).size;
    take(file.text().substr(at + sizeof(Row), size));
    push(at + sizeof(Row) + size, end);
    resident += sizeof(Row) + size;
    if (resident >= kRunBytes) {
      madvise(const_cast<uint8_t*>(file.bytes().data()), file.bytes().size(), MADV_DONTNEED);
      resident = 0;
    }
  }
  return absl::OkStatus();
}

}  // namespace aclprof
