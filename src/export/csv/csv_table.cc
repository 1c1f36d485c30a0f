#include "export/csv/csv_table.h"

#include <algorithm>
#include <cmath>
#include <cstdio>

#include "absl/strings/str_cat.h"

namespace aclprof {

// Most of a row's cells, so they get their room at once.
[[gnu::flatten]] void CsvCells::operator()(const schema::Metrics& metrics) {
  out.Append(metrics.columns.size() * (kNumberBytes + 1), [metrics](char* at) {
    for (size_t i = metrics.values.size(); i < metrics.columns.size(); ++i)
      at = std::copy_n("N/A,", 4, at);
    const MetricColumn* column = metrics.columns.data();
    for (const double value : metrics.values) {
      const MetricUnit unit = (column++)->unit;
      const bool whole = unit == MetricUnit::kCycles || unit == MetricUnit::kCount;
      at = whole && std::abs(value) < 1e18 ? WriteNumber(at, static_cast<int64_t>(value))
                                           : WriteNumber(at, Decimal{value});
      *at++ = ',';
    }
    return at;
  });
}

absl::Status CsvGroup::Close() {
  absl::Status status;
  for (CsvFile* file : files_) status.Update(file->Close());
  return status;
}

CsvFile::CsvFile(CsvGroup& group, std::string name, Naming naming)
    : target_(group.target_),
      name_(std::move(name)),
      naming_(target_.stamp.empty() ? Naming::kPlain : naming),
      wanted_(target_.tables.empty() ||
              std::count(target_.tables.begin(), target_.tables.end(), name_) != 0),
      sorter_(target_.directory / absl::StrCat(".", name_, ".sorting")) {
  group.files_.push_back(this);
  for (const DeviceInfo& device : target_.devices)
    first_device_ = std::min(first_device_, device.id);
}

void CsvFile::SetHeader(const schema::ColumnList& columns) {
  header_.clear();
  for (const schema::Column& column : columns) absl::StrAppend(&header_, column.name, ",");
  header_.back() = '\n';
}

absl::Status CsvFile::Close() {
  status_.Update(sorter_.Drain([&](std::string_view row) { Row() << row; }));
  if (file_) status_.Update(file_->Close());
  return status_;
}

std::filesystem::path CsvFile::PathOf(std::optional<uint64_t> slice) const {
  if (naming_ == Naming::kPlain) return target_.directory / (name_ + ".csv");
  return target_.directory / absl::StrCat(name_, slice ? absl::StrCat("_slice_", *slice) : "", "_",
                                          target_.stamp, ".csv");
}

void CsvFile::StartSlice() {
  const uint64_t slice = rows_ / kSliceRows;
  if (slice != 0) {
    if (naming_ == Naming::kPlain) return;
    status_.Update(file_->Close());
    if (slice == 1 && std::rename(file_->path().c_str(), PathOf(0).c_str()) != 0) {
      status_.Update(FileError("rename", file_->path()));
    }
  }
  file_.emplace(PathOf(slice == 0 ? std::nullopt : std::optional(slice)));
  file_->text() << header_;
}

}  // namespace aclprof
