// The vendor's dialect of Chrome's trace events. Times are strings, to keep every digit.
#pragma once

#include <array>

#include "export/text_file.h"
#include "export/timeline/trace_writer.h"

namespace aclprof {

class JsonTrace : public TraceWriter {
 public:
  explicit JsonTrace(const std::filesystem::path& path) : file_(path) { file_.text() << '['; }

  std::optional<int64_t> ViewedStart(int64_t start_ns) const override;
  void AddProcess(const TraceProcess& process) override;
  void AddLane(const TraceLane& lane, std::string_view name) override;
  void AddSlice(const TraceLane& lane, const TraceSlice& slice) override;
  void AddCount(const TraceCount& count) override;
  absl::Status Close() override;

 protected:
  // Adds events to `trunk`'s file, on another thread. It must be closed first, by CloseBranch, and
  // may have events only if the trunk has one already.
  explicit JsonTrace(JsonTrace* trunk) : file_(&trunk->file_), any_(true) {}
  absl::Status CloseBranch() { return file_.Close(); }

  // An event is Begin, with its name; any further members; and Finish.
  TextBuffer& Begin(std::string_view name);
  TextBuffer& BeginUnnamed();  // The name must follow.
  TextBuffer& WritePlace(TextBuffer& out, const TraceLane& lane, int64_t time_ns);
  static void Finish(TextBuffer& out, std::span<const TraceArg> args);

  void AddFlow(const TraceFlow& flow, const TraceLane& lane, int64_t time_ns);

 private:
  struct Place {
    uint32_t pid = 0;
    uint32_t tid = 0;
    int64_t second = 0;
    std::string text;
  };

  void AddMetadata(const TraceLane& lane, std::string_view name, const TraceArg& arg);

  TextFile file_;
  std::array<Place, 61> places_;
  bool any_ = false;
};

}  // namespace aclprof
