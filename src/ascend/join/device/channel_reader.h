#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "ascend/join/device.h"
#include "ascend/layout/driver.h"

namespace aclprof {

// Decodes the records of every device's channels, and files each with its stream.
class ChannelReader {
 public:
  ChannelReader(Context& context, Devices& devices);

  void Read(uint32_t device, driver::Channel channel, Bytes records);
  // Reads what was held back, once the host has said what its ids mean or has been waited for.
  void ReadHeld();
  // The device's channels have been started anew.
  void Reset(uint32_t device);

 private:
  struct Held {
    uint32_t device;
    driver::Channel channel;
    CountedVector<uint8_t> records;
    WaitClock::Time since;
    size_t read = 0;
  };
  struct State {
    wire::SequenceCheck log;
    wire::SequenceCheck pmu;
    std::map<uint8_t, uint64_t> sample_ns;  // Of each core's latest sample.
    // For the cube and the vector side: where in a record of ten each kept counter is.
    std::array<std::vector<uint8_t>, 2> kept_slots;
  };

  wire::IdMode ModeOf(const Device& device) const;
  // How much of `records` has ids whose meaning is known.
  size_t ReadyBytes(Device& device, driver::Channel channel, Bytes records) const;
  void Decode(Device& device, driver::Channel channel, Bytes records);
  template <typename Record>
  void Each(Device& device, Bytes records, size_t stride,
            void (ChannelReader::*read)(Device&, const Record&));

  void Log(Device& device, Stream& stream, bool start, uint64_t ticks, Execution record);
  void ReadStarsLog(Device& device, const wire::StarsHead& head);
  void ReadSerialLog(Device& device, const wire::SerialLog& log);
  void ReadHwtsLog(Device& device, const wire::HwtsLog& log);
  void ReadFftsPmu(Device& device, const wire::FftsPmu& pmu);
  void ReadSerialPmu(Device& device, const wire::SerialPmu& pmu);
  CoreCounters Keep(const Device& device, bool vector, uint64_t cycles, const void* counters) const;
  void ReadAicorePmu(Device& device, const wire::AicorePmu& pmu);
  void ReadSample(Device& device, const wire::CoreSample& sample);
  void ReadWideSample(Device& device, const wire::WideCoreSample& sample);
  void GiveSample(Device& device, uint8_t core, uint64_t device_ns, int64_t host_ns,
                  const CoreCounters& counters);
  void ReadL2(Device& device, const wire::L2Cache& record);
  void ReadSocPmu(Device& device, const wire::SocPmu& record);
  void ReadSerialSocPmu(Device& device, const wire::SerialSocPmu& record);
  void ReadFrequencies(Device& device, const wire::FrequencyChanges& changes);
  void ReadTrack(Device& device, const std::array<uint8_t, wire::kTrackBytes>& record);
  void ReadAicpu(Device& device, const std::array<uint8_t, reporter::kAdditionalBytes>& record);
  void ReadAicpuOperator(Device& device, const wire::AicpuOperator& op);
  void ReadDeviceMadeTask(Device& device, const wire::AicpuCollectiveTasks::Task& task);
  void ReadAicpuStrings(std::string_view list);

  Context& context_;
  Devices& devices_;
  std::array<State, kMaxDevices> state_;
  std::vector<Held> held_;
  size_t held_bytes_ = 0;
};

}  // namespace aclprof
