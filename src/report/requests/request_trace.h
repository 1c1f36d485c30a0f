// Follows a few requests through the steps that ran during their lives, in the second pass.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "report/requests/request_log.h"
#include "report/steps/outliers.h"
#include "report/steps/step_feed.h"

namespace aclprof::report {

struct RequestTrace {
  // What a part of a request's life was spent on.
  enum class Role : uint8_t {
    kOwnPrefill,
    kOwnDecode,
    kOtherPrefill,
    kOtherSteps,
    kUnnamedSteps,
    kStall,
    kBetweenSteps
  };
  struct Wait {
    Role role;
    double ns;
    std::string name;  // The request with the longest prefill, or a stall's first cause.
    size_t count = 1;  // Of the requests whose prefills it waited for.

    std::string_view key() const;  // In JSON.
    std::string Phrase() const;
  };
  struct Passage {  // A step.
    Period period;
    uint32_t own_tokens = 0;
    bool names_requests = false;
    bool served = false;
    double tokens = 0;
    std::vector<StepLoad::Request> other_prefills;
  };
  struct Work {  // One operator's, in the steps that served it.
    uint64_t calls = 0;
    double ns = 0;
    double own_ns = 0;  // Its share, by tokens.
  };

  // Without its own work.
  std::vector<Wait> WaitsForOthers() const {
    std::vector<Wait> others = waits;
    std::erase_if(others, [](const Wait& wait) { return wait.role <= Role::kOwnDecode; });
    return others;
  }

  Request request;
  std::vector<Passage> steps;                           // On the first device that served it.
  std::vector<Wait> waits;                              // Largest first. They add up to its life.
  std::vector<std::pair<std::string, Work>> operators;  // Largest share first.
};

class RequestTracer {
 public:
  RequestTracer(const Profile& profile, std::span<const Request* const> requests);
  ~RequestTracer();

  // Null if the capture served none of them. It lasts until the next call.
  EventSink* SinkFor(uint32_t capture);
  std::vector<RequestTrace> Finish(const Outliers& outliers);

 private:
  class Sink;
  struct Followed {
    RequestTrace trace;
    uint64_t key;
    std::optional<uint64_t> lane;
    std::map<std::string, RequestTrace::Work, std::less<>> operators;
  };

  void AddWaits(RequestTrace& trace, const Outliers& outliers) const;

  const Profile& profile_;
  std::vector<Followed> followed_;
  absl::flat_hash_map<uint64_t, std::string> prefill_ids_;  // By RequestKey.
  std::unique_ptr<Sink> sink_;
};

}  // namespace aclprof::report
