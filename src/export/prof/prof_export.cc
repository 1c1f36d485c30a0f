// The vendor's raw directory.
#include "analysis/analysis.h"
#include "ascend/directory/prof_writer.h"
#include "base/status_macros.h"
#include "export/formats.h"
#include "export/wording.h"
#include "input/event_router.h"

namespace aclprof {
namespace {

// Gives the writer the ranges that the analysis has made of stamps.
class RangeWriter final : public EventSink {
 public:
  explicit RangeWriter(ProfWriter& writer) : writer_(writer) {}

  void OnUserRange(const UserRange& range) override {
    vendor::UserRecord record{};
    record.thread = range.thread;
    record.event = static_cast<uint32_t>(range.kind);
    record.start = range.start_ns;
    record.end = range.end_ns;
    if (IsExtended(range)) {
      record.kind = vendor::UserRecord::kExtended;
      // The parser joins records with equal ids, and links them to a device's marks.
      record.mark_id = range.id != 0 ? range.id : ++last_own_id_;
      record.domain = range.label.domain != 0 ? range.label.domain : StringId("default");
      writer_.OnString(record.domain, DomainName(range));
    } else {
      record.category = range.label.category;
      record.payload_type = range.label.payload_type;
      record.payload = range.label.payload;
    }
    writer_.AddUserRecord(record, range.label.message);
  }

 private:
  ProfWriter& writer_;
  uint64_t last_own_id_ = uint64_t{1} << 32;
};

// Reports and channels go to the writer as they are; only stamps need the analysis.
class RecordSplitter final : public RecordSink {
 public:
  RecordSplitter(ProfWriter& writer, Analysis& analysis) : writer_(writer), analysis_(analysis) {}

  void OnCapture(const CaptureInfo& capture) override {
    writer_.OnCapture(capture);
    analysis_.OnCapture(capture);
  }
  void OnAnchor(const ClockAnchor& anchor) override {
    writer_.OnAnchor(anchor);
    analysis_.OnAnchor(anchor);
  }
  void OnString(uint64_t id, std::string_view text) override {
    writer_.OnString(id, text);
    analysis_.OnString(id, text);
  }

  void OnDevice(const DeviceInfo& device) override { writer_.OnDevice(device); }
  void OnTypeName(uint16_t level, uint32_t type, std::string_view name) override {
    writer_.OnTypeName(level, type, name);
  }
  void OnReport(reporter::Call call, bool persistent, Bytes record) override {
    writer_.OnReport(call, persistent, record);
  }
  void OnChannel(uint32_t device, driver::Channel channel, Bytes records) override {
    writer_.OnChannel(device, channel, records);
  }

  void OnFinishedTask(const FinishedTask&) override {
    analysis_.OnNote(
        "tasks that no Ascend device ran have no place in this format, and are left out");
  }
  void OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                std::span<const Label> labels) override {
    analysis_.OnStamps(thread, stamps, labels);
  }
  void OnLoss(Loss cause, uint64_t count) override { analysis_.OnLoss(cause, count); }
  void OnNote(std::string_view note) override { analysis_.OnNote(note); }
  void OnProgress(int64_t host_ns) override { analysis_.OnProgress(host_ns); }

 private:
  ProfWriter& writer_;
  Analysis& analysis_;
};

}  // namespace

absl::Status ExportProf(RecordSource& source, const ReadOptions& options,
                        const std::filesystem::path& root, EventSink& findings) {
  ProfWriter writer(root);
  RangeWriter ranges(writer);
  EventRouter events;
  events.Add(ranges);
  events.Add(findings);
  Analysis analysis(events, /*make_decoder=*/nullptr);
  RecordSplitter records(writer, analysis);
  RETURN_IF_ERROR(source.Read(records, options));
  analysis.Finish();
  return writer.Finish();
}

}  // namespace aclprof
