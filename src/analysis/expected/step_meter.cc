#include "analysis/expected/step_meter.h"

#include <xxhash.h>

#include <algorithm>

#include "absl/strings/ascii.h"
#include "base/text.h"

namespace aclprof {
namespace {

// By the names that ranges and Ascend's attention kernels have.
Phase PhaseIn(std::string_view name) {
  const std::string lower = absl::AsciiStrToLower(Absl(name));
  const auto has = [&](const char* word) { return lower.find(word) != std::string::npos; };
  if (has("prefill") || has("promptflash")) return Phase::kPrefill;
  const bool decodes = has("decode") && !has("decoder");
  return decodes || has("increflash") || has("pagedattention") ? Phase::kDecode : Phase::kUnknown;
}

OperatorWork WorkOf(const Operator& op) {
  OperatorWork work{.name = NameKey(op.name), .id = op.id};
  work.shapes = XXH3_64bits_withSeed(op.tensors.data(), op.tensors.size() * sizeof(Tensor),
                                     work.name + op.blocks);
  size_t place = 0;
  for (const Tensor& tensor : op.tensors) {
    double rows = 1;
    double elements = 1;
    for (size_t i = 0; i < std::size(tensor.shape) && tensor.shape[i] != 0; ++i) {
      rows = elements;
      elements = std::min(elements * tensor.shape[i], 1e15);
    }
    if (place == 0) work.rows = static_cast<float>(rows);
    work.sizes[std::min(place++, work.sizes.size() - 1)] += static_cast<float>(elements);
  }
  return work;
}

double SizeOf(const StepWork& work) {
  if (work.load.tokens != 0) return work.load.tokens;
  std::vector<float> rows;
  for (const OperatorWork& op : work.operators) {
    if (op.has_shapes()) rows.push_back(op.rows);
  }
  if (rows.empty()) return work.computing_ns;
  const auto middle = rows.begin() + std::ssize(rows) / 2;
  std::nth_element(rows.begin(), middle, rows.end());
  return *middle;
}

}  // namespace

std::string LabelOf(const Step& step) {
  std::string label = step.name;
  std::erase_if(label, absl::ascii_isdigit);
  label.erase(label.find_last_not_of(" _-#:=/") + 1);
  return label;
}

std::string KindOf(const StepWork& work) {
  if (work.is_empty) return "without work";
  if (work.phase != Phase::kUnknown) return work.phase == Phase::kPrefill ? "prefill" : "decode";
  std::string label = LabelOf(work.step);
  return label.empty() ? "step" : label;
}

uint64_t NameKey(std::string_view name) { return XXH3_64bits(name.data(), name.size()); }

uint64_t RequestKey(std::string_view id) { return NameKey(id) | 1; }

StepMeter::Item StepMeter::ItemOf(const Task& task) {
  constexpr size_t kDescribed = 2048;
  described_.resize(kDescribed);
  const Operator& op = *task.op;
  Described& known = described_[op.id % kDescribed];
  if (known.id != op.id) known = {op.id, std::max(PhaseIn(op.name), PhaseIn(op.type)), WorkOf(op)};
  Item item{task.device, known.phase, task.start_ns, task.end_ns, known.work};
  // A graph is made for one size of work, even if its shapes are not known.
  if (!item.work.has_shapes()) item.work.shapes += task.model;
  item.work.in_graph = task.launch.in_graph;
  item.work.ns = task.duration_ns;
  return item;
}

StepMeter::Item StepMeter::ItemOf(const Collective& collective) {
  return {.device = collective.device,
          .start_ns = collective.start_ns,
          .end_ns = collective.end_ns,
          .rendezvous = Rendezvous{collective.group, collective.rank, collective.index,
                                   collective.execution}};
}

void StepMeter::MergeOperators(CountedVector<OperatorWork>& operators) {
  std::ranges::sort(operators, {}, &OperatorWork::shapes);
  size_t kept = 0;
  for (const OperatorWork& op : operators) {
    if (kept == 0 || operators[kept - 1].shapes != op.shapes) {
      operators[kept++] = op;
      continue;
    }
    operators[kept - 1].calls += op.calls;
    operators[kept - 1].ns += op.ns;
  }
  operators.resize(kept);
}

void StepMeter::Add(uint64_t step, const Item& item) {
  constexpr size_t kMaxUnfinished = 1 << 16;
  constexpr size_t kMaxOperators = 1 << 16;
  int64_t& work_end_ns = lanes_[{item.device, 0}].work_end_ns;
  const int64_t before_ns = std::exchange(work_end_ns, std::max(work_end_ns, item.end_ns));
  if (step == 0) return;
  has_work_ = true;
  if (unfinished_.size() > kMaxUnfinished) unfinished_.erase(unfinished_.begin());
  Unfinished& unfinished = unfinished_[{step, item.device}];
  if (unfinished.either.empty())
    unfinished.other_work_until_ns = std::min(before_ns, item.start_ns);
  unfinished.either.Add(item.start_ns, item.end_ns);
  StepWork& work = unfinished.work;
  ++work.launches;
  if (item.rendezvous) {
    work.rendezvous = item.rendezvous;
    return;
  }
  unfinished.computing.Add(item.start_ns, item.end_ns);
  work.phase = std::max(work.phase, item.phase);
  if (work.launches % (kMaxOperators / 2) == 0) MergeOperators(work.operators);
  if (work.operators.size() < kMaxOperators) work.operators.push_back(item.work);
}

void StepMeter::OnRequest(const RequestEvent& event) {
  if (event.kind == Declaration::kRequestEnd) requests_.erase(RequestKey(event.id));
  if (event.kind != Declaration::kRequestBegin && event.kind != Declaration::kStepServes) return;
  int64_t known_since_ns = INT64_MAX;
  if (!event.id.empty()) {
    if (requests_.size() == kMaxQueued) requests_.clear();  // Their ends are not being declared.
    int64_t& since_ns = requests_.try_emplace(RequestKey(event.id), event.host_ns).first->second;
    known_since_ns = since_ns = std::min(since_ns, event.host_ns);
  }
  if (event.kind != Declaration::kStepServes) return;
  served_.Push(Served{event.host_ns,
                      known_since_ns,
                      event.thread,
                      {event.id.empty() ? 0 : RequestKey(event.id), event.tokens}});
  if (served_.size() < 4 * kMaxQueued) return;
  served_.Sort();
  served_.Pop(kMaxQueued);
}

void StepMeter::OnThreadSpan(const ThreadSpan& span) {
  if (!span.is_held_up()) return;
  held_up_.Push(span);
  if (held_up_.size() < kMaxQueued / 4) return;
  held_up_.Sort();
  held_up_.Pop(held_up_.size() / 2);
}

// What the step's own thread declared, or else what any did.
int64_t StepMeter::AddLoad(StepWork& work, int64_t after_ns) {
  constexpr int64_t kKeptNs = 1'000'000'000;  // For the steps of other devices.
  served_.Sort();
  served_.PopBelow(std::min(after_ns, work.step.start_ns - kKeptNs));
  const std::span<Served> all = served_.Between(after_ns + 1, work.step.closed_ns);
  const bool has_own = std::ranges::count(all, work.step.thread, &Served::thread) != 0;
  int64_t known_since_ns = INT64_MAX;
  Phase phase = Phase::kUnknown;
  for (const Served& served : all) {
    if (has_own && served.thread != work.step.thread) continue;
    work.load.tokens += served.request.tokens;
    if (served.request.id == 0) continue;
    work.load.requests.push_back(served.request);
    known_since_ns = std::min(known_since_ns, served.known_since_ns);
    phase = std::max(phase, served.request.is_prefill() ? Phase::kPrefill : Phase::kDecode);
  }
  if (phase != Phase::kUnknown) work.phase = phase;
  return known_since_ns;
}

double StepMeter::HeldUpNs(uint32_t thread, int64_t start_ns, int64_t end_ns) {
  constexpr int64_t kLongestOverhangNs = 1'000'000'000;
  held_up_.Sort();
  int64_t ns = 0;
  for (const ThreadSpan& span : held_up_.Between(start_ns, end_ns + kLongestOverhangNs)) {
    if (thread != 0 && span.thread != thread && span.state != ThreadState::kCollecting) continue;
    ns += std::max<int64_t>(std::min(span.end_ns, end_ns) - std::max(span.start_ns, start_ns), 0);
  }
  return static_cast<double>(ns);
}

StepWork StepMeter::Finish(const Step& step) {
  constexpr size_t kMaxLanes = 1024;
  Unfinished unfinished;
  if (auto node = unfinished_.extract({step.id, step.device}))
    unfinished = std::move(node.mapped());
  StepWork& work = unfinished.work;
  work.step = step;
  work.label = NameKey(LabelOf(step));
  work.is_empty = has_work_ && unfinished.either.empty();
  if (work.is_empty) {
    empty_step_ns_ = step.start_ns;
    return std::move(work);
  }
  if (const Phase named = PhaseIn(step.name); named != Phase::kUnknown) work.phase = named;
  MergeOperators(work.operators);
  work.operators.shrink_to_fit();

  if (lanes_.size() > kMaxLanes) lanes_.clear();
  Lane& lane = lanes_[{step.device, step.device == kNoDevice ? step.thread : 0}];
  const int64_t known_since_ns = AddLoad(work, std::min(lane.closed_ns, step.start_ns - 1));
  const int64_t own_start_ns =
      std::clamp(unfinished.other_work_until_ns, step.start_ns, step.end_ns);
  work.computing_ns = static_cast<double>(unfinished.computing.covered_ns());
  work.exposed_ns = static_cast<double>(unfinished.either.covered_ns()) - work.computing_ns;
  work.idle_ns = static_cast<double>(
      std::max<int64_t>(step.end_ns - own_start_ns - unfinished.either.covered_ns(), 0));
  work.size = SizeOf(work);
  work.is_first = !lane.step_end_ns;

  // With other work in between, or a step that found nothing to do, the time was no stall.
  const bool declared = known_since_ns != INT64_MAX;
  if (!work.is_first && unfinished.other_work_until_ns <= *lane.step_end_ns &&
      (declared || empty_step_ns_ < lane.closed_ns)) {
    const int64_t from_ns =
        std::min(std::max(*lane.step_end_ns, declared ? known_since_ns : INT64_MIN), step.start_ns);
    work.gap = {static_cast<double>(step.start_ns - from_ns), declared,
                HeldUpNs(step.thread, from_ns, step.start_ns), lane.size, lane.computing_ns};
  }
  lane = {std::max(step.end_ns, lane.step_end_ns.value_or(INT64_MIN)),
          std::min(step.closed_ns, step.end_ns), lane.work_end_ns, work.size, work.computing_ns};
  return std::move(work);
}

}  // namespace aclprof
