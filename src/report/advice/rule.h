// What a rule of advice is given, and what it gives. To add one, write a file in rules/ and list it
// in rules/rules.h.
#pragma once

#include <span>
#include <string>

#include "report/layout.h"
#include "report/roofline/roofline.h"

namespace aclprof::report {

// Over the whole run. With no gain, there is nothing to say.
struct Finding {
  double gain_ns = 0;
  std::string evidence;
};

// What would come of shortening some of a device's work.
struct Savings {
  double gain_ns = 0;  // With overlap allowed for.
  Runs runs;           // All that would be shortened.
  // Of those, what would save most.
  const Activity* heaviest = nullptr;
  Runs heaviest_runs;
};

// One device, to be examined.
struct Subject {
  // The functions give the time that a fix takes off those runs, and must be linear in them.
  Savings Shorten(absl::FunctionRef<double(const Activity&, const Runs&)> saving) const;
  // An operator's `mean_ns` is over all its runs with that shape, as at the rated frequency.
  Savings ShortenOperators(
      absl::FunctionRef<double(const Shape&, double mean_ns, const Runs&)> saving) const;

  const Shape& ShapeOf(const Activity& activity) const { return profile.shapes[activity.id]; }
  // What the time of its runs would be multiplied by at the rated frequency.
  double AtRatedFrequency(const Activity& activity) const;
  // As in "They ran 28 time(s), for 3.10 ms in all. The heaviest is Cast [8,64], with 2.00 ms."
  std::string Describe(const Savings& savings, const char* what) const;

  const Profile& profile;
  const Roofline& roofline;
  std::span<const RankWaits::Group> groups;
  const DeviceLog& log;
};

struct Rule {
  enum class Topic : uint8_t { kHost, kCommunication, kKernels };

  const char* key;  // In JSON.
  Topic topic;
  const char* title;
  const char* remedy;
  Finding (*examine)(const Subject&);
};

}  // namespace aclprof::report
