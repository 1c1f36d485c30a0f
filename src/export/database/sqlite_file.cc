#include "export/database/sqlite_file.h"

#include <sqlite3.h>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "base/file.h"
#include "base/text.h"
#include "export/schema/description.h"

namespace aclprof {
namespace {

// Then the memory of strings starts afresh, and a string can get a second id.
constexpr size_t kMaxRememberedStrings = 1 << 17;

const char* SqlType(const schema::Column& column) {
  if (column.sql != nullptr) return column.sql;
  if (column.type == schema::Type::kText) return "TEXT";
  return column.type == schema::Type::kReal ? "NUMERIC" : "INTEGER";
}

int Bind(sqlite3_stmt* statement, int column, const auto& value) {
  if (const auto* whole = std::get_if<int64_t>(&value)) {
    return sqlite3_bind_int64(statement, column, *whole);
  }
  if (const auto* real = std::get_if<double>(&value)) {
    return sqlite3_bind_double(statement, column, *real);
  }
  if (const auto* text = std::get_if<std::string>(&value)) {
    return sqlite3_bind_text64(statement, column, text->data(), text->size(), SQLITE_STATIC,
                               SQLITE_UTF8);
  }
  return sqlite3_bind_null(statement, column);
}

}  // namespace

SqliteFile::SqliteFile(std::filesystem::path path, const CaptureInfo& capture)
    : path_(std::move(path)), capture_(capture) {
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

int64_t SqliteFile::IdOf(std::string_view text) {
  if (const auto known = ids_.find(Absl(text)); known != ids_.end()) return known->second;
  if (ids_.size() == kMaxRememberedStrings) ids_.clear();
  ids_.emplace(text, strings_);
  Add(schema::kDbStrings, strings_, text);
  return strings_++;
}

void SqliteFile::Insert(sqlite3_stmt* statement, const Cells& cells) {
  if (!status_.ok()) return;
  int column = 0;
  for (const Value& value : cells.values) Check(Bind(statement, ++column, value));
  Check(sqlite3_step(statement));
  sqlite3_reset(statement);
}

absl::Status SqliteFile::Close() {
  inserts_.clear();
  for (const char* index : indexes_) Execute(absl::StrCat("CREATE INDEX ", index));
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

SqliteFile::Statement SqliteFile::Create(const char* name, const schema::ColumnList& columns,
                                         const char* index) {
  if (!status_.ok()) return nullptr;
  std::vector<std::string> declared;
  for (const schema::Column& column : columns)
    declared.push_back(column.name + " " + SqlType(column));
  Execute(absl::StrCat("CREATE TABLE ", name, " (", absl::StrJoin(declared, ", "), ")"));
  if (index != nullptr) indexes_.push_back(index);
  const std::string sql =
      absl::StrCat("INSERT INTO ", name, " VALUES (",
                   absl::StrJoin(std::vector<std::string>(columns.size(), "?"), ","), ")");
  sqlite3_stmt* statement = nullptr;
  Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &statement, nullptr));
  return {statement, sqlite3_finalize};
}

}  // namespace aclprof
