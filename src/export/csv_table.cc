#include "export/csv_table.h"

#include <algorithm>
#include <cstdio>

#include "absl/strings/str_cat.h"

namespace aclprof {

CsvTable::CsvTable(const ExportTarget& target, std::string name, std::string header, Naming naming)
    : target_(target),
      name_(std::move(name)),
      header_(std::move(header)),
      naming_(naming),
      wanted_(target.tables.empty() ||
              std::count(target.tables.begin(), target.tables.end(), name_) != 0),
      sorter_(target.directory / absl::StrCat(".", name_, ".sorting")) {
  for (const DeviceInfo& device : target.devices)
    first_device_ = std::min(first_device_, device.id);
}

absl::Status CsvTable::Close() {
  status_.Update(sorter_.Drain([&](std::string_view row) { Row() << row; }));
  if (file_ && wanted_) status_.Update(file_->Close());
  return status_;
}

std::filesystem::path CsvTable::PathOf(std::optional<uint64_t> slice) const {
  if (naming_ == Naming::kPlain) return target_.directory / (name_ + ".csv");
  return target_.directory / absl::StrCat(name_, slice ? absl::StrCat("_slice_", *slice) : "", "_",
                                          target_.stamp, ".csv");
}

void CsvTable::StartSlice() {
  const uint64_t slice = rows_ / kSliceRows;
  if (slice != 0) {
    if (naming_ == Naming::kPlain || !wanted_) return;
    status_.Update(file_->Close());
    if (slice == 1 && std::rename(file_->path().c_str(), PathOf(0).c_str()) != 0) {
      status_.Update(FileError("rename", file_->path()));
    }
  }
  file_.emplace(PathOf(slice == 0 ? std::nullopt : std::optional(slice)));
  file_->text() << header_ << '\n';
}

absl::Status CloseAll(std::initializer_list<CsvTable*> tables) {
  absl::Status status;
  for (CsvTable* table : tables) status.Update(table->Close());
  return status;
}

}  // namespace aclprof
