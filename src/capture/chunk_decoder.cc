#include "capture/chunk_decoder.h"

#include "ascend/layout/driver.h"
#include "ascend/layout/reporter.h"
#include "capture/channel_codec.h"
#include "capture/report_codec.h"
#include "capture/stamp_codec.h"

namespace aclprof {
namespace {

constexpr size_t kMaxEvents = 10;

// In these readers, the members of a braced list are evaluated in order.

template <typename T>
T Field(Cursor& in) {
  return static_cast<T>(in.Number());
}

std::optional<StepWindow> ReadStepWindow(Cursor& in) {
  if (in.done()) return std::nullopt;
  return StepWindow{Field<int64_t>(in), Field<int64_t>(in), in.Number()};
}

CaptureInfo ReadCapture(Cursor& in) {
  return {
      Field<BackendKind>(in), Field<uint32_t>(in), Field<int32_t>(in),     std::string(in.Text()),
      std::string(in.Text()), in.Number(),         Field<int64_t>(in),     Field<int64_t>(in),
      Field<uint32_t>(in),    in.Number(),         std::string(in.Text()), ReadStepWindow(in)};
}

std::vector<uint16_t> ReadEvents(Cursor& in) {
  const uint64_t count = in.Number();
  if (count > kMaxEvents) in.Fail();
  std::vector<uint16_t> events(in.ok() ? count : 0);
  for (uint16_t& event : events) event = in.Number();
  return events;
}

DeviceInfo ReadDevice(Cursor& in) {
  DeviceInfo device{Field<uint32_t>(in), Field<driver::Chip>(in), std::string(in.Text()),
                    in.Real(),           Field<uint32_t>(in),     Field<uint32_t>(in),
                    Field<uint32_t>(in), Field<uint32_t>(in),     std::string(in.Text()),
                    ReadEvents(in),      ReadEvents(in),          Field<uint32_t>(in)};
  if (in.ok() && !in.done()) device.user_id = Field<uint32_t>(in);
  if (device.id >= kMaxDevices || !(device.counter_hz >= 1)) in.Fail();
  return device;
}

ClockAnchor ReadAnchor(Cursor& in) {
  return {Field<uint32_t>(in), Field<uint32_t>(in), in.Number(), Field<int64_t>(in), in.Real()};
}

CallStack ReadCallStack(Cursor& in) {
  CallStack stack{in.Number()};
  for (uint64_t frames = in.Number(); frames != 0 && in.ok(); --frames) {
    stack.frames.push_back({std::string(in.Text()), in.Number()});
  }
  return stack;
}

HostSample ReadHostSample(Cursor& in) {
  return {Field<int64_t>(in), Field<uint32_t>(in), Field<uint32_t>(in), in.Number(),
          in.Number(),        in.Number(),         in.Number()};
}

void DecodeThreadSpan(Cursor& in, RecordSink& sink) {
  constexpr uint64_t kEndOfTimeUs = uint64_t{1} << 48;
  const auto time = [&] {
    return static_cast<int64_t>(std::min(in.Number(), kEndOfTimeUs)) * 1000;
  };
  ThreadSpan span{Field<uint32_t>(in), Field<ThreadState>(in), time(), time(), in.Number()};
  span.end_ns += span.start_ns;
  if (in.ok() && span.state <= ThreadState::kOverdue) sink.OnThreadSpan(span);
}

void DecodeFinishedTask(Cursor& in, RecordSink& sink) {
  FinishedTask task{Field<uint32_t>(in),     Field<uint32_t>(in), Field<uint32_t>(in),
                    Field<uint32_t>(in),     in.Number(),         in.Number(),
                    Field<OperatorKind>(in), Field<uint32_t>(in), Field<int64_t>(in),
                    Field<int64_t>(in),      Field<int64_t>(in)};
  std::vector<Tensor> tensors;
  for (Bytes rest = in.Blob(); rest.size() >= sizeof(Tensor); rest = rest.subspan(sizeof(Tensor))) {
    tensors.push_back(Load<Tensor>(rest.data()));
  }
  task.tensors = tensors;
  if (in.ok()) sink.OnFinishedTask(task);
}

bool DecodeSection(Section section, Bytes body, ChunkSink& sink, Parts parts) {
  Cursor in(body);
  switch (section) {
    case Section::kCapture:
      if (const CaptureInfo info = ReadCapture(in); in.ok()) sink.OnCapture(info);
      break;
    case Section::kDevice:
      if (const DeviceInfo device = ReadDevice(in); in.ok()) sink.OnDevice(device);
      break;
    case Section::kAnchor:
      if (const ClockAnchor anchor = ReadAnchor(in); in.ok() && anchor.clock < kClockCount) {
        sink.OnAnchor(anchor);
      }
      break;
    case Section::kString: {
      const uint64_t id = in.Number();
      if (const std::string_view text = in.Text(); in.ok()) sink.OnString(id, text);
      break;
    }
    case Section::kTypeName: {
      const auto level = Field<uint16_t>(in);
      const auto type = Field<uint32_t>(in);
      if (const std::string_view name = in.Text(); in.ok()) sink.OnTypeName(level, type, name);
      break;
    }
    case Section::kPersistentReport: {
      const auto call = static_cast<reporter::Call>(in.Number() & 3);
      const Bytes record = in.Blob();
      if (record.size() < sizeof(reporter::InfoHead)) return false;
      sink.OnReport(call, true, record);
      break;
    }
    case Section::kCallStack:
      if (const CallStack stack = ReadCallStack(in); in.ok()) sink.OnCallStack(stack);
      break;
    case Section::kLoss: {
      const uint64_t cause = in.Number();
      const uint64_t count = in.Number();
      sink.OnLoss(cause < kLossCount ? static_cast<Loss>(cause) : Loss::kUnknownRecords, count);
      break;
    }
    case Section::kNote:
      if (const std::string_view note = in.Text(); in.ok()) sink.OnNote(note);
      break;
    case Section::kEnd:
      sink.OnEnd();
      break;
    case Section::kStamps:
      return DecodeStamps(body, sink);
    case Section::kReports:
      return DecodeReports(body, sink, parts);
    case Section::kChannel:
      return DecodeChannel(body, sink, parts);
    case Section::kHostSample:
      if (const HostSample sample = ReadHostSample(in); in.ok()) sink.OnHostSample(sample);
      break;
    case Section::kFinishedTask:
      if (parts == Parts::kAll) DecodeFinishedTask(in, sink);
      break;
    case Section::kThreadSpan:
      DecodeThreadSpan(in, sink);
      break;
    case Section::kPageMark:
      sink.OnPageMark({in.Number(), in.Number(), in.Number()});
      break;
  }
  return in.ok();
}

}  // namespace

bool DecodeChunk(Bytes payload, ChunkSink& sink, Parts parts) {
  Cursor sections(payload);
  bool sound = true;
  while (!sections.done()) {
    const uint64_t kind = sections.Number();
    const Bytes body = sections.Blob();
    if (sections.ok() && kind <= UINT8_MAX) {
      sound &= DecodeSection(static_cast<Section>(kind), body, sink, parts);
    }
  }
  return sound && sections.ok();
}

}  // namespace aclprof
