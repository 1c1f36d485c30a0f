#include "analysis/communication.h"

#include <algorithm>
#include <span>

#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "analysis/coverage.h"
#include "base/text.h"

namespace aclprof {
namespace {

using Breakdown = CommunicationBreakdown;

constexpr uint32_t kTransportSdma = 0;
constexpr uint32_t kRdmaPayload = 1;
enum LinkType : uint32_t {
  kOnChip = 0,
  kHccsLink = 1,
  kPcieLink = 2,
  kSioLink = 4,
  kHccsSwitch = 5
};
constexpr uint64_t kLargeSdmaBytes = 32'000'000;
constexpr uint64_t kLargeRdmaBytes = 500'000;

double Share(double part, double whole) { return whole > 0 ? part / whole : 0; }

bool IsWait(const CollectiveTask& task) { return task.type == "Notify_Wait"; }
bool IsPayload(const CollectiveTask& task) { return task.rdma_kind == kRdmaPayload; }
bool IsSdmaCopy(const CollectiveTask& task) {
  return task.transport == kTransportSdma &&
         (task.type == "Memcpy" || task.type == "Reduce_Inline");
}

// One task of a plane, or a run of RDMA payloads with the handshake that completes it.
struct Stretch {
  std::span<const size_t> tasks;  // Indexes into Collective::tasks.
  size_t payloads;                // How many of the first are RDMA payloads; 0 if not such a run.
  Traffic traffic;
};

template <typename Visit>
void VisitPlane(const Collective& collective, std::span<const size_t> plane, size_t handshake,
                Visit& visit) {
  const auto& tasks = collective.tasks;
  while (!plane.empty()) {
    const CollectiveTask& first = tasks[plane[0]];
    size_t payloads = 0;
    uint64_t bytes = 0;
    while (payloads < plane.size() && IsPayload(tasks[plane[payloads]])) {
      bytes += tasks[plane[payloads++]].bytes;
    }
    size_t length = payloads + handshake;
    if (payloads != 0 && length <= plane.size()) {
      const auto ns = static_cast<double>(tasks[plane[length - 1]].end_ns - first.start_ns);
      visit(Stretch{plane.first(length), payloads, {bytes, ns}});
    } else {
      length = std::max<size_t>(payloads, 1);
      for (size_t i = 0; i < length; ++i) {
        const CollectiveTask& task = tasks[plane[i]];
        visit(Stretch{plane.subspan(i, 1), 0, {task.bytes, task.duration_ns}});
      }
    }
    plane = plane.subspan(length);
  }
}

// Plane by plane, and in order of start within each.
template <typename Visit>
void VisitStretches(const Collective& collective, Visit visit) {
  const auto& tasks = collective.tasks;
  std::vector<size_t> order(tasks.size());
  for (size_t i = 0; i < order.size(); ++i) order[i] = i;
  std::stable_sort(order.begin(), order.end(),
                   [&](size_t a, size_t b) { return tasks[a].plane < tasks[b].plane; });
  const std::string name = absl::AsciiStrToLower(Absl(collective.name));
  const bool one_way = absl::StrContains(name, "send") || absl::StrContains(name, "receive");
  for (auto first = order.begin(); first != order.end();) {
    const auto last = std::find_if(first, order.end(),
                                   [&](size_t i) { return tasks[i].plane != tasks[*first].plane; });
    VisitPlane(collective, {first, last}, one_way ? 2 : 4, visit);
    first = last;
  }
}

void AddTraffic(Traffic& to, const Traffic& traffic) {
  to.bytes += traffic.bytes;
  to.transit_ns += traffic.transit_ns;
}

void AddTransfer(Breakdown& result, const CollectiveTask& task, const Stretch& stretch) {
  const bool rdma = stretch.payloads != 0;
  std::optional<Breakdown::Transport> transport;
  if (rdma) {
    transport = Breakdown::kRdma;
  } else if (task.link == kHccsLink || task.link == kHccsSwitch) {
    transport = Breakdown::kHccs;
  } else if (task.link == kPcieLink || task.link == kSioLink) {
    transport = task.link == kPcieLink ? Breakdown::kPcie : Breakdown::kSio;
  }
  const bool local = !rdma && task.link == kOnChip;
  if (!rdma && !local) AddTraffic(result.bandwidth[Breakdown::kSdma], stretch.traffic);
  if (transport) {
    Breakdown::Bandwidth& bandwidth = result.bandwidth[*transport];
    AddTraffic(bandwidth, stretch.traffic);
    ++bandwidth.transfers;
    bandwidth.large_transfers += stretch.traffic.bytes > (rdma ? kLargeRdmaBytes : kLargeSdmaBytes);
    Breakdown::Bandwidth::Size& size = bandwidth.sizes[stretch.traffic.bytes];
    ++size.count;
    size.transit_ns += stretch.traffic.transit_ns;
  }
  if (task.local_rank == kUnset || !(transport || local)) return;
  const uint32_t remote = task.remote_rank == kUnset ? task.local_rank : task.remote_rank;
  Breakdown::Link& link = result.matrix[{task.local_rank, remote}];
  link.transport = local ? "LOCAL" : Breakdown::kTransportNames[*transport];
  AddTraffic(link, stretch.traffic);
}

void CoverPlanes(const Collective& collective, const std::vector<bool>& moves_data,
                 Breakdown& result) {
  Coverage moving;
  Coverage either;
  for (size_t i = 0; i < collective.tasks.size(); ++i) {
    const CollectiveTask& task = collective.tasks[i];
    if (moves_data[i]) moving.Add(task.start_ns, task.end_ns);
    if (moves_data[i] || IsWait(task)) either.Add(task.start_ns, task.end_ns);
  }
  result.moving_ns = static_cast<double>(moving.covered_ns());
  result.blocked_ns = static_cast<double>(either.covered_ns() - moving.covered_ns());
}

// Every rank has the same work in it, and none can finish before the last has come.
bool IsSymmetric(const Collective& collective) {
  const std::string type = absl::AsciiStrToLower(Absl(collective.type));
  return absl::StrContains(type, "all") || absl::StrContains(type, "reducescatter");
}

bool WaitsMuchLonger(const RankWaits::Rank& rank, const RankWaits::Rank& than) {
  const auto mean = [](double total, const RankWaits::Rank& of) {
    return total / static_cast<double>(of.collectives);
  };
  return mean(rank.held_ns, rank) - mean(than.held_ns, than) > mean(rank.elapsed_ns, rank) / 10;
}

std::optional<uint32_t> SlowRankOf(const std::vector<RankWaits::Rank>& ranks) {
  if (ranks.size() < 2) return std::nullopt;
  for (const RankWaits::Rank& suspect : ranks) {
    const auto waits_for_it = [&](const RankWaits::Rank& rank) {
      return &rank == &suspect || WaitsMuchLonger(rank, suspect);
    };
    if (std::all_of(ranks.begin(), ranks.end(), waits_for_it)) return suspect.rank;
  }
  return std::nullopt;
}

}  // namespace

std::string Collective::DisplayName() const {
  if (!given_name.empty()) return std::string(given_name);
  const std::string digits = absl::StrCat(group);
  const std::string tail = digits.substr(digits.size() - std::min<size_t>(digits.size(), 3));
  return absl::StrCat(Absl(name), "_", tail, "_", index, "_", execution);
}

double Breakdown::Bandwidth::large_ratio() const {
  return Share(static_cast<double>(large_transfers), static_cast<double>(transfers));
}

double Breakdown::wait_ratio() const { return Share(wait_ns, wait_ns + transit_ns); }

double Breakdown::synchronization_ratio() const {
  return Share(synchronization_ns, synchronization_ns + transit_ns);
}

Breakdown& Breakdown::operator+=(const Breakdown& other) {
  start_ns = start_ns == 0 ? other.start_ns : std::min(start_ns, other.start_ns);
  elapsed_ns += other.elapsed_ns;
  transit_ns += other.transit_ns;
  wait_ns += other.wait_ns;
  synchronization_ns += other.synchronization_ns;
  blocked_ns += other.blocked_ns;
  moving_ns += other.moving_ns;
  for (size_t i = 0; i < bandwidth.size(); ++i) {
    AddTraffic(bandwidth[i], other.bandwidth[i]);
    bandwidth[i].transfers += other.bandwidth[i].transfers;
    bandwidth[i].large_transfers += other.bandwidth[i].large_transfers;
    for (const auto& [bytes, size] : other.bandwidth[i].sizes) {
      bandwidth[i].sizes[bytes].count += size.count;
      bandwidth[i].sizes[bytes].transit_ns += size.transit_ns;
    }
  }
  for (const auto& [ranks, link] : other.matrix) {
    matrix[ranks].transport = link.transport;
    AddTraffic(matrix[ranks], link);
  }
  return *this;
}

Breakdown BreakDown(const Collective& collective) {
  const auto& tasks = collective.tasks;
  const auto main = std::find_if(tasks.begin(), tasks.end(), [](const auto& t) { return t.main; });
  Breakdown result;
  result.start_ns = collective.start_ns;
  result.elapsed_ns = static_cast<double>(collective.end_ns - collective.start_ns);
  std::vector<bool> moves_data(tasks.size());
  bool transferred = false;
  VisitStretches(collective, [&](const Stretch& stretch) {
    const CollectiveTask& task = tasks[stretch.tasks[0]];
    const bool moves = stretch.payloads != 0 || IsSdmaCopy(task);
    for (const size_t i : stretch.tasks) moves_data[i] = moves;
    if (moves) AddTransfer(result, task, stretch);
    if (main == tasks.end() || task.plane != main->plane) return;
    if (stretch.payloads != 0 || (moves && task.link != kOnChip)) {
      result.transit_ns += stretch.traffic.transit_ns;
      transferred = true;
    } else if (IsWait(task)) {
      result.wait_ns += task.duration_ns;
      if (!transferred) result.synchronization_ns += task.duration_ns;
    }
  });
  CoverPlanes(collective, moves_data, result);
  return result;
}

void SetBandwidths(Collective& collective) {
  VisitStretches(collective, [&](const Stretch& stretch) {
    for (size_t i = 0; i < stretch.tasks.size(); ++i) {
      CollectiveTask& task = collective.tasks[stretch.tasks[i]];
      const Traffic own{task.bytes, task.duration_ns};
      task.gigabytes_per_second =
          (i < stretch.payloads ? stretch.traffic : own).gigabytes_per_second();
    }
  });
}

void RankWaits::Add(const Collective& collective) {
  if (collective.rank == kUnset) return;
  Group& group = groups_[collective.group];
  group.id = collective.group;
  group.name = collective.group_name;
  auto rank = std::lower_bound(group.ranks.begin(), group.ranks.end(), collective.rank,
                               [](const Rank& r, uint32_t id) { return r.rank < id; });
  if (rank == group.ranks.end() || rank->rank != collective.rank) {
    rank = group.ranks.insert(rank, {collective.rank, collective.device});
  }
  const Breakdown breakdown = BreakDown(collective);
  ++rank->collectives;
  rank->blocked_ns += breakdown.blocked_ns;
  rank->moving_ns += breakdown.moving_ns;
  rank->elapsed_ns += breakdown.elapsed_ns;
  rank->held_ns += IsSymmetric(collective) ? breakdown.elapsed_ns : breakdown.blocked_ns;
}

std::vector<RankWaits::Group> RankWaits::Groups() const {
  std::vector<Group> groups;
  for (const auto& [id, group] : groups_) {
    groups.push_back(group);
    groups.back().slow_rank = SlowRankOf(group.ranks);
  }
  return groups;
}

}  // namespace aclprof
