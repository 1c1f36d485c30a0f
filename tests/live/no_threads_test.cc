// A process that can have no more threads gets an error, and can try again later.
#include <pthread.h>

#include "live/live_test.h"

namespace aclprof::test {
namespace {

// While it exists, each new thread needs a stack larger than the address space.
class NoNewThreads {
 public:
  NoNewThreads() {
    pthread_getattr_default_np(&usual_);
    pthread_attr_t huge;
    pthread_attr_init(&huge);
    pthread_attr_setstacksize(&huge, size_t{1} << 60);
    EXPECT_EQ(pthread_setattr_default_np(&huge), 0);
    pthread_attr_destroy(&huge);
  }
  NoNewThreads(const NoNewThreads&) = delete;
  ~NoNewThreads() {
    pthread_setattr_default_np(&usual_);
    pthread_attr_destroy(&usual_);
  }

 private:
  pthread_attr_t usual_;
};

using NoThreadsTest = LiveTest;

TEST_F(NoThreadsTest, EachStartFailsAndLeavesNothingBehind) {
  const char* directory = out_.path().c_str();
  {
    const NoNewThreads limit;
    EXPECT_EQ(aclprofxStartCapture(directory), ACL_ERROR_PROFILING_FAILURE);
    EXPECT_THAT(aclprofxGetLastError(), testing::HasSubstr("cannot start the thread"));
    EXPECT_EQ(aclprofxStartStats(), ACL_ERROR_PROFILING_FAILURE);
    EXPECT_EQ(aclprofxStartFlightRecorder(directory), ACL_ERROR_PROFILING_FAILURE);
    EXPECT_EQ(aclprofxStartControl(), ACL_ERROR_PROFILING_FAILURE);
  }
  EXPECT_THAT(Listing(out_.path()), testing::IsEmpty());
  ASSERT_OK(aclprofxStartCapture(directory));
  Range("later");
  ASSERT_OK(aclprofxStopCapture());
  EXPECT_THAT(Recorded(aclprofxGetCapturePath()).messages(), testing::ElementsAre("later"));
}

}  // namespace
}  // namespace aclprof::test
