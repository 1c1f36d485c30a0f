// What a step had to do, and how long each part of that took.
#pragma once

#include <array>
#include <optional>

#include "analysis/events.h"
#include "base/memory.h"

namespace aclprof {

// Of a language model's step.
enum class Phase : uint8_t { kUnknown, kDecode, kPrefill };

// All of a step's calls of one operator with one set of shapes.
struct OperatorWork {
  uint64_t name = 0;             // A hash, which is the same in every run.
  uint64_t shapes = 0;           // Likewise, of the name with the shapes.
  std::array<float, 3> sizes{};  // The elements of its first tensors. All are 0 without shapes.
  float rows = 0;                // Of its first tensor. In a language model, mostly the tokens.
  uint32_t id = 0;               // Operator::id
  uint32_t calls = 1;
  bool in_graph = false;
  double ns = 0;

  bool has_shapes() const { return sizes[0] != 0; }
};

// As the program declared it.
struct StepLoad {
  struct Request {
    // Speculative decoding takes in a few tokens of each request.
    static constexpr uint32_t kMostDecoded = 8;

    uint64_t id;  // RequestKey
    uint32_t tokens;

    bool is_prefill() const { return tokens > kMostDecoded; }
  };

  double tokens = 0;
  CountedVector<Request> requests;

  double request_count() const { return static_cast<double>(requests.size()); }
};

// The last collective of a step, which ties it to the same step on other ranks.
struct Rendezvous {
  uint64_t group = 0;
  uint32_t rank = 0;
  uint32_t index = 0;
  uint32_t execution = 0;
};

struct StepWork {
  Step step;
  uint64_t label = 0;  // A hash of the step's name without its digits.
  Phase phase = Phase::kUnknown;
  StepLoad load;
  // The declared tokens, or else the typical rows of its operators, or else its computing time.
  double size = 0;
  uint32_t launches = 0;
  CountedVector<OperatorWork> operators;
  std::optional<Rendezvous> rendezvous;

  // These make up its time, but for any that it spent queued behind the step before.
  double computing_ns = 0;
  double exposed_ns = 0;
  double idle_ns = 0;

  // The time before it, in which its device did nothing.
  struct Gap {
    double ns = 0;
    bool requests_waited = false;  // All through it, as the program declared.
    double held_up_ns = 0;         // Its thread, as ThreadSpan::is_held_up says.
    double previous_size = 0;      // Of the step before.
    double previous_computing_ns = 0;
  };
  std::optional<Gap> gap;
  bool is_first = false;  // On its device.
  bool is_empty = false;  // It gave no device any work, as other steps do.

  double ns() const { return static_cast<double>(step.end_ns - step.start_ns); }
};

}  // namespace aclprof
