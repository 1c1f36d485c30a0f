// The events of one rank of a server with continuous batching.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <random>

#include "base/clock.h"
#include "report/scripted.h"

namespace aclprof::report {

struct ScriptedServer {
  static constexpr uint32_t kThread = 7;
  static constexpr uint64_t kGroup = 99;
  static constexpr int64_t kPrepareNs = 300 * kMicrosecond;
  static constexpr int64_t kGapNs = 100 * kMicrosecond;

  struct Fault {
    enum Place : uint8_t { kBefore, kPrepare, kMatMul, kAllOperators, kCollective };
    Place place;
    int64_t ns;
    std::optional<ThreadState> state;
  };

  void operator()(EventSink& sink) const { Run(*this, sink).All(); }

  uint64_t seed = 1;
  uint64_t steps = 2000;
  uint64_t prefill_every = 20;  // The other steps decode 1 to 12 requests.
  uint64_t prompts = 1900;      // So many lengths, up to 2,000 tokens.
  bool has_shapes = true;
  bool has_steps = true;
  bool declares_load = false;
  std::optional<uint32_t> rank;      // Of two. With one, a step ends in a collective.
  std::map<uint64_t, Fault> faults;  // By step.
  uint32_t slow_batch = 0;           // Its MatMul takes three times as long.
  int casts = 0;                     // In each step.
  int64_t more_prepare_ns = 0;

  class Run {
   public:
    Run(const ScriptedServer& server, EventSink& sink)
        : server_(server), sink_(sink), random_(server.seed) {}

    void All() {
      for (index_ = 1; index_ <= server_.steps; ++index_) OneStep();
    }

   private:
    int64_t Added(Fault::Place place) const {
      const auto fault = server_.faults.find(index_);
      if (fault == server_.faults.end() || fault->second.place != place) return 0;
      if (const auto state = fault->second.state)
        sink_.OnThreadSpan({kThread, *state, ns_, ns_ + fault->second.ns});
      return fault->second.ns;
    }

    void Launch(std::string_view name, uint32_t rows, uint32_t columns, double us,
                int64_t added_ns = 0) {
      const auto [entry, added] = ids_.try_emplace({name, rows, columns}, operators_.size());
      if (added) {
        Operator& op = operators_.emplace_back(Operator{.id = entry->second, .name = name});
        if (server_.has_shapes) op.tensors.push_back({.shape = {rows, columns}});
      }
      const double ns = 1000 * us * std::uniform_real_distribution(0.97, 1.03)(random_) +
                        static_cast<double>(added_ns);
      const int64_t start_ns = std::exchange(ns_, ns_ + static_cast<int64_t>(ns));
      sink_.OnTask({.start_ns = start_ns,
                    .end_ns = ns_,
                    .duration_ns = ns,
                    .op = &operators_[entry->second],
                    .launch = {.thread = kThread, .host_ns = start_ns},
                    .trigger = {.thread = kThread, .host_ns = start_ns},
                    .step = Ref()});
    }

    StepRef Ref() const { return server_.has_steps ? StepRef{index_, index_} : StepRef(); }

    void OneStep() {
      ns_ += kGapNs + Added(Fault::kBefore);
      const int64_t start_ns = ns_;
      const bool prefills = index_ % server_.prefill_every == 0;
      const auto tokens = static_cast<uint32_t>(
          prefills ? 2000 - server_.prompts + random_() % server_.prompts : 1 + random_() % 12);
      const auto context =
          static_cast<uint32_t>(prefills ? tokens : 300 * tokens + random_() % 300);
      if (server_.declares_load)
        sink_.OnRequest({Declaration::kStepServes, kThread, ns_, {}, {}, tokens});
      ns_ += kPrepareNs + server_.more_prepare_ns + Added(Fault::kPrepare);
      sink_.OnUserRange(
          {.label = {"prepare"}, .thread = kThread, .start_ns = start_ns, .end_ns = ns_});
      const double slower = Added(Fault::kAllOperators) != 0 ? 2 : 1;
      Launch("Norm", tokens, 4096, slower * (500 + tokens));
      Launch("MatMul", tokens, 4096,
             slower * (1000 + 20 * tokens) * (tokens == server_.slow_batch ? 3 : 1),
             Added(Fault::kMatMul));
      Launch("Attention", context, 128,
             slower * (800 + 0.1 * context + (prefills ? 5 * tokens : 0)));
      Launch("Mlp", tokens, 16384, slower * (2000 + 30 * tokens));
      for (int i = 0; i < server_.casts; ++i) Launch("Cast", tokens, 4096, 400);
      if (server_.rank) {
        const int64_t from_ns =
            std::exchange(ns_, ns_ + 50 * kMicrosecond + Added(Fault::kCollective));
        sink_.OnCollective({.name = "reduce",
                            .group = kGroup,
                            .index = static_cast<uint32_t>(index_),
                            .rank = *server_.rank,
                            .ranks = 2,
                            .start_ns = from_ns,
                            .end_ns = ns_,
                            .launch = {.thread = kThread},
                            .trigger = {.thread = kThread},
                            .step = Ref()});
      }
      if (!server_.has_steps) return;
      sink_.OnStep({.id = index_,
                    .index = index_,
                    .device = 0,
                    .start_ns = start_ns,
                    .end_ns = ns_,
                    .closed_ns = ns_,
                    .thread = kThread});
    }

    const ScriptedServer& server_;
    EventSink& sink_;
    std::mt19937_64 random_;
    // They must outlast the script, as an analysis's do until OnFinish.
    std::deque<Operator>& operators_ = server_.kept_->emplace_back();
    std::map<std::tuple<std::string_view, uint32_t, uint32_t>, uint32_t> ids_;
    uint64_t index_ = 0;
    int64_t ns_ = kSecond;
  };

  std::shared_ptr<std::deque<std::deque<Operator>>> kept_ =
      std::make_shared<std::deque<std::deque<Operator>>>();
};

}  // namespace aclprof::report
