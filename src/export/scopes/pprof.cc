// The tree of scopes as a pprof profile: a scope is a function, and its kind is that function's
// file.
#include <cmath>

#include "base/file.h"
#include "export/escape.h"
#include "export/formats.h"
#include "export/scopes/scope_recorder.h"
#include "pprof.pb.h"

namespace aclprof {
namespace {

class PprofFile final : public Exporter {
 public:
  explicit PprofFile(const ExportTarget& target) : target_(target) { StringOf(""); }

  EventSink& sink() override { return recorder_; }

  absl::Status Close() override {
    tree_.Sum();
    for (const auto& [type, unit] : {std::pair("calls", "count"), std::pair("host", "nanoseconds"),
                                     std::pair("device", "nanoseconds")}) {
      pprof::ValueType& value = *profile_.add_sample_type();
      value.set_type(StringOf(type));
      value.set_unit(StringOf(unit));
    }
    profile_.set_default_sample_type(StringOf(tree_[0].device_ns > 0 ? "device" : "host"));
    profile_.set_time_nanos(SteadyUnixNs(target_.capture, target_.capture.start_ns));
    if (target_.capture.backend == BackendKind::kSimulator) {
      profile_.add_comment(StringOf("The device is simulated: its times were not measured."));
    }
    tree_[ScopeTree::kRoot].name = "(outside every scope)";
    std::vector<uint64_t> locations;  // By scope.
    for (ScopeId id = 0; id < tree_.size(); ++id) {
      locations.push_back(LocationOf(tree_[id]));
      AddSample(id, locations);
    }
    return WriteFile(target_.directory / ("msprof_" + target_.stamp + ".pprof"),
                     profile_.SerializeAsString());
  }

 private:
  int64_t StringOf(std::string_view text) {
    const auto [entry, added] = strings_.try_emplace(ValidUtf8(text), strings_.size());
    if (added) profile_.add_string_table(entry->first);
    return entry->second;
  }

  uint64_t LocationOf(const Scope& scope) {
    const std::pair key(StringOf(scope.name), StringOf(scope.kind()));
    const auto [entry, added] = locations_.try_emplace(key, locations_.size() + 1);
    const uint64_t id = entry->second;
    if (!added) return id;
    pprof::Function& function = *profile_.add_function();
    function.set_id(id);
    function.set_name(key.first);
    function.set_filename(key.second);
    pprof::Location& location = *profile_.add_location();
    location.set_id(id);
    location.add_line()->set_function_id(id);
    return id;
  }

  void AddSample(ScopeId id, const std::vector<uint64_t>& locations) {
    const Scope& scope = tree_[id];
    if (scope.count == 0 && scope.device_self_ns == 0) return;
    pprof::Sample& sample = *profile_.add_sample();
    do {
      sample.add_location_id(locations[id]);
      id = tree_[id].parent;
    } while (id != ScopeTree::kRoot);
    sample.add_value(static_cast<int64_t>(scope.count));
    for (const double ns : {scope.host_self_ns, scope.device_self_ns}) {
      sample.add_value(std::llround(std::min(ns, 9e18)));
    }
  }

  const ExportTarget& target_;
  ScopeTree tree_{/*folds_layers=*/false};
  ScopeRecorder recorder_{tree_};
  pprof::Profile profile_;
  absl::flat_hash_map<std::string, int64_t> strings_;
  absl::flat_hash_map<std::pair<int64_t, int64_t>, uint64_t> locations_;
};

}  // namespace

void AddPprof(const ExportTarget& target, Exporters& exporters) {
  exporters.push_back(std::make_unique<PprofFile>(target));
}

}  // namespace aclprof
