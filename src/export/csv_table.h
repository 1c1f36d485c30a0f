#pragma once

#include <optional>
#include <string>

#include "export/escape.h"
#include "export/exporter.h"
#include "export/row_sorter.h"

namespace aclprof {

// A stream's or a task's id, which a table that was read can lack.
struct IdCell {
  uint32_t id;
};
inline TextBuffer& operator<<(TextBuffer& out, IdCell cell) {
  return cell.id == kUnset ? out << "N/A" : out << cell.id;
}

// Unix microseconds. The vendor's tab after them keeps spreadsheets from rounding.
struct CsvTime {
  int64_t unix_ns;
};
inline TextBuffer& operator<<(TextBuffer& out, CsvTime time) {
  return out << Thousandths{time.unix_ns} << '\t';
}

// One table, under the vendor's file names. A table without rows gets no file.
//
// A row is whatever is appended to the buffer that a Row function returns, with its line end.
class CsvTable {
 public:
  enum class Naming : uint8_t { kStamped, kPlain };  // Only a stamped table is cut into slices.
  static constexpr uint64_t kSliceRows = 1'000'000;

  CsvTable(const ExportTarget& target, std::string name, std::string header,
           Naming naming = Naming::kStamped);

  bool wanted() const { return wanted_; }
  CsvTime Time(int64_t host_ns) const { return {UnixNs(target_.capture, host_ns)}; }

  TextBuffer& Row() {
    if (rows_ % kSliceRows == 0) [[unlikely]] {
      StartSlice();
    }
    ++rows_;
    if (wanted_) {
      file_->Spill();
    } else {
      file_->text().clear();
    }
    return file_->text();
  }
  // These follow all that came through Row.
  TextBuffer& SortedRow(SortKey key) { return wanted_ ? sorter_.Add(key) : Row(); }
  void ForgetSortedRows() { sorter_.Clear(); }
  // Devices come one after another, each one's rows in the order given.
  TextBuffer& DeviceRow(uint32_t device) {
    return device == first_device_ ? Row() : SortedRow({device, 0});
  }

  absl::Status Close();

 private:
  std::filesystem::path PathOf(std::optional<uint64_t> slice) const;
  void StartSlice();

  const ExportTarget& target_;
  std::string name_;
  std::string header_;
  Naming naming_;
  bool wanted_;
  uint32_t first_device_ = kNoDevice;
  uint64_t rows_ = 0;
  std::optional<TextFile> file_;
  RowSorter sorter_;
  absl::Status status_;
};

absl::Status CloseAll(std::initializer_list<CsvTable*> tables);

}  // namespace aclprof
