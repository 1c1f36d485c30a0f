#pragma once

#include <chrono>
#include <filesystem>
#include <fstream>
#include <map>
#include <thread>

#include "base/clock.h"
#include "live/test_clock.h"
#include "support/program.h"
#include "support/recorded.h"

namespace aclprof::test {

class LiveTest : public ProgramTest {
 protected:
  ~LiveTest() override {
    aclprofxStopStats();
    aclprofxStopFlightRecorder();
  }

  static void SetOptions(const std::map<std::string, std::string>& options) {
    for (const auto& [name, value] : options) {
      ASSERT_OK(aclprofxSetOption(name.c_str(), value.c_str()));
    }
  }

  static void Sleep(int ms) { std::this_thread::sleep_for(std::chrono::milliseconds(ms)); }

  static void Range(std::string_view message, int at_least_ms = 0) {
    ASSERT_OK(aclprofPush(Stamp(message)));
    Sleep(at_least_ms);
    ASSERT_OK(aclprofPop());
  }

  // Whether that came true within half a minute.
  template <typename Condition>
  static bool Eventually(Condition condition) {
    for (int tries = 0; tries < 3000 && !condition(); ++tries) Sleep(10);
    return condition();
  }

  static std::vector<std::filesystem::path> Listing(const std::filesystem::path& directory) {
    std::vector<std::filesystem::path> all(std::filesystem::directory_iterator(directory), {});
    std::sort(all.begin(), all.end());
    return all;
  }

  static bool CaptureHasEnded() {
    return std::ranges::none_of(Listing("/proc/self/task"), [](const std::filesystem::path& task) {
      std::string name;
      return std::ifstream(task / "comm") >> name && name == "aclprof-write";
    });
  }
};

}  // namespace aclprof::test
