// A vendor's raw capture of one 910B, as the calls and bytes that once made it. It shares no code
// with aclprof, so that the two cannot share a mistake.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <vector>

namespace replay {

// The numbers of MsprofRegisterProfileCallback.
enum Hook : int32_t {
  kCompactHook = 4,
  kAdditionalHook = 5,
  kApiHook = 9,
  kEventHook = 10,
  kTypeNameHook = 11,
  kHashHook = 12,
  kDeviceHook = 16,
};

struct Record {
  int64_t due_ns = 0;    // When it was reported or logged, on this machine's raw monotonic clock.
  uint32_t channel = 0;  // Of the device. 0 for a report of the host, which has the next two.
  Hook hook = kApiHook;
  uint32_t flag = 0;
  std::string bytes;
};

struct TypeName {
  uint16_t level;
  uint32_t type;
  std::string name;
};

// The device's bytes are unchanged. In the host's, only the times are: they become nanoseconds, as
// a profiler asks of CANN, and move to the present. The device's counter moves with them.
class Recording {
 public:
  explicit Recording(const std::filesystem::path& root);

  // A number of the device's info.json.
  double Info(const std::string& key) const;
  int64_t CounterAt(int64_t ns) const;

  std::vector<std::string> strings;
  std::vector<TypeName> type_names;
  std::vector<Record> at_start;  // The runtime's answer to the START command.
  std::vector<Record> records;   // In order of time.

 private:
  struct Clock {
    int64_t ticks;
    int64_t ns;
    double mhz;
    int64_t NsAt(int64_t at) const;
  };

  void ReadDictionaries(const std::filesystem::path& data);
  void ReadReports(const std::string& name, const std::string& bytes);
  void ReadChannel(const std::string& name, const std::string& bytes);

  std::string info_;
  Clock host_{};
  Clock device_{};
};

// CLOCK_MONOTONIC_RAW.
int64_t NowNs();

}  // namespace replay
