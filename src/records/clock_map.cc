#include "records/clock_map.h"

#include <algorithm>
#include <cmath>

namespace aclprof {
namespace {

constexpr size_t kRateAnchors = 16;
// Over an hour at one anchor a second. Older ticks are extrapolated from the oldest piece.
constexpr size_t kMaxPieces = 4096;
// Far beyond any real drift; it keeps a wild anchor from bending the map much.
constexpr double kMaxSkew = 0.01;
// An error this large is no drift: the device was reset, or the host slept.
constexpr double kJumpNs = 1e6;
// Ticks further than this beyond an anchor came from a corrupt record.
constexpr double kMaxLeadNs = 86400e9;

}  // namespace

void ClockMap::Add(const ClockAnchor& anchor) {
  if (!(anchor.nominal_hz >= 1e5 && anchor.nominal_hz <= 1e11)) return;
  if (!anchors_.empty() && anchor.host_ns <= anchors_.back().host_ns) return;
  const double nominal = 1e9 / anchor.nominal_hz;
  const auto fixed = [](double slope) {
    return static_cast<uint64_t>(std::round(std::ldexp(slope, Piece::kShift)));
  };
  const auto ns_since = [&](int64_t ns) {
    return static_cast<double>(__int128{anchor.host_ns} - ns);
  };
  recent_length_ = 0;

  if (!anchors_.empty() && anchor.ticks > anchors_.back().ticks) {
    const double error = ns_since(pieces_.back().At(anchor.ticks));
    const auto interval = static_cast<double>(anchor.ticks - anchors_.back().ticks);
    const auto lead = static_cast<double>(std::max(furthest_, anchor.ticks) - anchor.ticks);
    if (lead * nominal > kMaxLeadNs) {
      furthest_ = 0;
    } else if (lead > interval / 2) {
      return;  // Only an unpaced simulator reports the future, and there is no steering that.
    }
    const uint64_t from = std::max({furthest_, anchor.ticks, pieces_.back().ticks});
    if (std::abs(error) < kJumpNs + anchor.error_ns + kMaxSkew * nominal * interval) {
      const ClockAnchor& oldest = anchors_.front();
      const double rate =
          ns_since(oldest.host_ns) / static_cast<double>(anchor.ticks - oldest.ticks);
      // Half the error per interval: stable even while the intervals double.
      const double slope = std::clamp(rate + error / (2 * interval), nominal * (1 - kMaxSkew),
                                      nominal * (1 + kMaxSkew));
      pieces_.push_back({from, pieces_.back().At(from), fixed(slope)});
      anchors_.push_back(anchor);
      if (pieces_.size() > kMaxPieces) pieces_.pop_front();
      if (anchors_.size() > kRateAnchors) anchors_.pop_front();
      return;
    }
  }
  while (!pieces_.empty() && pieces_.back().ticks >= anchor.ticks) pieces_.pop_back();
  if (pieces_.size() == kMaxPieces) pieces_.pop_front();
  furthest_ = 0;
  anchors_ = {anchor};
  pieces_.push_back({anchor.ticks, anchor.host_ns, fixed(nominal)});
}

int64_t ClockMap::Seek(uint64_t ticks) const {
  if (pieces_.empty()) return static_cast<int64_t>(ticks);
  const auto next = std::upper_bound(pieces_.begin(), pieces_.end(), ticks,
                                     [](uint64_t at, const Piece& p) { return at < p.ticks; });
  if (next == pieces_.begin()) return next->At(ticks);
  recent_ = *std::prev(next);
  recent_length_ = (next == pieces_.end() ? UINT64_MAX : next->ticks) - recent_.ticks;
  return recent_.At(ticks);
}

}  // namespace aclprof
