#pragma once

#include <optional>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "export/escape.h"
#include "export/row_sorter.h"
#include "export/schema/table.h"

namespace aclprof {

// The row sink of CSV. Each cell ends in a comma.
struct CsvCells {
  using Cache = absl::flat_hash_map<schema::RepeatKey, std::string>;

  void operator()(std::string_view /*name*/, const auto& value) { Write(value); }
  void operator()(const schema::Metrics& metrics);

  void Repeated(schema::RepeatKey key, const auto& columns) {
    std::string& cells = cache[key];
    if (!cells.empty()) return void(out << cells);
    const size_t start = out.size();
    columns();
    cells = out.view().substr(start);
  }

  template <std::integral T>
  void Write(T whole) {
    WriteOne(std::conditional_t<std::is_signed_v<T>, int64_t, uint64_t>{whole});
  }
  void Write(double real) { WriteOne(Decimal{real}); }
  void Write(std::string_view text) { out << CsvText{text} << ','; }
  void Write(schema::Name name) { Write(name.text); }
  void Write(schema::Duration<int64_t> time) { WriteOne(Thousandths{time.ns}); }
  void Write(schema::Duration<double> time) { WriteOne(Microseconds(time.ns)); }
  // The vendor's tab keeps spreadsheets from rounding.
  void Write(schema::Time time) { out << Thousandths{UnixNs(capture, time.host_ns)} << "\t,"; }
  void Write(schema::Device device) { device.id == kNoDevice ? Write("host") : Write(device.id); }
  void Write(const schema::Number& number) {
    std::visit(
        [&]<typename T>(T n) { WriteOne(std::conditional_t<std::is_integral_v<T>, T, Exact>{n}); },
        number);
  }
  template <typename T>
  void Write(const std::optional<T>& value) {
    value ? Write(*value) : void(out << "N/A,");
  }

  template <typename T>
  void Write(const schema::OrEmpty<T>& cell) {
    cell.value || !cell.empty ? Write(cell.value) : void(out << ',');
  }

  void WriteOne(auto number) {
    out.Append(kNumberBytes + 1, [&](char* at) { return &(*WriteNumber(at, number) = ',') + 1; });
  }

  TextBuffer& out;
  const CaptureInfo& capture;
  Cache& cache;
};

class CsvFile;

// Tables that are made from the same events. They are its members.
class CsvGroup : public Exporter {
 public:
  explicit CsvGroup(const ExportTarget& target) : target_(target) {}

  const std::vector<CsvFile*>& files() const { return files_; }
  absl::Status Close() override;

 protected:
  const ExportTarget& target_;

 private:
  friend class CsvFile;
  std::vector<CsvFile*> files_;
};

// One table's text, under the vendor's file names. A table without rows gets no file.
//
// A row is whatever is appended to the buffer that a Row function returns, with its line end.
class CsvFile {
 public:
  enum class Naming : uint8_t { kStamped, kPlain };  // Only a stamped table is cut into slices.
  static constexpr uint64_t kSliceRows = 1'000'000;

  CsvFile(CsvGroup& group, std::string name, Naming naming);

  const std::string& name() const { return name_; }
  bool wanted() const { return wanted_; }
  void SetHeader(const schema::ColumnList& columns);

  TextBuffer& Row() {
    if (rows_ % kSliceRows == 0) [[unlikely]] {
      StartSlice();
    }
    ++rows_;
    file_->Spill();
    return file_->text();
  }
  // These follow all that came through Row.
  TextBuffer& SortedRow(SortKey key) { return sorter_.Add(key); }
  void ForgetSortedRows() { sorter_.Clear(); }
  // Devices come one after another, each one's rows in the order given.
  TextBuffer& DeviceRow(uint32_t device) {
    return device == first_device_ ? Row() : SortedRow({device, 0});
  }

  absl::Status Close();

 protected:
  const ExportTarget& target_;
  std::string header_;

 private:
  std::filesystem::path PathOf(std::optional<uint64_t> slice) const;
  void StartSlice();

  std::string name_;
  Naming naming_;
  bool wanted_;
  uint32_t first_device_ = kNoDevice;
  uint64_t rows_ = 0;
  std::optional<TextFile> file_;
  RowSorter sorter_;
  absl::Status status_;
};

// A file of the rows of `kTable`. Its header comes from the first of them.
template <const auto& kTable>
class CsvTable : public CsvFile {
 public:
  explicit CsvTable(CsvGroup& group, Naming naming = Naming::kStamped)
      : CsvFile(group, kTable.name, naming) {}

  void Add(const auto&... row) {
    if (Takes(row...)) Render(Row(), row...);
  }
  void AddSorted(SortKey key, const auto&... row) {
    if (Takes(row...)) Render(SortedRow(key), row...);
  }
  void AddByDevice(uint32_t device, const auto&... row) {
    if (Takes(row...)) Render(DeviceRow(device), row...);
  }

  // Whether the table is wanted. If so, it now has a header.
  bool Takes(const auto&... row) {
    if (wanted() && header_.empty()) SetHeader(schema::Describe(kTable, row...));
    return wanted();
  }
  void Render(TextBuffer& out, const auto&... row) {
    CsvCells cells{out, target_.capture, cache_};
    kTable.columns(cells, row...);
    out.back() = '\n';
  }

 private:
  CsvCells::Cache cache_;
};

}  // namespace aclprof
