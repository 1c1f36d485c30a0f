// What the live statistics are at one moment. `aclprof top` includes this too.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <vector>

#include "records/ids.h"

namespace aclprof {

struct LiveStat {
  enum class Kind : uint8_t { kOperator = 0, kRange = 1, kStep = 2 };
  Kind kind;
  std::string name;  // Valid UTF-8.
  bool overflow;     // It stands for all that has no row of its own.
  uint64_t count;
  double sum_ns;
  double p50_ns;
  double p99_ns;
  double max_ns;
};

// A metric whose series can be summed over processes and over time.
struct Metric {
  const char* name;
  const char* type;
  const char* label;  // Beside the device, or null.
  const char* help;
  std::span<const double> bounds = {};  // A histogram's, in seconds. They must never change.
};

namespace metrics {

// clang-format off
inline constexpr double kStepBounds[] = {
    1e-4, 1.5e-4, 2e-4, 3e-4, 5e-4, 7e-4, 1e-3, 1.5e-3, 2e-3, 3e-3, 5e-3, 7e-3,
    0.01, 0.015, 0.02, 0.03, 0.05, 0.07, 0.1, 0.15, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3, 5, 10, 30};
inline constexpr double kOperatorBounds[] = {
    2e-6, 5e-6, 1e-5, 2e-5, 5e-5, 1e-4, 2e-4, 5e-4, 1e-3, 2e-3, 5e-3, 0.01, 0.02, 0.05, 0.1, 0.5};
// These three are those that OpenTelemetry advises.
inline constexpr double kRequestBounds[] = {
    0.01, 0.02, 0.04, 0.08, 0.16, 0.32, 0.64, 1.28, 2.56, 5.12, 10.24, 20.48, 40.96, 81.92};
inline constexpr double kFirstTokenBounds[] = {
    0.001, 0.005, 0.01, 0.02, 0.04, 0.06, 0.08, 0.1, 0.25, 0.5, 0.75, 1, 2.5, 5, 7.5, 10};
inline constexpr double kTokenBounds[] = {
    0.01, 0.025, 0.05, 0.075, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.75, 1, 2.5};

inline constexpr Metric
    kSteps{"aclprof_step_duration_seconds", "histogram", "kind",
           "How long each step took, with the work that it launched.", kStepBounds},
    kOperators{"aclprof_operator_duration_seconds", "histogram", "name",
               "How long each run of the heaviest operators took.", kOperatorBounds},
    kRequests{"gen_ai_server_request_duration_seconds", "histogram", nullptr,
              "From a request's arrival to its end.", kRequestBounds},
    kFirstTokens{"gen_ai_server_time_to_first_token_seconds", "histogram", nullptr,
                 "From a request's arrival to its first token.", kFirstTokenBounds},
    kTokens{"gen_ai_server_time_per_output_token_seconds", "histogram", nullptr,
            "A request's mean time for each token after its first.", kTokenBounds},
    kQueueing{"aclprof_request_queue_seconds", "histogram", nullptr,
              "From a request's arrival to the first step that served it.", kFirstTokenBounds},
    kBusy{"aclprof_device_busy_seconds_total", "counter", "state",
          "Time in which the device computed, or only communicated."},
    kIdle{"aclprof_device_idle_seconds_total", "counter", "cause",
          "Time in which the device did neither."},
    kOutliers{"aclprof_outlier_steps_total", "counter", "cause",
              "Steps that were slow for their work, by their largest cause."},
    kExcess{"aclprof_outlier_excess_seconds_total", "counter", "cause",
            "How much longer than expected those steps took."},
    kOwnCpu{"aclprof_own_cpu_seconds_total", "counter", nullptr,
            "The CPU time of the profiler's threads."},
    kOwnMemory{"aclprof_own_memory_bytes", "gauge", nullptr,
               "The profiler's rings, and all else that counts against its memory limit."};
// clang-format on

inline constexpr const Metric* kAll[] = {&kSteps,    &kOperators, &kRequests, &kFirstTokens,
                                         &kTokens,   &kQueueing,  &kBusy,     &kIdle,
                                         &kOutliers, &kExcess,    &kOwnCpu,   &kOwnMemory};

}  // namespace metrics

// A counter or a gauge has only the sum.
struct MetricValue {
  void Observe(const Metric& metric, double ns) {
    counts.resize(metric.bounds.size() + 1);
    ++counts[std::ranges::lower_bound(metric.bounds, ns / 1e9) - metric.bounds.begin()];
    sum += ns / 1e9;
  }

  double sum = 0;
  std::vector<uint64_t> counts;  // Of each bucket alone. The last has no bound.
};

struct LiveSeries {
  const Metric* metric;
  uint32_t device;    // Or kNoDevice.
  std::string label;  // Valid UTF-8.
  MetricValue value;
};

struct LiveOutlier {
  int64_t end_ns;
  uint32_t device;
  double expected_ns;
  double excess_ns;
  std::string kind;
  std::string cause;
  std::string op;  // If that is the cause.
};

struct LiveSnapshot {
  int64_t host_ns = 0;
  int32_t rank = -1;
  bool simulated = false;
  uint64_t lost = 0;
  std::vector<LiveStat> stats;
  std::vector<LiveSeries> series;
  std::vector<LiveOutlier> outliers;  // The latest few, oldest first.
};

}  // namespace aclprof
