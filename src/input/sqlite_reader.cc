#include "input/sqlite_reader.h"

#include <sqlite3.h>

#include "absl/strings/str_cat.h"
#include "base/text.h"

namespace aclprof {

int SqliteReader::Row::Find(std::string_view column) const {
  const auto found = columns_.find(Absl(column));
  const bool has_value =
      found != columns_.end() && sqlite3_column_type(statement_, found->second) != SQLITE_NULL;
  return has_value ? found->second : -1;
}

int64_t SqliteReader::Row::Integer(std::string_view column, int64_t otherwise) const {
  const int index = Find(column);
  return index < 0 ? otherwise : sqlite3_column_int64(statement_, index);
}

double SqliteReader::Row::Real(std::string_view column, double otherwise) const {
  const int index = Find(column);
  return index < 0 ? otherwise : sqlite3_column_double(statement_, index);
}

std::string_view SqliteReader::Row::Text(std::string_view column) const {
  const int index = Find(column);
  if (index < 0) return {};
  const auto* text = reinterpret_cast<const char*>(sqlite3_column_text(statement_, index));
  return {text, static_cast<size_t>(sqlite3_column_bytes(statement_, index))};
}

SqliteReader::SqliteReader(const std::filesystem::path& path) {
  sqlite3* connection = nullptr;
  // An absolute path is never taken for a URI.
  const int result = sqlite3_open_v2(std::filesystem::absolute(path).c_str(), &connection,
                                     SQLITE_OPEN_READONLY | SQLITE_OPEN_NOMUTEX, nullptr);
  connection_.reset(connection, sqlite3_close);
  Check(result);
}

// Not a view of that name, which could compute for ever.
void SqliteReader::ForEachRow(const char* table, absl::FunctionRef<void(const Row&)> visit) {
  bool exists = false;
  Select(absl::StrCat("SELECT 1 FROM sqlite_master WHERE type = 'table' AND name = '", table, "'"),
         [&](const Row&) { exists = true; });
  if (exists) Select(absl::StrCat("SELECT * FROM ", table), visit);
}

void SqliteReader::Select(const std::string& sql, absl::FunctionRef<void(const Row&)> visit) {
  Row row;
  if (!status_.ok() ||
      !Check(sqlite3_prepare_v2(connection_.get(), sql.c_str(), -1, &row.statement_, nullptr))) {
    return;
  }
  const std::shared_ptr<sqlite3_stmt> statement(row.statement_, sqlite3_finalize);
  for (int i = 0; i < sqlite3_column_count(statement.get()); ++i) {
    row.columns_[sqlite3_column_name(statement.get(), i)] = i;
  }
  int result = SQLITE_OK;
  while ((result = sqlite3_step(statement.get())) == SQLITE_ROW) visit(row);
  Check(result);
}

bool SqliteReader::Check(int result) {
  if (result != SQLITE_OK && result != SQLITE_DONE) {
    status_.Update(absl::DataLossError(sqlite3_errmsg(connection_.get())));
  }
  return status_.ok();
}

}  // namespace aclprof
