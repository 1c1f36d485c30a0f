#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace aclprof {

// Reads whole tables of a database, which it never changes. The first error is kept, and ends all
// reading.
class SqliteReader {
 public:
  // Columns are found by name. One that is missing or null gives the default.
  class Row {
   public:
    int64_t Integer(std::string_view column, int64_t otherwise = 0) const;
    double Real(std::string_view column, double otherwise = 0) const;
    std::string_view Text(std::string_view column) const;

   private:
    friend class SqliteReader;
    int Find(std::string_view column) const;

    sqlite3_stmt* statement_ = nullptr;
    absl::flat_hash_map<std::string, int> columns_;
  };

  explicit SqliteReader(const std::filesystem::path& path);

  // A table that is missing has no rows.
  void ForEachRow(const char* table, absl::FunctionRef<void(const Row&)> visit);
  const absl::Status& status() const { return status_; }

 private:
  void Select(const std::string& sql, absl::FunctionRef<void(const Row&)> visit);
  bool Check(int result);

  std::shared_ptr<sqlite3> connection_;
  absl::Status status_;
};

}  // namespace aclprof
