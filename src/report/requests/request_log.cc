#include "report/requests/request_log.h"

#include <algorithm>
#include <array>

#include "analysis/expected/step_meter.h"
#include "export/exporter.h"

namespace aclprof::report {
namespace {

void KeepEarlier(std::optional<int64_t>& kept, int64_t ns) {
  kept = std::min(kept.value_or(ns), ns);
}

// Ids can be used again. Ranks that each declare the same request do so at about the same time.
bool IsOfAnother(const Request& request, uint32_t capture, int64_t ns, Declaration kind) {
  constexpr int64_t kSlackNs = 1'000'000'000;
  if (!request.arrived_ns) return false;
  if (capture == request.began_in) return kind == Declaration::kRequestBegin;
  return request.ended_ns && (ElapsedNs(*request.ended_ns, ns) > kSlackNs ||
                              ElapsedNs(ns, *request.arrived_ns) > kSlackNs);
}

}  // namespace

double Request::life_ns() const { return static_cast<double>(ElapsedNs(first_ns, last_ns)); }

std::optional<double> Request::Until(std::optional<int64_t> ns) const {
  if (!ns || !arrived_ns) return std::nullopt;
  return static_cast<double>(std::max<int64_t>(ElapsedNs(*arrived_ns, *ns), 0));
}

void RequestLog::Add(uint32_t capture, int64_t unix_ns, const RequestEvent& event) {
  if (event.id.empty()) return;
  if (open_.size() == kMaxOpen) {
    for (const bool only_ended : {true, false}) {
      for (auto entry = open_.begin(); entry != open_.end() && open_.size() > kMaxOpen / 2;) {
        const auto closing = entry++;
        if (!only_ended || closing->second.ended_ns)
          Close(std::move(open_.extract(closing).mapped()));
      }
    }
  }
  Request& request = open_[RequestKey(event.id)];
  if (IsOfAnother(request, capture, unix_ns, event.kind)) Close(std::exchange(request, {}));
  if (request.id.empty()) request.id = event.id;
  request.first_ns = std::min(request.first_ns, unix_ns);
  request.last_ns = std::max(request.last_ns, unix_ns);
  if (event.kind == Declaration::kRequestBegin) {
    KeepEarlier(request.arrived_ns, unix_ns);
    request.began_in = capture;
    if (request.attributes.empty()) request.attributes = event.attributes;
  } else if (event.kind == Declaration::kStepServes) {
    KeepEarlier(request.served_ns, unix_ns);
    request.served_in = std::min(request.served_in, capture);
  } else if (event.kind == Declaration::kRequestEnd) {
    request.ended_ns = std::max(request.ended_ns.value_or(unix_ns), unix_ns);
  } else {
    AddTokens(request, capture, unix_ns, event.tokens);
  }
}

// Tokens that come together share the time before them.
void RequestLog::AddTokens(Request& request, uint32_t capture, int64_t ns, uint32_t tokens) {
  request.tokens_in = std::min(request.tokens_in, capture);
  if (tokens == 0 || capture != request.tokens_in) return;
  if (request.first_token_ns && ns >= request.last_token_ns) {
    const auto gap_ns = static_cast<double>(ElapsedNs(request.last_token_ns, ns));
    times_.between_tokens.Add(gap_ns / tokens);
    request.longest_gap_ns = std::max(request.longest_gap_ns.value_or(0), gap_ns);
  }
  request.last_token_ns = request.first_token_ns ? std::max(request.last_token_ns, ns) : ns;
  KeepEarlier(request.first_token_ns, ns);
  request.tokens += tokens;
}

void RequestLog::Close(Request request) {
  ++count_;
  if (const auto ns = request.queue_ns()) times_.queue.Add(*ns);
  if (const auto ns = request.time_to_first_token_ns()) times_.first_token.Add(*ns);
  if (const auto ns = request.total_ns()) times_.total.Add(*ns);
  listed_.push_back(std::move(request));
  if (listed_.size() == 2 * kMaxListed) KeepSlowest();
}

void RequestLog::KeepSlowest() {
  if (listed_.size() <= kMaxListed) return;
  std::vector<Request> kept;
  if (const Request* wanted = Find(kept_id_)) {
    kept.push_back(*wanted);
    listed_.erase(listed_.begin() + (wanted - listed_.data()));
  }
  for (const Request* request : Slowest(kMaxListed - kept.size())) kept.push_back(*request);
  listed_ = std::move(kept);
}

const Request* RequestLog::Find(std::string_view id) const {
  const Request* longest = nullptr;
  for (const Request& request : listed_) {
    if (request.id == id && (longest == nullptr || request.life_ns() > longest->life_ns()))
      longest = &request;
  }
  return longest;
}

void RequestLog::Finish(absl::FunctionRef<int64_t(uint32_t capture)> end_of) {
  for (auto& [key, request] : open_) {
    if (request.arrived_ns && !request.ended_ns && !request.served_ns && request.tokens == 0)
      request.last_ns = std::max(request.last_ns, end_of(request.began_in));
    Close(std::move(request));
  }
  open_ = {};
  KeepSlowest();
  std::ranges::sort(listed_, {},
                    [](const Request& request) { return std::tie(request.first_ns, request.id); });
}

std::vector<const Request*> RequestLog::Slowest(size_t count) const {
  std::array<std::vector<std::pair<double, size_t>>, 3> rankings;
  for (size_t i = 0; i < listed_.size(); ++i) {
    const Request& request = listed_[i];
    rankings[0].emplace_back(request.time_to_first_token_ns().value_or(0), i);
    rankings[1].emplace_back(request.longest_gap_ns.value_or(0), i);
    rankings[2].emplace_back(request.life_ns(), i);
  }
  for (auto& ranking : rankings) std::ranges::sort(ranking, std::greater());
  std::vector<const Request*> slowest;
  std::vector<bool> taken(listed_.size());
  for (size_t place = 0; place < listed_.size(); ++place) {
    for (const auto& ranking : rankings) {
      const auto [ns, i] = ranking[place];
      if (taken[i] || slowest.size() == count || (ns == 0 && &ranking != &rankings.back()))
        continue;
      taken[i] = true;
      slowest.push_back(&listed_[i]);
    }
  }
  return slowest;
}

}  // namespace aclprof::report
