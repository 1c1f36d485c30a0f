// Where a collective's time went: the content of communication.json and its matrix.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string_view>
#include <utility>
#include <vector>

#include "analysis/events.h"

namespace aclprof {

struct Traffic {
  uint64_t bytes = 0;
  double transit_ns = 0;

  double gigabytes_per_second() const {
    return transit_ns > 0 ? static_cast<double>(bytes) / transit_ns : 0;
  }
};

struct CommunicationBreakdown {
  enum Transport : uint8_t { kRdma, kHccs, kPcie, kSdma, kSio };  // kSdma is all but kRdma.
  static constexpr std::array<std::string_view, 5> kTransportNames = {"RDMA", "HCCS", "PCIE",
                                                                      "SDMA", "SIO"};
  struct Bandwidth : Traffic {
    struct Size {
      uint64_t count = 0;
      double transit_ns = 0;
    };
    // These three are left empty for kSdma.
    uint64_t transfers = 0;
    uint64_t large_transfers = 0;
    std::map<uint64_t, Size> sizes;  // By bytes.

    double large_ratio() const;
  };
  struct Link : Traffic {
    std::string_view transport;  // "HCCS", "PCIE", "RDMA", "LOCAL" or "SIO".
  };

  // Of the main stream's plane.
  int64_t start_ns = 0;
  double elapsed_ns = 0;
  double transit_ns = 0;
  double wait_ns = 0;
  double synchronization_ns = 0;  // The part of the wait before the first transfer.

  // Of all planes.
  double blocked_ns = 0;  // While some plane was waiting and none was moving data.
  double moving_ns = 0;   // While some plane was moving data.
  std::array<Bandwidth, kTransportNames.size()> bandwidth;
  std::map<std::pair<uint32_t, uint32_t>, Link> matrix;  // By source and destination rank.

  double idle_ns() const { return elapsed_ns - transit_ns - wait_ns; }
  double wait_ratio() const;
  double synchronization_ratio() const;

  // For totals. Keeps the earlier start.
  CommunicationBreakdown& operator+=(const CommunicationBreakdown& other);
};

CommunicationBreakdown BreakDown(const Collective& collective);

// Sets CollectiveTask::gigabytes_per_second. The analysis has done so for what it gives.
void SetBandwidths(Collective& collective);

// Finds the rank that the others wait for: it arrives last, so it is the one that waits least.
class RankWaits {
 public:
  struct Rank {
    uint32_t rank = 0;
    uint32_t device = 0;
    uint64_t collectives = 0;
    double blocked_ns = 0;
    double moving_ns = 0;
    double elapsed_ns = 0;
    // What ranks are compared by. Planes that exchange data with punctual peers hide the wait for a
    // late one, so it is a collective's whole time, unless ranks have unequal work in it.
    double held_ns = 0;
  };
  struct Group {
    uint64_t id = 0;
    std::string name;
    std::vector<Rank> ranks;  // In order of rank.
    // Set if, per collective, every other rank is held longer than this one by a tenth of its own
    // time in collectives.
    std::optional<uint32_t> slow_rank;
  };

  // Takes the collectives of any number of devices and captures, in any order.
  void Add(const Collective& collective);
  std::vector<Group> Groups() const;

 private:
  std::map<uint64_t, Group> groups_;
};

}  // namespace aclprof
