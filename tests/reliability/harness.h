// Child processes, numbered stamps, and what /proc says about this process.
#pragma once

#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <atomic>
#include <charconv>
#include <csignal>
#include <fstream>
#include <map>

#include "absl/functional/function_ref.h"
#include "ascend/join/join.h"
#include "base/clock.h"
#include "base/thread.h"
#include "records/forwarding_sink.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {

namespace fs = std::filesystem;

// Only a hang exhausts this wait, however busy the machine is.
inline bool Eventually(absl::FunctionRef<bool()> holds) {
  for (const int64_t deadline = HostNs() + 60 * kSecond; HostNs() < deadline;) {
    if (holds()) return true;
    SleepNs(200 * kMicrosecond);
  }
  return false;
}

// Runs `body` in a forked process, which exits with 0 unless an expectation fails in it.
class Child {
 public:
  explicit Child(absl::FunctionRef<void()> body) {
    std::fflush(nullptr);
    pid_ = fork();
    if (pid_ < 0) std::abort();
    if (pid_ != 0) return;
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    [&]() noexcept { body(); }();  // Or the child would go on to the next test.
    std::fflush(nullptr);
    _exit(testing::Test::HasFailure() ? 1 : 0);
  }
  Child(Child&& other) noexcept : pid_(std::exchange(other.pid_, 0)) {}
  ~Child() {
    if (pid_ != 0) Kill();
  }

  // Its exit status, or minus the signal that ended it.
  int Wait() {
    int status = 0;
    if (!Eventually([&] { return waitpid(pid_, &status, WNOHANG) == pid_; })) {
      ADD_FAILURE() << "the child hangs";
      return -SIGSTOP;
    }
    pid_ = 0;
    return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
  }

  int Kill() {
    if (pid_ == 0) std::abort();  // It has ended, and 0 stands for the whole group.
    kill(pid_, SIGKILL);
    return Wait();
  }

  pid_t pid() const { return pid_; }

 private:
  pid_t pid_;
};

// A T that children share with their parent.
template <typename T>
T& Shared() {
  return *new (mmap(nullptr, sizeof(T), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0))
      T{};
}

// One thread's stamps, each with the next number from 0 as its message.
struct Numbering {
  void Mark(int count = 1) {
    for (int i = 0; i < count; ++i) Use(aclprofMark);
  }
  void Push() { Use(aclprofPush); }

  void Use(aclError (*call)(void*)) {
    char text[24];
    const uint64_t number = returned.load();
    void* stamp = aclprofCreateStamp();
    aclprofSetStampTraceMessage(stamp, text,
                                std::to_chars(text, std::end(text), number).ptr - text);
    call(stamp);
    returned.store(number + 1, std::memory_order_release);  // Pairs with any load of it.
    aclprofDestroyStamp(stamp);
  }

  std::atomic<uint64_t> returned = 0;
};

// Stamps on a thread of its own, with pauses that leave the machine to others.
class Stamper {
 public:
  explicit Stamper(Numbering& stamps, int burst = 8)
      : thread_([this, &stamps, burst] {
          for (; !done_; SleepNs(100 * kMicrosecond)) {
            for (int i = 0; i < burst; ++i) {
              stamps.Push();
              stamps.Mark();
              aclprofPop();
            }
          }
        }) {}
  ~Stamper() {
    done_ = true;
    thread_.join();
  }

 private:
  std::atomic<bool> done_ = false;
  std::thread thread_;
};

// Counts a capture's numbered stamps, and fails the test if one repeats or is out of order.
struct Tally : EventSink {
  struct Span {
    uint64_t first;
    uint64_t last;
    uint64_t count;
  };

  explicit Tally(const fs::path& capture) {
    auto source = OpenCapture(capture);
    EXPECT_TRUE(source.ok()) << source.status();
    if (!source.ok()) return;
    Analysis analysis(*this, MakeAscendJoin);
    Order order(analysis, threads);
    EXPECT_TRUE((*source)->Read(order, {}).ok());
    analysis.Finish();
    EXPECT_EQ(order.misplaced, 0) << capture;
  }

  void OnCapture(const CaptureInfo& info) override { pid = info.pid; }
  void OnNote(std::string_view note) override { notes += note; }
  void OnTask(const Task& task) override { operators += task.op != nullptr ? 1 : 0; }
  void OnFinish(const LossCounts& counts) override { losses = counts; }
  void OnUserRange(const UserRange& range) override {
    ++stamps;
    open += range.open ? 1 : 0;
  }

  uint64_t accounted() const {
    return stamps + losses[Loss::kStampsDropped] + losses[Loss::kStampsNotWritten];
  }

  pid_t pid = 0;
  uint64_t stamps = 0;  // Ranges and marks.
  uint64_t open = 0;
  uint64_t operators = 0;
  std::map<uint32_t, Span> threads;
  std::string notes;
  LossCounts losses;

 private:
  struct Order : ForwardingSink {
    Order(RecordSink& next, std::map<uint32_t, Span>& spans) : threads(spans) { Add(next); }

    void OnStamps(uint32_t thread, std::span<const aclprof::Stamp> stamps,
                  std::span<const Label> labels) override {
      for (const aclprof::Stamp& stamp : stamps) {
        if (!HasLabel(stamp.kind)) continue;
        const std::string_view text = labels[stamp.label].message;
        uint64_t number = 0;
        if (std::from_chars(text.begin(), text.end(), number).ec != std::errc()) continue;
        Span& span = threads.try_emplace(thread, Span{number}).first->second;
        misplaced += span.count++ != 0 && number <= span.last ? 1 : 0;
        span.last = number;
      }
      ForwardingSink::OnStamps(thread, stamps, labels);
    }

    std::map<uint32_t, Span>& threads;
    uint64_t misplaced = 0;
  };
};

inline std::vector<fs::path> Entries(const fs::path& directory) {
  return {fs::directory_iterator(directory), fs::directory_iterator()};
}

// The word after `key` in the `status` file of a process or thread.
inline std::string StatusField(std::string_view key, const fs::path& task = "/proc/self") {
  std::ifstream status(task / "status");
  std::string word;
  while (status >> word && word != key) {
  }
  return status >> word ? word : "";
}

inline int64_t StatusBytes(std::string_view key) { return std::stoll(StatusField(key)) << 10; }

inline std::vector<fs::path> LibraryThreads() {
  std::vector<fs::path> tasks = Entries("/proc/self/task");
  std::erase_if(tasks, [](const auto& task) {
    const std::string name = StatusField("Name:", task);
    return !name.starts_with("aclprof-") || name == "aclprof-stack";  // That one comes and goes.
  });
  return tasks;
}

class ReliabilityTest : public ProgramTest {
 protected:
  // With rings this small, chunks are cut often and the rings can be filled in a moment.
  static void UseSmallRings() { EXPECT_OK(aclprofxSetOption("memory_limit", "4MB")); }
  static void WaitInsteadOfDropping() { EXPECT_OK(aclprofxSetOption("lossless", "on")); }

  fs::path OnlyCapture() const {
    const std::vector<fs::path> captures = Entries(out_.path());
    EXPECT_EQ(captures.size(), 1);
    return captures.at(0);
  }
};

}  // namespace aclprof::test
