#include "ascend/samples/sample_decoder.h"

#include <algorithm>

#include "ascend/samples/raw_samples.h"
#include "base/clock.h"

namespace aclprof {
namespace {

constexpr size_t kMaxReadingsAtOnce = 1024;
constexpr double kMaxBytesPerSecond = 1e15;
constexpr uint64_t kMaxFirstIntervalNs = 2 * kSecond;  // Twice the longest period.

}  // namespace

void SampleDecoder::Add(Bytes readings) {
  const size_t size = channel_.reading_bytes();
  for (; readings.size() >= size; readings = readings.subspan(size)) {
    const auto reading = LoadPadded<Reading>(readings.first(size));
    if (!IsPlausible(channel_.v1, reading)) {
      ++rejected_;
      continue;
    }
    if (pending_.size() == kMaxReadingsAtOnce ||
        (!pending_.empty() && pending_.back().time != reading.time)) {
      Flush();
    }
    pending_.push_back(reading);
  }
}

void SampleDecoder::Flush() {
  if (pending_.empty()) return;
  channel_.decode(pending_, *this);
  previous_ = pending_.back();
  pending_.clear();
}

// In whole microseconds, as the vendor's files have it.
int64_t SampleDecoder::SinceStartNs() const {
  const uint64_t elapsed = pending_.back().time - start_;
  return elapsed <= kMaxFirstIntervalNs ? static_cast<int64_t>(elapsed / 1000 * 1000) : 0;
}

void SampleDecoder::AddLevel(const Sample& sample) { consume_(sample, pending_.back().time); }

void SampleDecoder::AddAmount(Sample sample) {
  const uint64_t time = pending_.back().time;
  const auto [latest, first] = latest_.try_emplace({sample.series, sample.instance}, time);
  const uint64_t previous_time = std::exchange(latest->second, time);
  if (sample.interval_ns == 0) sample.interval_ns = static_cast<int64_t>(time - previous_time);
  const auto most = std::ranges::max_element(sample.values) - sample.values.begin();
  if ((!first && sample.interval_ns <= 0) || sample.PerSecond(most) > kMaxBytesPerSecond) {
    ++rejected_;
    return;
  }
  AddLevel(sample);
}

}  // namespace aclprof
