#include "table_stream.h"

#include <cerrno>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "absl/strings/str_cat.h"
#include "base/guarded.h"
#include "base/status_macros.h"
#include "capture_tables.h"
#include "input/open.h"

namespace aclprof::python {
namespace {

class BatchReader {
 public:
  explicit BatchReader(std::shared_ptr<const StreamedTable> table) : table_(std::move(table)) {}
  BatchReader(const BatchReader&) = delete;

  ~BatchReader() {
    Update([&] { abandoned_ = true; });
    if (thread_.joinable()) thread_.join();
  }

  static BatchReader& Of(ArrowArrayStream* stream) {
    return *static_cast<BatchReader*>(stream->private_data);
  }

  int GetSchema(ArrowSchema* out) {
    return Report(Guarded([&] { *out = ExportSchema(table_->layout()).HandOver(); }));
  }

  // At the end, it gives an array that is released already.
  int GetNext(ArrowArray* out) {
    return Report(Guarded([&] {
      if (!thread_.joinable()) thread_ = std::thread([this] { Produce(); });
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return ready_ || result_; });
      *out = ready_ ? ready_->HandOver() : ArrowArray{};
      if (!ready_) return *result_;
      ready_.reset();
      changed_.notify_all();
      return absl::OkStatus();
    }));
  }

  const char* error() const { return error_.c_str(); }

 private:
  struct Abandoned : std::exception {};

  int Report(const absl::Status& status) {
    error_ = std::string(status.message());
    return status.ok() ? 0 : EIO;
  }

  void Update(absl::FunctionRef<void()> change) {
    const std::lock_guard lock(mutex_);
    change();
    changed_.notify_all();
  }

  void Produce() {
    const absl::Status status = Guarded([&] {
      for (const FoundRun& run : table_->runs) RETURN_IF_ERROR(Read(run));
      return absl::OkStatus();
    });
    Update([&] { result_ = status; });
  }

  absl::Status Read(const FoundRun& run) {
    ASSIGN_OR_RETURN(const std::unique_ptr<Source> source,
                     std::move(OpenRuns({run}).front().source));
    TableRequest request{.names = {table_->name}};
    request.check = [&] {
      if (const std::lock_guard lock(mutex_); abandoned_) throw Abandoned();
    };
    request.take = [&](Table& rows) {
      if (rows.columns().size() != columns_)
        throw std::runtime_error("a capture's counters have changed");
      Owned<ArrowArray> batch = ExportRows(rows, /*compact=*/false, run.path);
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return !ready_ || abandoned_; });
      if (abandoned_) throw Abandoned();
      ready_.emplace(std::move(batch));
      changed_.notify_all();
    };
    CaptureTables tables = MakeTables(request, table_->devices);
    Table& rest = tables.tables.front();
    columns_ = rest.columns().size();
    RETURN_IF_ERROR(ReadTables(*source, request, tables));
    if (std::ranges::any_of(tables.losses.counts, [](uint64_t count) { return count != 0; })) {
      const std::lock_guard lock(table_->lossy->mutex);
      table_->lossy->paths.insert(run.path);
    }
    if (rest.rows() != 0) request.take(rest);
    return absl::OkStatus();
  }

  const std::shared_ptr<const StreamedTable> table_;
  std::string error_;
  size_t columns_ = 0;  // The reading thread's own.

  std::mutex mutex_;  // Guards these three.
  std::optional<Owned<ArrowArray>> ready_;
  std::optional<absl::Status> result_;
  bool abandoned_ = false;
  std::condition_variable changed_;
  std::thread thread_;
};

}  // namespace

Layout StreamedTable::layout() const {
  CaptureTables empty = MakeTables({.names = {name}}, devices);
  const std::vector<Table::Column>& columns = empty.tables.at(0).columns();
  return {{columns.begin(), columns.end()}};
}

Owned<ArrowArrayStream> MakeStream(std::shared_ptr<const StreamedTable> table) {
  return Owned(ArrowArrayStream{
      [](ArrowArrayStream* self, ArrowSchema* out) { return BatchReader::Of(self).GetSchema(out); },
      [](ArrowArrayStream* self, ArrowArray* out) { return BatchReader::Of(self).GetNext(out); },
      [](ArrowArrayStream* self) { return BatchReader::Of(self).error(); },
      [](ArrowArrayStream* self) {
        delete &BatchReader::Of(self);
        self->release = nullptr;
      },
      new BatchReader(std::move(table))});
}

}  // namespace aclprof::python
