#include "input/scope_feed.h"

#include <algorithm>

#include "base/name_patterns.h"

namespace aclprof {
namespace {

bool HasEdges(const UserRange& range) {
  return range.kind == UserRange::Kind::kPushPop || range.kind == UserRange::Kind::kStartStop;
}

}  // namespace

ScopeFeed::ScopeFeed(std::vector<UserRange> ranges, EventSink& sink)
    : ranges_(std::move(ranges)), sink_(sink) {
  std::ranges::stable_sort(ranges_, [](const UserRange& a, const UserRange& b) {
    return a.start_ns != b.start_ns ? a.start_ns < b.start_ns : a.end_ns > b.end_ns;
  });
}

void ScopeFeed::GiveUpTo(int64_t ns) {
  for (; next_ < ranges_.size() && ranges_[next_].start_ns <= ns; ++next_) {
    const UserRange& range = ranges_[next_];
    EndUpTo(range.start_ns);
    if (HasEdges(range)) sink_.OnScopeBegin(range);
    open_.push(&range);
  }
  EndUpTo(ns);
}

void ScopeFeed::EndUpTo(int64_t ns) {
  for (; !open_.empty() && open_.top()->end_ns <= ns; open_.pop()) {
    const UserRange& range = *open_.top();
    if (HasEdges(range)) sink_.OnScopeEnd(range);
    if (range.role == UserRange::Role::kRange) sink_.OnUserRange(range);
  }
}

std::vector<Step> ScopeFeed::StepsNamed(const std::string& patterns) const {
  const NamePatterns wanted(patterns);
  std::vector<Step> steps;
  for (const UserRange& range : ranges_) {
    if (range.end_ns == range.start_ns || !wanted.Match(range.label.message)) continue;
    steps.push_back({.index = steps.size() + 1,
                     .start_ns = range.start_ns,
                     .end_ns = range.end_ns,
                     .thread = range.thread,
                     .name = std::string(range.label.message)});
  }
  return steps;
}

}  // namespace aclprof
