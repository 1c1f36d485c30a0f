#include "capture/chunk_encoder.h"

#include <utility>

#include "ascend/chips.h"
#include "ascend/layout/wire.h"
#include "base/clock.h"

namespace aclprof {

size_t CountRecords(const DeviceInfo& device, ChannelId channel, Bytes records) {
  const size_t size = RecordBytes(channel, device);
  return size != 0 ? records.size() / size : 0;
}

void ChunkEncoder::EndSection(Section section, Columns& payload) {
  payload.Number(static_cast<uint8_t>(section));
  payload.Take(body_);
  // A program's graphs can be described in many megabytes, which are small only once compressed.
  constexpr size_t kStateChunkBytes = 256 << 10;
  if (state_.size() >= kStateChunkBytes) PackState();
}

void ChunkEncoder::OnCapture(const CaptureInfo& info) {
  if (begin_ns_ == 0) begin_ns_ = progress_ns_ = info.start_ns;
  body_.Number(static_cast<uint8_t>(info.backend));
  body_.Number(info.pid);
  body_.Number(static_cast<uint32_t>(info.rank));
  body_.Text(info.program);
  body_.Text(info.host);
  body_.Number(info.flags);
  body_.Number(info.start_ns);
  body_.Number(info.epoch_ns);
  body_.Number(info.host_cpus);
  body_.Number(info.host_memory_bytes);
  body_.Text(info.step_range);
  if (info.step_window) {
    body_.Number(info.step_window->from_ns);
    body_.Number(info.step_window->to_ns);
    body_.Number(info.step_window->skipped);
  }
  EndSection(Section::kCapture, state_);
}

void ChunkEncoder::OnDevice(const DeviceInfo& device) {
  EncodeChannels();  // What has gathered has the record sizes of the old description.
  channels_.clear();
  devices_[device.id].info = device;
  body_.Number(device.id);
  body_.Number(static_cast<uint32_t>(device.chip));
  body_.Text(device.name);
  body_.Real(device.counter_hz);
  body_.Number(device.cube_cores);
  body_.Number(device.vector_cores);
  body_.Number(device.ai_cpu_cores);
  body_.Number(device.core_mhz);
  body_.Text(device.metric_group);
  for (const auto* events : {&device.cube_events, &device.vector_events}) {
    body_.Number(events->size());
    for (const uint16_t event : *events) body_.Number(event);
  }
  body_.Number(device.sample_period_ms);
  if (device.user_id) body_.Number(*device.user_id);
  EndSection(Section::kDevice, state_);
}

void ChunkEncoder::OnAnchor(const ClockAnchor& anchor) {
  if (anchor.clock < kReporterClock) devices_[anchor.clock].clock.Add(anchor);
  body_.Number(anchor.clock);
  body_.Number(anchor.error_ns);
  body_.Number(anchor.ticks);
  body_.Number(anchor.host_ns);
  body_.Real(anchor.nominal_hz);
  EndSection(Section::kAnchor, state_);
}

void ChunkEncoder::OnString(uint64_t id, std::string_view text) {
  body_.Number(id);
  body_.Text(text);
  EndSection(Section::kString, state_);
}

void ChunkEncoder::OnTypeName(uint16_t level, uint32_t type, std::string_view name) {
  body_.Number(level);
  body_.Number(type);
  body_.Text(name);
  EndSection(Section::kTypeName, state_);
}

void ChunkEncoder::OnCallStack(const CallStack& stack) {
  body_.Number(stack.id);
  body_.Number(stack.frames.size());
  for (const CallStack::Frame& frame : stack.frames) {
    body_.Text(frame.module);
    body_.Number(frame.offset);
  }
  EndSection(Section::kCallStack, state_);
}

void ChunkEncoder::OnReport(reporter::Call call, bool persistent, Bytes record) {
  if (!persistent) {
    reports_.Add(call, record);
    ++next_.records;
    return;
  }
  body_.Number(static_cast<uint8_t>(call));
  body_.Blob(record);
  EndSection(Section::kPersistentReport, state_);
}

void ChunkEncoder::OnChannel(uint32_t device, driver::Channel channel, Bytes records) {
  const Device& source = devices_[device];
  const size_t size = RecordBytes(channel, source.info);
  if (size == 0 || records.size() < size) return;
  // The many small columns grow by doubling, and leave about this much in the allocator's gaps.
  constexpr size_t kGapBytes = 2 << 20;
  gaps_.Set(kGapBytes);
  records = records.first(records.size() / size * size);
  channels_.try_emplace({device, channel}, channel, size).first->second.Add(records);
  next_.records += records.size() / size;
  if (channel == driver::Channel::kStarsLog || channel == driver::Channel::kHwtsLog) {
    static_assert(offsetof(wire::StarsHead, ticks) == offsetof(wire::HwtsLog, ticks));
    const auto last = Load<wire::StarsHead>(records.last(size).data());
    last_task_ns_ = std::max(last_task_ns_, source.clock.ToHostNs(last.ticks));
  }
}

void ChunkEncoder::OnFinishedTask(const FinishedTask& task) {
  for (const uint32_t id : {task.device, task.stream, task.id, task.model}) body_.Number(id);
  body_.Number(task.name);
  body_.Number(task.type);
  body_.Number(static_cast<uint32_t>(task.kind));
  body_.Number(task.thread);
  for (const int64_t ns : {task.launch_ns, task.start_ns, task.end_ns}) body_.Number(ns);
  body_.Blob({reinterpret_cast<const uint8_t*>(task.tensors.data()), task.tensors.size_bytes()});
  EndSection(Section::kFinishedTask, data_);
  last_task_ns_ = std::max(last_task_ns_, task.end_ns);
  ++next_.records;
}

void ChunkEncoder::OnStamps(uint32_t thread, std::span<const Stamp> stamps,
                            std::span<const Label> labels) {
  next_.stamps += stamps_.Add(thread, stamps, labels);
}

void ChunkEncoder::OnHostSample(const HostSample& sample) {
  body_.Number(sample.host_ns);
  body_.Number(sample.process);
  body_.Number(sample.system);
  body_.Number(sample.process_cpu_ns);
  body_.Number(sample.process_resident_bytes);
  body_.Number(sample.system_cpu_ns);
  body_.Number(sample.system_used_bytes);
  EndSection(Section::kHostSample, data_);
  ++next_.records;
}

// Not counted as a record: it is our own observation, and nothing that the program offered.
void ChunkEncoder::OnThreadSpan(const ThreadSpan& span) {
  body_.Number(span.thread);
  body_.Number(static_cast<uint8_t>(span.state));
  body_.Number(span.start_ns / kMicrosecond);
  body_.Number(span.end_ns / kMicrosecond - span.start_ns / kMicrosecond);
  body_.Number(span.stack);
  EndSection(Section::kThreadSpan, data_);
}

void ChunkEncoder::OnLoss(Loss cause, uint64_t count) {
  body_.Number(static_cast<uint8_t>(cause));
  body_.Number(count);
  EndSection(Section::kLoss, state_);
}

void ChunkEncoder::OnNote(std::string_view note) {
  body_.Text(note);
  EndSection(Section::kNote, state_);
}

void ChunkEncoder::AddLosses(const LossCounts& losses) {
  for (size_t i = 0; i < kLossCount; ++i) {
    if (losses.counts[i] != 0) OnLoss(static_cast<Loss>(i), losses.counts[i]);
  }
}

void ChunkEncoder::AddPageMark(const PageMark& mark) {
  body_.Number(mark.page);
  body_.Number(mark.serial);
  body_.Number(mark.bytes);
  EndSection(Section::kPageMark, data_);
}

void ChunkEncoder::AddEnd() { EndSection(Section::kEnd, state_); }

void ChunkEncoder::EncodeChannels() {
  // Host records first: they are the older, and the analysis then has less to hold.
  if (!reports_.empty()) {
    reports_.MoveTo(body_);
    EndSection(Section::kReports, data_);
  }
  for (auto& [key, channel] : channels_) {
    if (channel.empty()) continue;
    channel.MoveTo(key.first, body_);
    EndSection(Section::kChannel, data_);
  }
}

void ChunkEncoder::PackState() {
  if (state_.empty()) return;
  std::string chunk;
  packer_.Pack({.kind = ChunkKind::kState, .sequence = state_sequence_++}, state_.bytes(), chunk);
  state_ = Columns();  // The first can be large, and the others are not.
  // Everything else depends on these few bytes, so no single fault may take them.
  next_.state.append(chunk).append(chunk);
}

std::string ChunkEncoder::CutState() {
  PackState();
  return std::exchange(next_.state, {});
}

EncodedChunks ChunkEncoder::Cut(Effort effort) {
  PackState();
  if (!stamps_.empty()) {
    stamps_.MoveTo(body_);
    EndSection(Section::kStamps, data_);
  }
  EncodeChannels();
  if (!data_.empty()) {
    packer_.Pack({.kind = ChunkKind::kData,
                  .sequence = data_sequence_++,
                  .begin_ns = std::exchange(begin_ns_, progress_ns_),
                  .progress_ns = progress_ns_,
                  .end_ns = std::max(progress_ns_, last_task_ns_)},
                 data_.bytes(), next_.data, effort, data_.cuts);
    data_.clear();
  }
  return std::exchange(next_, {});
}

}  // namespace aclprof
