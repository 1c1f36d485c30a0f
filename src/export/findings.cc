#include "export/findings.h"

#include "absl/strings/str_cat.h"
#include "base/text.h"
#include "export/escape.h"

namespace aclprof {

std::vector<std::string> Findings::Lines() const {
  std::vector<std::string> lines;
  if (backend_ == BackendKind::kSimulator) {
    lines.emplace_back("The device is simulated: its times and counters were not measured.");
  }
  for (const std::string& note : notes_) lines.push_back(Printable(note));
  for (const std::string& loss : DescribeLosses(losses_)) lines.push_back("Lost: " + loss);
  return lines;
}

std::vector<std::string> DescribeLosses(const LossCounts& losses) {
  std::vector<std::string> lines;
  for (size_t i = 0; i < kLossCount; ++i) {
    const uint64_t count = losses.counts[i];
    if (count != 0) lines.push_back(absl::StrCat(count, " ", Absl(kLossCauses[i].meaning)));
  }
  return lines;
}

}  // namespace aclprof
