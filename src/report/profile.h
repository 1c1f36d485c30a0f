// What one pass finds: totals and distributions over any number of captures.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "absl/status/statusor.h"
#include "analysis/communication.h"
#include "analysis/histogram.h"
#include "export/scopes/scope_tree.h"
#include "report/advice/device_log.h"
#include "report/costs.h"
#include "report/device_memory.h"
#include "report/requests/request_log.h"
#include "report/roofline/shapes.h"
#include "report/source.h"
#include "report/span_log.h"
#include "report/statistics.h"
#include "report/steps/step_log.h"
#include "report/steps/suspects.h"

namespace aclprof::report {

// The three parts of a device's time.
struct TimeSplit {
  double total_ns = 0;
  double exposed_ns = 0;
  double idle_ns = 0;

  double computing_ns() const { return total_ns - exposed_ns - idle_ns; }
};

struct Tally {
  Histogram ns;
  double self_ns = 0;  // The sum, less that of a range's inner ranges.
  BatchMeans batches;  // Of self times.
  // Of an operator.
  std::string type;
  TaskCounters counters;
  double elements = 0;  // Of the first tensor of each call.
  bool sizes_vary = false;
  // Of a collective, over all planes.
  double wait_ns = 0;
  double transit_ns = 0;
};

struct Profile {
  struct Capture {
    std::string name;
    Form form;
    CaptureInfo info;
    bool readable = true;
    int64_t first_ns = INT64_MAX;  // Of any span or request.
    int64_t last_ns = INT64_MIN;
    std::map<uint32_t, std::string> chips;     // By device.
    std::map<uint32_t, TimeSplit> devices;     // Those that worked.
    std::map<uint32_t, int64_t> work_ends_ns;  // By device.
    // By device: the most that a task seems to start before its launch, if any does.
    std::map<uint32_t, int64_t> clock_errors_ns;
    std::vector<std::string> notes;

    double ns() const { return first_ns > last_ns ? 0 : Period{0, 0, first_ns, last_ns}.ns(); }
  };
  struct Peak {
    uint32_t capture;
    uint32_t device;
    int64_t host_ns;
    uint64_t bytes;
    std::vector<std::pair<std::string, uint64_t>> holders;  // Largest first.
  };
  struct Site {  // A range or a launch, from one call stack.
    uint64_t count = 0;
    double ns = 0;
  };
  struct Hang {  // A collective that some ranks had long been in when their captures ended.
    std::string collective;
    std::string group_name;
    uint32_t ranks = 0;
    std::set<uint32_t> arrived;
    double waited_ns = 0;

    std::vector<uint32_t> Absent() const;
  };
  struct Bound {
    std::string pipe;  // "aic mac", "aiv mte2"
    double ratio;
  };

  bool simulated() const;
  bool has_devices() const;
  bool has_losses() const { return losses.counts != LossCounts().counts; }
  // Only raw data shows what was lost.
  bool knows_losses() const;
  TimeSplit Total() const;  // Summed over devices.
  // The costs that occurred, of the kinds from `first` to `last`, largest first.
  std::vector<Amount> Ranked(CostKind first, CostKind last) const;
  std::vector<Amount> Ranked(CostKind kind) const { return Ranked(kind, kind); }
  uint64_t Count(CostKind kind) const;
  // The pipe that was busy for the largest share of an operator's cycles.
  std::optional<Bound> BoundOf(CostId op) const;
  // In the group of its last collective, or else its process's.
  std::optional<uint32_t> RankOf(const Period& step) const;
  // Counted from the start of the earliest capture, as --from and --to are.
  int64_t OffsetNs(uint32_t capture, int64_t host_ns) const {
    return ElapsedNs(origin_ns, SteadyUnixNs(captures[capture].info, host_ns));
  }

  std::vector<Capture> captures;  // One per source.
  int64_t origin_ns = INT64_MAX;  // The start of the earliest, as SteadyUnixNs gives it.
  Costs costs;
  std::vector<Tally> tallies;  // By cost.
  Shapes shapes;
  std::vector<DeviceLog> device_logs;  // Of the devices that worked.
  uint64_t spans = 0;
  SpanLog span_log;
  std::optional<MetricEvaluator> metrics;
  StepLog steps;
  Step::Source step_source = Step::Source::kUserRange;
  StepKinds kinds;
  Suspects suspects;
  RequestLog requests;
  ScopeTree scopes{/*folds_layers=*/true};
  RankWaits rank_waits;
  // By group: the rank of each capture and device.
  std::map<uint64_t, std::map<std::pair<uint32_t, uint32_t>, uint32_t>> ranks;
  std::map<uint64_t, Hang> hangs;  // By group.
  std::vector<Peak> peaks;
  std::map<std::pair<uint32_t, uint32_t>, DeviceMemory> device_memory;  // By capture and device.
  std::map<std::pair<uint32_t, uint64_t>, CallStack> stacks;            // By capture and id.
  std::map<std::tuple<uint32_t, uint64_t, CostId>, Site> sites;         // Likewise, and by cost.
  LossCounts losses;
};

// A source that is too damaged to read costs only itself, unless all are so. The request with the
// id `kept_request` is kept however many there are.
absl::StatusOr<Profile> MakeProfile(std::span<const Source> sources,
                                    std::string_view kept_request = {});

}  // namespace aclprof::report
