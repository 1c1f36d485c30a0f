#pragma once

#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <string>
#include <variant>

#include "absl/container/flat_hash_map.h"
#include "absl/status/status.h"

struct sqlite3;
struct sqlite3_stmt;

namespace aclprof {

// A new database that is only filled. Errors wait for Close.
class SqliteFile {
 public:
  struct Table {
    const char* name;
    const char* columns;          // As in CREATE TABLE.
    const char* index = nullptr;  // As in CREATE INDEX.
  };
  struct Value {
    // NOLINTBEGIN(google-explicit-constructor): a row is a list of plain values.
    Value(std::nullptr_t) {}
    Value(std::integral auto whole) : content(static_cast<int64_t>(whole)) {}
    Value(double real) : content(real) {}
    Value(std::string_view text) : content(text) {}
    // NOLINTEND(google-explicit-constructor)
    std::variant<std::monostate, int64_t, double, std::string_view> content;
  };

  explicit SqliteFile(std::filesystem::path path);

  // Makes the table at its first row. It is known by its address.
  void Insert(const Table& table, std::initializer_list<Value> row);
  absl::Status Close();

 private:
  using Statement = std::shared_ptr<sqlite3_stmt>;

  void Check(int result);
  void Execute(const std::string& sql);
  Statement Prepare(const Table& table, size_t width);

  std::filesystem::path path_;
  absl::Status status_;
  std::shared_ptr<sqlite3> connection_;
  absl::flat_hash_map<const Table*, Statement> inserts_;
};

}  // namespace aclprof
