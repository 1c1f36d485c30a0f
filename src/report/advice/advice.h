// What to fix first, and the most that it could gain.
#pragma once

#include <string>
#include <vector>

#include "report/advice/rule.h"
#include "report/json.h"

namespace aclprof::report {

// One rule's finding on the device where it gains most. Ranks keep step, so that holds them all up.
struct Advice {
  const Rule* rule;
  std::string evidence;
  uint32_t capture;
  uint32_t device;
  double steps;          // Of that device.
  double total_gain_ns;  // Over all of them.
  double share;          // Of the device's time, less pauses.

  // For one step; without steps, for the whole run.
  double gain_ns() const { return total_gain_ns / std::max(steps, 1.0); }
  std::string Gain() const;  // "up to 4.20 ms a step (12.0%)"
};

// Largest gain first.
std::vector<Advice> Advise(const Profile& profile, const Roofline& roofline);

void AppendAdvice(std::string& out, const Profile& profile, std::span<const Advice> advice);
// The field "advice".
void WriteAdvice(Json& json, std::span<const Advice> advice);

}  // namespace aclprof::report
