// A timeline's file format. Times are Unix nanoseconds.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <variant>

#include "absl/status/status.h"

namespace aclprof {

struct TraceProcess {
  uint32_t pid;
  std::string name;
  std::string label;
  uint32_t sort_index;
};

// Its slices nest or are apart.
struct TraceLane {
  uint32_t pid;
  uint32_t tid;
  uint32_t sort_index;
};

struct TraceArg {
  using Value = std::variant<uint64_t, int64_t, double, std::string_view>;
  std::string_view key;  // Needs no escaping.
  Value value;
};

// An arrow from the slice that starts it to each that ends it.
struct TraceFlow {
  enum class Kind : uint8_t { kNone, kLaunch, kMark };
  Kind kind = Kind::kNone;
  bool starts = false;
  uint64_t id = 0;
  // Set if no slice starts it, so that it must bring its own start. Not every format can draw that.
  struct Origin {
    TraceLane lane;
    int64_t time_ns;
  };
  std::optional<Origin> origin;
};

struct TraceSlice {
  std::string_view name;
  int64_t start_ns;
  int64_t end_ns;  // Not before the start.
  std::span<const TraceArg> args;
  TraceFlow flow;
};

struct TraceValue {
  std::string_view unit;  // Among several, its name.
  double value;
};

struct TraceCount {
  uint32_t pid;
  std::string_view name;
  int64_t time_ns;
  std::span<const TraceValue> values;
};

// Processes and lanes come before what is in them; the rest can come in any order.
class TraceWriter {
 public:
  virtual ~TraceWriter() = default;

  // Where Perfetto's UI will put the start of a slice, if it reads the format's times inexactly.
  // It keeps the duration, so slices that only touch can come to overlap.
  virtual std::optional<int64_t> ViewedStart(int64_t /*start_ns*/) const { return std::nullopt; }

  virtual void AddProcess(const TraceProcess& process) = 0;
  virtual void AddLane(const TraceLane& lane, std::string_view name) = 0;
  virtual void AddSlice(const TraceLane& lane, const TraceSlice& slice) = 0;
  virtual void AddCount(const TraceCount& count) = 0;
  virtual absl::Status Close() = 0;
};

}  // namespace aclprof
