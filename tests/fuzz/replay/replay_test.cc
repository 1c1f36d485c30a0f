// Runs the fuzz targets without libFuzzer. A target that objects to an input ends the process.
#include "base/file.h"
#include "fuzz/targets.h"
#include "support/files.h"

namespace aclprof::test {
namespace {

// The folder has one for each target. Returns how many inputs there were.
int ReplayAll(const std::filesystem::path& folder) {
  const std::pair<const char*, void (*)(Bytes)> targets[] = {{"capture", fuzz::FuzzCapture},
                                                             {"wire", fuzz::FuzzWire},
                                                             {"getters", fuzz::FuzzGetters},
                                                             {"model", fuzz::FuzzModel}};
  int inputs = 0;
  for (const auto& [name, target] : targets) {
    std::error_code absent;
    for (const auto& entry : std::filesystem::directory_iterator(folder / name, absent)) {
      std::fprintf(stderr, "%s\n", entry.path().c_str());
      const MappedFile file = MappedFile::Open(entry.path()).value();
      target(std::vector<uint8_t>(file.bytes().begin(), file.bytes().end()));
      ++inputs;
    }
  }
  return inputs;
}

TEST(Fuzz, SeedsAndFindingsPass) {
  const TempDir seeds;
  const std::string command =
      "'" + BuildPath("tests/fuzz_seeds").native() + "' '" + seeds.path().native() + "'";
  ASSERT_EQ(std::system(command.c_str()), 0);
  EXPECT_GT(ReplayAll(seeds.path()), 0);
  ReplayAll(SourcePath("tests/fuzz/findings"));
}

}  // namespace
}  // namespace aclprof::test
