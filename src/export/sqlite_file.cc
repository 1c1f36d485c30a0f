#include "export/sqlite_file.h"

#include <sqlite3.h>

#include <utility>

#include "absl/strings/str_cat.h"
#include "base/file.h"

namespace aclprof {
namespace {

int Bind(sqlite3_stmt* statement, int column, const SqliteFile::Value& value) {
  if (const auto* whole = std::get_if<int64_t>(&value.content)) {
    return sqlite3_bind_int64(statement, column, *whole);
  }
  if (const auto* real = std::get_if<double>(&value.content)) {
    return sqlite3_bind_double(statement, column, *real);
  }
  if (const auto* text = std::get_if<std::string_view>(&value.content)) {
    return sqlite3_bind_text64(statement, column, text->empty() ? "" : text->data(), text->size(),
                               SQLITE_STATIC, SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, column);
}

}  // namespace

SqliteFile::SqliteFile(std::filesystem::path path) : path_(std::move(path)) {
  status_ = CreateDirectories(path_.parent_path());
  status_.Update(WriteFile(path_, ""));
  if (!status_.ok()) return;
  sqlite3* connection = nullptr;
  // An absolute path is never taken for a URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(path_).c_str(), &connection,
                                     SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close);
  Check(result);
  // An export that fails is simply done again.
  Execute("PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; BEGIN");
}

void SqliteFile::Insert(const Table& table, std::initializer_list<Value> row) {
  if (!status_.ok()) return;
  Statement& statement = inserts_[&table];
  if (!statement) statement = Prepare(table, row.size());
  if (!status_.ok()) return;
  int column = 0;
  for (const Value& value : row) Check(Bind(statement.get(), ++column, value));
  Check(sqlite3_step(statement.get()));
  sqlite3_reset(statement.get());
}

absl::Status SqliteFile::Close() {
  for (const auto& [table, insert] : std::exchange(inserts_, {})) {
    if (table->index != nullptr) Execute(absl::StrCat("CREATE INDEX ", table->index));
  }
  Execute("COMMIT");
  connection_.reset();
  return status_;
}

void SqliteFile::Check(int result) {
  if (result == SQLITE_OK || result == SQLITE_DONE) return;
  status_.Update(absl::InternalError(
      absl::StrCat("cannot write ", path_.native(), ": ", sqlite3_errmsg(connection_.get()))));
}

void SqliteFile::Execute(const std::string& sql) {
  if (status_.ok()) Check(sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr));
}

SqliteFile::Statement SqliteFile::Prepare(const Table& table, size_t width) {
  Execute(absl::StrCat("CREATE TABLE ", table.name, " (", table.columns, ")"));
  std::string sql = absl::StrCat("INSERT INTO ", table.name, " VALUES (?");
  for (size_t i = 1; i < width; ++i) sql += ",?";
  sql += ")";
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

}  // namespace aclprof
