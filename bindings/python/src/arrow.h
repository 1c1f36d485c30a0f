// Tables as Arrow's C data interface lays them out.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "table.h"

// These are fixed by that interface.
// NOLINTBEGIN(readability-identifier-naming)
struct ArrowSchema {
  const char* format;
  const char* name;
  const char* metadata;
  int64_t flags;
  int64_t n_children;
  ArrowSchema** children;
  ArrowSchema* dictionary;
  void (*release)(ArrowSchema*);
  void* private_data;
};

struct ArrowArray {
  int64_t length;
  int64_t null_count;
  int64_t offset;
  int64_t n_buffers;
  int64_t n_children;
  const void** buffers;
  ArrowArray** children;
  ArrowArray* dictionary;
  void (*release)(ArrowArray*);
  void* private_data;
};

struct ArrowArrayStream {
  int (*get_schema)(ArrowArrayStream*, ArrowSchema*);
  int (*get_next)(ArrowArrayStream*, ArrowArray*);
  const char* (*get_last_error)(ArrowArrayStream*);
  void (*release)(ArrowArrayStream*);
  void* private_data;
};
// NOLINTEND(readability-identifier-naming)

namespace aclprof::python {

// Releases one of those structs, unless it has been handed over.
template <typename Struct>
class Owned {
 public:
  explicit Owned(Struct value = {}) : value_(value) {}
  Owned(Owned&& other) noexcept : value_(other.HandOver()) {}
  ~Owned() {
    if (value_.release != nullptr) value_.release(&value_);
  }

  Struct* get() { return &value_; }
  Struct HandOver() { return std::exchange(value_, {}); }

 private:
  Struct value_;
};

struct Layout {
  std::vector<schema::Column> columns;
  // Texts are indexes into a dictionary. If not, a first column names the capture.
  bool compact = false;
};

Owned<ArrowSchema> ExportSchema(const Layout& layout);
// Takes the table's rows away.
Owned<ArrowArray> ExportRows(Table& table, bool compact, const std::string& capture);

}  // namespace aclprof::python
