#include "runtime/features/flight/flight_history.h"

#include <unistd.h>

#include <algorithm>

#include "base/guarded.h"
#include "base/status_macros.h"
#include "collector/capture_directory.h"
#include "collector/loss_totals.h"
#include "collector/memory_budget.h"
#include "collector/process_dictionary.h"

namespace aclprof {
namespace {

constexpr size_t kStretchBytes = 1 << 20;  // Before compression.

absl::Status WriteSegment(const std::filesystem::path& directory, const FlightWindow& window,
                          const CaptureInfo& info) {
  const FlightStretch& first = *window.stretches.front();
  ChunkEncoder frame;
  frame.OnCapture(info);
  for (const std::string& note : window.notes) frame.OnNote(note);
  std::string opening = frame.CutState() + first.context;
  ProcessDictionary::Get().ReplayUpTo({.names = first.dictionary_position.names}, frame);
  const auto add_reports = [&](const ReportLog& reports) {
    reports.ForEach(0, first.dictionary_position.reports, [&](const ReportLog::Entry& report) {
      frame.OnReport(report.kind, true, report.record);
    });
  };
  uint64_t bytes = 0;
  for (const auto& stretch : window.stretches) {
    std::ranges::for_each(stretch->forgotten, add_reports);
    bytes += stretch->chunks.size();
  }
  add_reports(window.reports);
  opening += frame.CutState();

  RETURN_IF_ERROR(DiskReserve().Check(directory, opening.size() + bytes));
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(directory / SegmentName(0)));
  RETURN_IF_ERROR(file.Write(AsBytes(opening)));
  for (const auto& stretch : window.stretches)
    RETURN_IF_ERROR(file.Write(AsBytes(stretch->chunks)));
  frame.AddEnd();
  return file.Write(AsBytes(frame.CutState()));
}

}  // namespace

absl::Status FlightWindow::Write(const std::filesystem::path& directory, CaptureInfo info) const {
  info.start_ns = stretches.front()->begin_ns;
  const std::filesystem::path segment = directory / SegmentName(0);
  RETURN_IF_ERROR(MakeCaptureDirectory(directory));
  absl::Status status = Guarded([&] { return WriteSegment(directory, *this, info); });
  if (!status.ok()) {
    unlink(segment.c_str());
    rmdir(directory.c_str());
  }
  return status;
}

void FlightHistory::Begin() {
  context_encoder_.emplace();
  ChunkEncoder& encoder = encoder_.emplace();
  // The encoder needs these for the times of its chunks. Each window brings its own.
  encoder.OnCapture({.start_ns = HostNs()});
  DescribeContext(encoder);
  encoder.CutState();
  encoder.AddLosses(missed_);
  OpenStretch();
  Add(encoder);
  missed_ = {};
}

// What it had cut before stays. After Resume, the next stretch holds the whole dictionary again.
void FlightHistory::Suspend() noexcept {
  if (open_ != nullptr) {
    g_loss_totals.Add(Loss::kLiveRestarts, 1);
    ++missed_[Loss::kLiveRestarts];
    OnMissed(encoder_->gathered().stamps, encoder_->gathered().records);
  }
  if (encoder_) Remove(*encoder_);
  encoder_.reset();
  context_encoder_.reset();
  open_.reset();
}

void FlightHistory::OnMissed(uint64_t stamps, uint64_t records) noexcept {
  g_loss_totals.Add(Loss::kLiveRecordsMissed, stamps + records);
  missed_[Loss::kLiveRecordsMissed] += stamps + records;
}

FlightWindow FlightHistory::Since(int64_t host_ns) {
  Cut();
  const auto first = std::find_if(stretches_.begin(), stretches_.end() - 1,
                                  [&](const auto& stretch) { return stretch->end_ns >= host_ns; });
  return {{first, stretches_.end()}, ProcessDictionary::Get().reports(), notes_};
}

void FlightHistory::OnForgotten(const ReportLog& reports) {
  if (!has_begun()) return;
  open_->forgotten.push_back(reports);
  open_->charge.Add(reports.stored_bytes());
}

// Cuts first, because a chunk's state is read ahead of its records.
void FlightHistory::OnDevice(const DeviceInfo& device) {
  if (has_begun() && gathered_bytes_ != 0) Cut();
  devices_[device.id] = device;
  Consumer::OnDevice(device);
}

void FlightHistory::OnNote(std::string_view note) {
  if (std::ranges::find(notes_, note) == notes_.end()) notes_.emplace_back(note);
}

void FlightHistory::OnFinishedTask(const FinishedTask& task) {
  Consumer::OnFinishedTask(task);
  Gather(sizeof(task) + task.tensors.size_bytes());
}

void FlightHistory::OnPageRead(const PageMark& /*mark*/, size_t new_bytes) { Gather(new_bytes); }

void FlightHistory::Gather(size_t bytes) {
  gathered_bytes_ += bytes;
  if (has_begun() && gathered_bytes_ >= kStretchBytes) Cut();
}

int64_t FlightHistory::OnPass(int64_t now_ns) {
  if (has_begun() && now_ns - open_->begin_ns >= stretch_ns_) Cut();
  return kIdleDelayNs;
}

void FlightHistory::DescribeContext(RecordSink& sink) const {
  for (const auto& [id, device] : devices_) sink.OnDevice(device);
  context_.ReplayAnchors(sink);
}

void FlightHistory::OpenStretch() {
  DescribeContext(*context_encoder_);
  open_ = std::make_shared<FlightStretch>(
      FlightStretch{.begin_ns = HostNs(),
                    .dictionary_position = context_.dictionary_position,
                    .context = context_encoder_->CutState()});
  gathered_bytes_ = 0;
}

// Stretches are dropped by size, never by age, to keep the start of a step that stalls for minutes.
void FlightHistory::Cut() {
  const EncodedChunks chunks = encoder_->Cut();
  open_->chunks.reserve(chunks.state.size() + chunks.data.size());
  open_->chunks.append(chunks.state).append(chunks.data);
  open_->end_ns = HostNs();
  open_->charge.Add(sizeof(FlightStretch) + open_->context.capacity() + open_->chunks.capacity());
  stretches_.push_back(open_);
  bytes_ += open_->charge.bytes();
  const size_t allowed = MemoryAllowance(MemoryUse::kFlight);
  for (; bytes_ > allowed && stretches_.size() > 1; stretches_.pop_front()) {
    bytes_ -= stretches_.front()->charge.bytes();
  }
  OpenStretch();
}

}  // namespace aclprof
