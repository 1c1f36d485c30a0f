#pragma once

#include <map>
#include <vector>

#include "ascend/layout/wire.h"
#include "records/record_sink.h"

namespace aclprof {

// While tasks are skipped, keeps the start records of those that have not ended. A task that began
// long before a window can run into it.
class RunningTasks {
 public:
  static bool IsTaskLog(ChannelId channel) {
    return channel == ChannelId::kStarsLog || channel == ChannelId::kHwtsLog;
  }

  void Add(uint32_t device, ChannelId channel, size_t record_bytes, Bytes records) {
    constexpr size_t kMaxRunning = 256;
    std::vector<Start>& running = running_[{device, channel}];
    const uint8_t function_bits = channel == ChannelId::kHwtsLog ? 0x7 : 0x3F;
    for (; record_bytes != 0 && records.size() >= record_bytes;
         records = records.subspan(record_bytes)) {
      // In every log, these four bytes are the same in a task's start and in its end.
      const auto ids = Load<uint32_t>(records.data() + 4);
      const auto function = static_cast<wire::Function>(records[0] & function_bits);
      if (function == wire::Function::kTaskEnd) {
        std::erase_if(running, [&](const Start& start) { return start.ids == ids; });
      } else if (function == wire::Function::kTaskStart) {
        if (running.size() == kMaxRunning) running.erase(running.begin());
        Start& start =
            running.emplace_back(Start{ids, std::min(record_bytes, sizeof(Start::bytes))});
        std::memcpy(start.bytes, records.data(), start.size);
      }
    }
  }

  // And forgets them.
  void GiveTo(RecordSink& sink) {
    for (const auto& [log, running] : std::exchange(running_, {})) {
      for (const Start& start : running)
        sink.OnChannel(log.first, log.second, {start.bytes, start.size});
    }
  }

 private:
  struct Start {
    uint32_t ids;
    size_t size;
    uint8_t bytes[sizeof(wire::StarsLog)];
  };

  std::map<std::pair<uint32_t, ChannelId>, std::vector<Start>> running_;
};

}  // namespace aclprof
