#pragma once

#include <vector>

#include "capture/varint.h"

namespace aclprof {

// Bytes to compress, with the places at which their statistics change. Each part is compressed by
// itself, so that it gets its own table of codes.
struct Columns : Column {
  // Appends a blob, and empties it.
  void Take(Column& column) {
    Blob(column.bytes());
    cuts.push_back(size());
    column.clear();
  }

  // Appends a blob that has parts of its own, and empties it.
  void Take(Columns& inner) {
    Blob(inner.bytes());
    for (const size_t cut : inner.cuts) cuts.push_back(size() - inner.size() + cut);
    inner.clear();
  }

  void clear() {
    Column::clear();
    cuts.clear();
  }

  std::vector<size_t> cuts;
};

}  // namespace aclprof
