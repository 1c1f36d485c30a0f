// CANN's reports in a chunk. They are kept bit for bit, but times and task ids are moved out or
// made relative, so that a launch which was seen before costs the numbers of its templates and its
// times.
//
// A template is the number `size << 2 | call`, with the whole record's size, and then the record
// without its time at offset 16 and, for a range, its end. Each of those times is a delta from the
// one before. In a task track, the task id is its difference from the last one whose stream is the
// same modulo 64.
#pragma once

#include <array>

#include "capture/chunk.h"
#include "capture/templates.h"
#include "records/record_sink.h"

namespace aclprof {

class ReportEncoder {
 public:
  void Add(ReportKind call, Bytes record);
  bool empty() const { return templates_.empty(); }
  // Appends a section's body, and starts afresh.
  void MoveTo(Columns& out);

 private:
  TemplateEncoder templates_{4096};
  Column times_;
  uint64_t time_ = 0;
  std::array<uint16_t, 64> last_task_{};  // By stream id, modulo the size.
};

bool DecodeReports(Bytes section, RecordSink& sink, Parts parts);

}  // namespace aclprof
