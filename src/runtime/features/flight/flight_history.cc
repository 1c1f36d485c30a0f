#include "runtime/features/flight/flight_history.h"

#include <algorithm>

#include "base/status_macros.h"
#include "collector/capture_directory.h"
#include "collector/process_dictionary.h"

namespace aclprof {
namespace {

constexpr size_t kStretchBytes = 1 << 20;  // Before compression.

absl::Status WriteSegment(const std::filesystem::path& path, const FlightWindow& window,
                          const CaptureInfo& info) {
  ASSIGN_OR_RETURN(OutputFile file, OutputFile::Create(path));
  const FlightStretch& first = *window.stretches.front();
  ChunkEncoder frame;
  frame.OnCapture(info);
  for (const std::string& note : window.notes) frame.OnNote(note);
  RETURN_IF_ERROR(file.Write(AsBytes(frame.CutState() + first.context)));
  ProcessDictionary::Get().Replay(0, first.dictionary_position, frame);
  RETURN_IF_ERROR(file.Write(AsBytes(frame.CutState())));
  for (const auto& stretch : window.stretches)
    RETURN_IF_ERROR(file.Write(AsBytes(stretch->chunks)));
  frame.AddEnd();
  return file.Write(AsBytes(frame.CutState()));
}

}  // namespace

absl::StatusOr<std::filesystem::path> FlightWindow::Write(const std::filesystem::path& parent,
                                                          CaptureInfo info) const {
  info.start_ns = stretches.front()->begin_ns;
  ASSIGN_OR_RETURN(std::filesystem::path directory, MakeCaptureDirectory(parent));
  absl::Status status = WriteSegment(directory / SegmentName(0), *this, info);
  if (status.ok()) return directory;
  std::error_code ignored;
  std::filesystem::remove_all(directory, ignored);
  return status;
}

void FlightHistory::Begin() {
  // The encoder needs these for the times of its chunks. Each window brings its own.
  encoder_.OnCapture({.start_ns = HostNs()});
  DescribeContext(encoder_);
  encoder_.CutState();
  Add(encoder_);
  OpenStretch();
}

FlightWindow FlightHistory::Since(int64_t host_ns) {
  Cut();
  const auto first = std::find_if(stretches_.begin(), stretches_.end() - 1,
                                  [&](const auto& stretch) { return stretch->end_ns >= host_ns; });
  return {{first, stretches_.end()}, notes_};
}

// Cuts first, because a chunk's state is read ahead of its records.
void FlightHistory::OnDevice(const DeviceInfo& device) {
  if (has_begun() && gathered_bytes_ != 0) Cut();
  devices_[device.id] = device;
  Consumer::OnDevice(device);
}

void FlightHistory::OnNote(std::string_view note) { notes_.emplace_back(note); }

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
  collector_.ReplayAnchors(sink);
}

void FlightHistory::OpenStretch() {
  DescribeContext(context_encoder_);
  open_ = std::make_shared<FlightStretch>(
      FlightStretch{.begin_ns = HostNs(),
                    .dictionary_position = collector_.dictionary_position(),
                    .context = context_encoder_.CutState()});
  gathered_bytes_ = 0;
}

// Stretches are dropped by size, never by age, to keep the start of a step that stalls for minutes.
void FlightHistory::Cut() {
  const EncodedChunks chunks = encoder_.Cut();
  open_->chunks.reserve(chunks.state.size() + chunks.data.size());
  open_->chunks.append(chunks.state).append(chunks.data);
  open_->end_ns = HostNs();
  bytes_ += open_->bytes();
  stretches_.push_back(std::move(open_));
  for (; bytes_ > limit_bytes_ && stretches_.size() > 1; stretches_.pop_front()) {
    bytes_ -= stretches_.front()->bytes();
  }
  OpenStretch();
}

}  // namespace aclprof
