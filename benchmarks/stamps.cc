// What ranges and marks cost, through the shared library.
#include <barrier>
#include <memory>
#include <optional>
#include <random>

#include "acl/acl_prof.hpp"
#include "recording.h"
#include "zones.h"

namespace aclprof {
namespace {

constexpr std::string_view kMessage = "decoder.layer.attention";

using StampPtr = std::unique_ptr<void, void (*)(void*)>;

StampPtr MakeStamp(std::string_view message = kMessage) {
  StampPtr stamp(aclprofCreateStamp(), aclprofDestroyStamp);
  aclprofSetStampTraceMessage(stamp.get(), message.data(), message.size());
  return stamp;
}

void WholeCycle(const char* message, uint32_t length) {
  void* stamp = aclprofCreateStamp();
  aclprofSetStampTraceMessage(stamp, message, length);
  aclprofPush(stamp);
  aclprofPop();
  aclprofDestroyStamp(stamp);
}

// Flat out and without a pause, so the collector has to keep up.
void PushPop(benchmark::State& state) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const StampPtr stamp = MakeStamp();
  for (auto _ : state) {
    aclprofPush(stamp.get());
    aclprofPop();
  }
}
BENCHMARK(PushPop)->Iterations(40'000'000);

void ScopedRange(benchmark::State& state) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  MeasureZones(state, [] { const aclprofx::Range range("decoder.layer.attention"); });
}
BENCHMARK(ScopedRange)->Iterations(kZoneBursts);

// As a server runs: it has slept, so its caches are cold and the collector has read its page.
void AfterSleep(benchmark::State& state) {
  constexpr int kPairs = 2000;
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const StampPtr stamp = MakeStamp();
  std::vector<int64_t> bursts;
  for (auto _ : state) {
    usleep(3000);
    const int64_t begin = HostNs();
    for (int i = 0; i < kPairs; ++i) {
      aclprofPush(stamp.get());
      aclprofPop();
    }
    bursts.push_back(HostNs() - begin);
  }
  state.counters["ns"] = Percentile(bursts, 50) / kPairs;
}
BENCHMARK(AfterSleep)->Iterations(200);

void RepeatedMessage(benchmark::State& state) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  for (auto _ : state) WholeCycle(kMessage.data(), kMessage.size());
}
BENCHMARK(RepeatedMessage)->Iterations(25'000'000);

// Written beforehand, and too many for any to recur while it could still be remembered.
auto CycleWithNewMessages() {
  std::vector<std::string> messages(1 << 16);
  for (size_t i = 0; i < messages.size(); ++i) {
    messages[i] = "request-" + std::to_string(1'000'000 + i);
  }
  return [messages = std::move(messages), next = size_t{0}]() mutable {
    const std::string& message = messages[next++ % (1 << 16)];
    WholeCycle(message.data(), message.size());
  };
}

void NewMessage(benchmark::State& state) {
  auto cycle = CycleWithNewMessages();
  const Recording recording(state, ACL_PROF_MSPROFTX);
  MeasureInBursts(state, 50'000, std::ref(cycle));
}
BENCHMARK(NewMessage)->Iterations(40);

template <typename Call>
void Count(benchmark::State& state, Call call) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const StampPtr stamp = MakeStamp();
  CountInstructions(state, [&] { call(stamp.get()); });
}
BENCHMARK_CAPTURE(Count, ScopedRange, [](void*) {
  const aclprofx::Range range("decoder.layer.attention");
})->Iterations(1);
BENCHMARK_CAPTURE(Count, PushPop, [](void* stamp) {
  aclprofPush(stamp);
  aclprofPop();
})->Iterations(1);
BENCHMARK_CAPTURE(Count, RepeatedMessage, [](void*) {
  WholeCycle(kMessage.data(), kMessage.size());
})->Iterations(1);
BENCHMARK_CAPTURE(Count, NewMessage, [cycle = CycleWithNewMessages()](void*) mutable {
  cycle();
})->Iterations(1);

// "Off" is after aclprofFinalize, or before any Start. "Stopped" is between two captures.
template <typename Call>
void Idle(benchmark::State& state, bool finalized, Call call) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const StampPtr stamp = MakeStamp();
  aclprofStop(nullptr);
  if (finalized) aclprofFinalize();
  void* const used = finalized ? aclprofCreateStamp() : stamp.get();
  for (auto _ : state) call(stamp.get(), used);
}
BENCHMARK_CAPTURE(Idle, OffCreate, true, [](void*, void*) { aclprofCreateStamp(); });
BENCHMARK_CAPTURE(Idle, OffSetMessage, true, [](void*, void* created) {
  aclprofSetStampTraceMessage(created, kMessage.data(), kMessage.size());
});
BENCHMARK_CAPTURE(Idle, OffPush, true, [](void* stamp, void*) { aclprofPush(stamp); });
BENCHMARK_CAPTURE(Idle, OffPop, true, [](void*, void*) { aclprofPop(); });
BENCHMARK_CAPTURE(Idle, OffMark, true, [](void* stamp, void*) { aclprofMark(stamp); });
BENCHMARK_CAPTURE(Idle, OffRangeStart, true, [](void* stamp, void*) {
  uint32_t id = 0;
  aclprofRangeStart(stamp, &id);
});
BENCHMARK_CAPTURE(Idle, OffRangeStop, true, [](void*, void*) { aclprofRangeStop(1); });
BENCHMARK_CAPTURE(Idle, OffDestroy, true,
                  [](void*, void* created) { aclprofDestroyStamp(created); });
BENCHMARK_CAPTURE(Idle, StoppedPush, false, [](void* stamp, void*) { aclprofPush(stamp); });
BENCHMARK_CAPTURE(Idle, StoppedMark, false, [](void* stamp, void*) { aclprofMark(stamp); });

void Tail(benchmark::State& state) {
  std::vector<int64_t> ticks(state.max_iterations);
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const StampPtr stamp = MakeStamp();
  auto next = ticks.begin();
  uint64_t before = CpuCounter();
  for (auto _ : state) {
    aclprofPush(stamp.get());
    aclprofPop();
    const uint64_t after = CpuCounter();
    *next++ = static_cast<int64_t>(after - std::exchange(before, after));
  }
  state.counters["p99.9/median"] = Percentile(ticks, 99.9) / Percentile(ticks, 50);
}
BENCHMARK(Tail)->Iterations(5'000'000);

// Each thread stamps alone, then both at once, and each is compared with itself a moment before.
void TwoThreads(benchmark::State& state) {
  static std::barrier end_of_turn(2, []() noexcept { Rest(); });
  std::optional<Recording> recording;
  if (state.thread_index() == 0) recording.emplace(state, ACL_PROF_MSPROFTX);
  std::vector<double> ratios;
  for (auto _ : state) {
    const StampPtr stamp = MakeStamp();
    const auto take_turn = [&](bool mine) {
      const double ns = !mine ? 0 : TimeBurst(200'000, [&] {
        aclprofPush(stamp.get());
        aclprofPop();
      });
      end_of_turn.arrive_and_wait();
      return ns;
    };
    double alone = take_turn(state.thread_index() == 0);
    alone += take_turn(state.thread_index() == 1);
    ratios.push_back(take_turn(true) / alone);
  }
  state.counters[state.thread_index() == 0 ? "first" : "second"] = Percentile(ratios, 50);
}
BENCHMARK(TwoThreads)->Iterations(25)->Threads(2);

std::vector<StampPtr> MakeStamps(size_t count) {
  std::vector<StampPtr> stamps;
  stamps.reserve(count);
  while (stamps.size() < count)
    stamps.push_back(MakeStamp(std::string(kMessage) + std::to_string(stamps.size())));
  return stamps;
}

// From the first event until the last is in the file. Lossless, so this is the true ceiling. There
// are 64 messages in random order, and a random gap of up to 63 cycles after each event.
void Sustained(benchmark::State& state) {
  aclprofxSetOption("lossless", "on");
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const std::vector<StampPtr> stamps = MakeStamps(64);
  std::mt19937_64 random(1);
  const auto pause = [](uint64_t cycles) {
    for (; cycles != 0; --cycles) benchmark::DoNotOptimize(cycles);
  };
  const int64_t begin = HostNs();
  for (auto _ : state) {
    const uint64_t bits = random();
    aclprofPush(stamps[bits % 64].get());
    pause(bits >> 8 & 63);
    aclprofPop();
    pause(bits >> 16 & 63);
  }
  Recording::Stop();
  state.counters["events/s"] = 2e9 * state.iterations() / static_cast<double>(HostNs() - begin);
  aclprofxSetOption("lossless", "off");
}
BENCHMARK(Sustained)->Iterations(10'000'000);

// A tight loop would compress to almost nothing. Here 16 messages come in random order, with random
// work of up to a few microseconds around each.
void OnDisk(benchmark::State& state) {
  const Recording recording(state, ACL_PROF_MSPROFTX);
  const std::vector<StampPtr> stamps = MakeStamps(16);
  std::mt19937 random(1);
  const auto work = [&] { random.discard(random() % 1024); };
  for (auto _ : state) {
    aclprofPush(stamps[random() % stamps.size()].get());
    work();
    aclprofPop();
    work();
  }
  state.counters["bytes/event"] = Recording::Stop() / 2 / static_cast<double>(state.iterations());
}
BENCHMARK(OnDisk)->Iterations(200'000);

}  // namespace
}  // namespace aclprof
