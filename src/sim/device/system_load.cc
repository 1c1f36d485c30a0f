#include "sim/device/system_load.h"

namespace aclprof::sim {
namespace {

// HCCS links the devices of one board, and RoCE links the boards.
constexpr uint32_t kDevicesPerBoard = 8;

}  // namespace

Traffic CopyTraffic(uint64_t bytes, uint16_t direction) {
  constexpr uint16_t kHostToDevice = 1, kDeviceToHost = 2, kWithinDevice = 3;
  Traffic traffic;
  if (direction == kHostToDevice) traffic[Traffic::kFromHost] = traffic[Traffic::kWritten] = bytes;
  if (direction == kDeviceToHost) traffic[Traffic::kRead] = traffic[Traffic::kToHost] = bytes;
  if (direction == kWithinDevice) traffic[Traffic::kRead] = traffic[Traffic::kWritten] = bytes;
  return traffic;
}

SystemLoad::Shares SystemLoad::SharesOf(const Span& span, uint32_t id) {
  const Task& task = *span.launch.task;
  Shares shares{.peer_id = id};
  if (task.collective == nullptr) {
    shares.own = CopyTraffic(task.copy.bytes, task.copy.direction);
    shares.own[Traffic::kRead] += task.input_bytes;
    shares.own[Traffic::kWritten] += task.output_bytes;
  }
  if (span.part == Span::kWhole) return shares;

  // Both ends of a send have a part with its bytes. Otherwise a rank reads from its peer.
  constexpr uint32_t kSendCommand = 6;
  const Collective& plan = *task.collective;
  const reporter::HcclTaskInfo& part = plan.parts[span.part].info;
  if (part.bytes == 0 || plan.command == kSendCommand) return shares;
  shares.peer_id = plan.devices[part.remote_rank];
  shares.own[Traffic::kWritten] = part.bytes;
  (shares.peer_id == id ? shares.own : shares.peer)[Traffic::kRead] = part.bytes;
  if (shares.peer_id == id) return shares;
  const bool same_board = shares.peer_id / kDevicesPerBoard == id / kDevicesPerBoard;
  shares.own[same_board ? Traffic::kHccsReceived : Traffic::kRoceReceived] = part.bytes;
  shares.peer[same_board ? Traffic::kHccsSent : Traffic::kRoceSent] = part.bytes;
  return shares;
}

void SystemLoad::Add(const Traffic& traffic, Nanos start, Nanos end) {
  std::erase_if(running_, [&](const Transfer& transfer) {
    if (transfer.end > start) return false;
    for (size_t i = 0; i < Traffic::kPaths; ++i) finished_[i] += transfer.traffic[i];
    return true;
  });
  running_.push_back({traffic, start, end});
}

Traffic SystemLoad::TotalAt(Nanos time) const {
  Traffic total = finished_;
  for (const auto& [traffic, start, end] : running_) {
    for (size_t i = 0; i < Traffic::kPaths; ++i) total[i] += ShareBy(traffic[i], start, end, time);
  }
  return total;
}

}  // namespace aclprof::sim
