// Histograms by minute, as rows that merge by adding their counts and totals.
#pragma once

#include <set>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "absl/functional/function_ref.h"
#include "export/schema/table.h"

namespace aclprof::python {

class Rollup {
 public:
  static constexpr int kBucketsPerDoubling = 16;

  // Runs of one subject do the same work.
  struct Subject {
    std::string_view category;  // "operator", "collective" or "step"
    std::string name;
    std::string shapes;
    uint32_t model = kNoModel;

    auto operator<=>(const Subject&) const = default;
  };
  struct Row {
    const Subject& subject;
    uint32_t device = 0;
    int64_t minute = 0;  // Of Unix time.
    int bucket = 0;
    uint64_t count = 0;
    double total_ns = 0;
  };

  static constexpr schema::Table kTable{"rollup", [](auto& column, const Row& row) {
                                          column("minute_unix_ns", row.minute * 60'000'000'000);
                                          column("device", schema::IfSet(row.device));
                                          column("model", schema::IfSet(row.subject.model));
                                          column("category", schema::Name{row.subject.category});
                                          column("name", schema::Name{row.subject.name});
                                          column("shapes", schema::Name{row.subject.shapes});
                                          column("bucket", row.bucket);
                                          column("count", row.count);
                                          column("total_ns", schema::Duration{row.total_ns});
                                        }};

  // It lasts until the next Flush.
  const Subject* Intern(Subject subject) { return &*subjects_.insert(std::move(subject)).first; }
  void Add(const Subject* subject, uint32_t device, int64_t unix_ns, double ns);
  bool is_full() const { return cells_.size() >= kMaxCells; }
  // Gives its rows in order, and forgets them.
  void Flush(absl::FunctionRef<void(const Row&)> give);

 private:
  static constexpr size_t kMaxCells = 1 << 17;

  using Key = std::tuple<int64_t, const Subject*, uint32_t, int>;

  std::set<Subject> subjects_;
  absl::flat_hash_map<Key, std::pair<uint64_t, double>> cells_;
};

}  // namespace aclprof::python
