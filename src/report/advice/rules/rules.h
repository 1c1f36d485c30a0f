#pragma once

#include "report/advice/rule.h"

namespace aclprof::report {

extern const Rule kAiCpuRule;
extern const Rule kCompilationRule;
extern const Rule kConversionsRule;
extern const Rule kEmptyCoresRule;
extern const Rule kExposedCommunicationRule;
extern const Rule kFrequencyRule;
extern const Rule kFusionRule;
extern const Rule kHostWorkRule;
extern const Rule kLateRankRule;
extern const Rule kLaunchBoundRule;
extern const Rule kMisalignedRule;
extern const Rule kSlowKernelRule;
extern const Rule kSmallCollectivesRule;
extern const Rule kSynchronizationRule;

// Of two with the same gain, the earlier comes first.
inline constexpr const Rule* kRules[] = {
    &kCompilationRule, &kSynchronizationRule, &kLaunchBoundRule,      &kHostWorkRule,
    &kFrequencyRule,   &kLateRankRule,        &kSmallCollectivesRule, &kExposedCommunicationRule,
    &kAiCpuRule,       &kConversionsRule,     &kMisalignedRule,       &kEmptyCoresRule,
    &kSlowKernelRule,  &kFusionRule};

// Below this, a kernel's time is mostly that of starting it, whatever its shape.
inline constexpr double kLeastTunableNs = 20'000;

// A rule leaves to another what that one explains better.
bool IsMisaligned(const Subject& subject, const Shape& shape, double mean_ns);
bool LeavesCoresEmpty(const Subject& subject, const Shape& shape, double mean_ns);
// The part of this device's time in a group's collectives that it waits for the slow rank.
double LateShare(const Subject& subject, uint64_t group);

}  // namespace aclprof::report
