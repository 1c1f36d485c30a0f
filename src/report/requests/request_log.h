#pragma once

#include <optional>
#include <string>
#include <vector>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "analysis/events.h"
#include "analysis/histogram.h"

namespace aclprof::report {

// Its times are as SteadyUnixNs gives them, because several processes can handle it.
struct Request {
  std::string id;
  std::string attributes;
  std::optional<int64_t> arrived_ns;
  std::optional<int64_t> served_ns;  // When a step first took it in.
  std::optional<int64_t> first_token_ns;
  std::optional<int64_t> ended_ns;
  int64_t last_token_ns = 0;
  int64_t first_ns = INT64_MAX;  // Of any event.
  int64_t last_ns = INT64_MIN;
  uint64_t tokens = 0;
  std::optional<double> longest_gap_ns;  // Between tokens.
  uint32_t began_in = kUnset;            // These three are captures.
  uint32_t served_in = kUnset;
  uint32_t tokens_in = kUnset;

  double life_ns() const;
  // From its arrival.
  std::optional<double> queue_ns() const { return Until(served_ns); }
  std::optional<double> time_to_first_token_ns() const { return Until(first_token_ns); }
  std::optional<double> total_ns() const { return Until(ended_ns); }

 private:
  std::optional<double> Until(std::optional<int64_t> ns) const;
};

// Any number of requests in bounded memory: their distributions, and those that waited longest.
class RequestLog {
 public:
  // The distributions count every request, but only so many can be unfinished, or are listed.
  static constexpr size_t kMaxOpen = 1 << 18;
  static constexpr size_t kMaxListed = 10'000;

  struct Times {
    Histogram queue;
    Histogram first_token;
    Histogram between_tokens;
    Histogram total;
  };

  RequestLog() = default;
  explicit RequestLog(std::string_view kept_id) : kept_id_(kept_id) {}

  // Threads and captures can come in any order.
  void Add(uint32_t capture, int64_t unix_ns, const RequestEvent& event);
  // A request that nothing has served was still waiting when its capture ended, at `end_of`.
  void Finish(absl::FunctionRef<int64_t(uint32_t capture)> end_of);

  uint64_t count() const { return count_; }
  uint64_t unfinished() const { return count_ - times_.total.count(); }
  const Times& times() const { return times_; }
  const std::vector<Request>& listed() const { return listed_; }  // In order of arrival.
  // Of those with this id, the one that lived longest.
  const Request* Find(std::string_view id) const;
  // In turn: the next longest time to the first token, gap between tokens, and total.
  std::vector<const Request*> Slowest(size_t count) const;

 private:
  void AddTokens(Request& request, uint32_t capture, int64_t ns, uint32_t tokens);
  void Close(Request request);
  void KeepSlowest();

  std::string kept_id_;
  absl::flat_hash_map<uint64_t, Request> open_;  // By RequestKey.
  std::vector<Request> listed_;
  Times times_;
  uint64_t count_ = 0;
};

}  // namespace aclprof::report
