#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"
#include "absl/status/status.h"
#include "export/escape.h"
#include "export/schema/table.h"

struct sqlite3;
struct sqlite3_stmt;

namespace aclprof {

// A new database that is only filled. Errors wait for Close.
class SqliteFile {
 public:
  SqliteFile(std::filesystem::path path, const CaptureInfo& capture);

  // Makes the table at its first row.
  void Add(const auto& table, const auto&... row) {
    Cells cells{*this};
    table.columns(cells, row...);
    Statement& insert = inserts_[table.name];
    if (!insert) insert = Create(table.name, schema::Describe(table, row...), table.index);
    Insert(insert.get(), cells);
  }

  // Of a row of STRING_IDS, which is added if need be.
  int64_t IdOf(std::string_view text);
  // The latest of all times that were added.
  int64_t last_ns() const { return last_ns_; }
  absl::Status Close();

 private:
  using Statement = std::shared_ptr<sqlite3_stmt>;
  using Value = std::variant<std::monostate, int64_t, double, std::string>;

  // The row sink.
  struct Cells {
    void operator()(std::string_view /*name*/, const auto& value, const char* /*sql*/ = nullptr) {
      values.push_back(Convert(value));
    }

    static Value Convert(std::integral auto whole) { return static_cast<int64_t>(whole); }
    static Value Convert(double real) { return real; }
    static Value Convert(std::string_view text) { return ValidUtf8(text); }
    Value Convert(schema::Name name) { return file.IdOf(name.text); }
    Value Convert(schema::Time time) {
      file.last_ns_ = std::max(file.last_ns_, time.host_ns);
      return UnixNs(file.capture_, time.host_ns);
    }
    template <typename T>
    Value Convert(schema::Duration<T> time) {
      return time.ns;
    }
    template <typename T>
    Value Convert(const std::optional<T>& value) {
      return value ? Convert(*value) : Value();
    }

    SqliteFile& file;
    absl::InlinedVector<Value, 16> values;
  };

  Statement Create(const char* name, const schema::ColumnList& columns, const char* index);
  void Insert(sqlite3_stmt* statement, const Cells& cells);
  void Check(int result);
  void Execute(const std::string& sql);

  std::filesystem::path path_;
  absl::Status status_;
  std::shared_ptr<sqlite3> connection_;
  absl::flat_hash_map<std::string, Statement> inserts_;
  std::vector<const char*> indexes_;  // They are made last, which is faster.
  absl::flat_hash_map<std::string, int64_t> ids_;
  int64_t strings_ = 0;
  const CaptureInfo& capture_;
  int64_t last_ns_ = capture_.start_ns;
};

}  // namespace aclprof
