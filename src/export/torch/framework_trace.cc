#include "export/torch/framework_trace.h"

#include "absl/container/flat_hash_map.h"
#include "absl/container/inlined_vector.h"

namespace aclprof::torch_npu {

std::string WithLineBreaks(std::string_view list) {
  std::string text;
  text.reserve(list.size() + 2 * std::ranges::count(list, ';'));
  for (size_t end = 0; (end = list.find(';')) != std::string_view::npos;
       list.remove_prefix(end + 1)) {
    text.append(list.substr(0, end)).append(";\r\n");
  }
  text += list;
  return text;
}

void FrameworkTrace::AddSpan(std::string_view name, const Framework::Span& span,
                             std::string_view category, std::span<const TraceArg> args) {
  TextBuffer& out =
      WritePlace(Begin(name), LaneOf(span), SteadyUnixNs(target_.capture, span.start_ns));
  out << R"(,"ph":"X","dur":)" << Thousandths{span.end_ns - span.start_ns};
  Finish(out << R"(,"cat":")" << category << '"', args);
}

// `fields` are the name, with the members that say what kind of end it is.
void FrameworkTrace::AddArrowEnd(std::string_view fields, uint64_t id, const TraceLane& lane,
                                 int64_t host_ns) {
  TextBuffer& out = BeginUnnamed() << fields << R"(,"bp":"e","id":)" << id;
  WritePlace(out, lane, SteadyUnixNs(target_.capture, host_ns)) << '}';
}

void FrameworkTrace::AddFramework(const Framework& framework) {
  for (const Framework::Op& op : framework.ops) AddOperator(op);
  AddQueue(framework);
  AddBackwardArrows(framework);
  for (const Framework::PythonCall& call : framework.python_calls) {
    const TraceArg args[] = {{"Python id", uint64_t{call.id}},
                             {"Python parent id", uint64_t{call.parent}},
                             {"Python module id", uint64_t{call.instance.value_or(0)}}};
    name_.clear();
    if (call.instance) name_ << "nn.Module: " << call.name << '_' << *call.instance;
    AddSpan(call.instance ? name_.view() : call.name, call, "python_function",
            std::span(args).first(call.instance ? 3 : 2));
  }
  AddCollections(framework);
}

void FrameworkTrace::AddOperator(const Framework::Op& op) {
  absl::InlinedVector<TraceArg, 8> args = {{"Sequence number", op.sequence},
                                           {"Fwd thread id", op.forward_thread}};
  const auto add = [&](std::string_view key, std::string_view recorded, std::string_view text) {
    if (recorded.data() != nullptr) args.push_back({key, text});
  };
  const std::string shapes = WithLineBreaks(op.input_shapes);
  const std::string types = WithLineBreaks(op.input_types);
  const std::string stack = WithLineBreaks(op.call_stack);
  add("Input Dims", op.input_shapes, shapes);
  add("Input type", op.input_types, types);
  add("Call stack", op.call_stack, stack);
  add("Module Hierarchy", op.modules, op.modules);
  add("flops", op.flops, op.flops);
  AddSpan(op.name, op, "cpu_op", args);
}

void FrameworkTrace::AddQueue(const Framework& framework) {
  absl::flat_hash_map<uint64_t, std::string_view> names;
  names.reserve(framework.dequeues.size());
  for (const Framework::QueueSpan& dequeue : framework.dequeues) {
    names[dequeue.id] = dequeue.name;
    const TraceArg id{"correlation_id", dequeue.id};
    name_.clear();
    AddSpan((name_ << "Dequeue@" << dequeue.name).view(), dequeue, "dequeue", {&id, 1});
    AddArrowEnd(R"("enqueue_to_dequeue","cat":"async_task_queue","ph":"f")", dequeue.id,
                LaneOf(dequeue), dequeue.start_ns);
  }
  for (const Framework::QueueSpan& enqueue : framework.enqueues) {
    name_.clear();
    name_ << "Enqueue";
    if (const auto name = names.find(enqueue.id); name != names.end()) name_ << '@' << name->second;
    const TraceArg id{"correlation_id", enqueue.id};
    AddSpan(name_.view(), enqueue, "enqueue", {&id, 1});
    AddArrowEnd(R"("enqueue_to_dequeue","cat":"async_task_queue","ph":"s")", enqueue.id,
                LaneOf(enqueue), enqueue.start_ns);
  }
}

// From the last operator of a sequence number to its last gradient, if that is on another thread.
void FrameworkTrace::AddBackwardArrows(const Framework& framework) {
  absl::flat_hash_map<int64_t, std::array<const Framework::Op*, 2>> pairs;
  for (const Framework::Op& op : framework.ops) {
    if (op.sequence >= 0) pairs[op.sequence][op.forward_thread == 0 ? 0 : 1] = &op;
  }
  for (const Framework::Op& op : framework.ops) {
    if (op.sequence < 0) continue;
    const auto [forward, backward] = pairs[op.sequence];
    if (backward != &op || forward == nullptr || forward->thread == op.thread) continue;
    AddArrowEnd(R"("fwdbwd","cat":"fwdbwd","ph":"s")", op.sequence, LaneOf(*forward),
                forward->start_ns);
    AddArrowEnd(R"("fwdbwd","cat":"fwdbwd","ph":"f")", op.sequence, LaneOf(op), op.start_ns);
  }
}

void FrameworkTrace::AddCollections(const Framework& framework) {
  constexpr uint32_t kSortIndex = 1;
  const uint32_t device = target_.devices.empty() ? 0 : target_.devices.front().id;
  bool first = true;
  for (Framework::Span collection : framework.collections) {
    collection.pid = collection.pid << 10 | kSortIndex << 5 | device;
    if (std::exchange(first, false)) {
      JsonTrace::AddProcess({collection.pid, "Python GC", "CPU", kSortIndex});
      AddLane({collection.pid, collection.thread, collection.thread}, "Python GC");
    }
    AddSpan(collection.name, collection, "GC", {});
  }
}

void FrameworkTrace::AddArrows(const Framework& framework, std::span<const Kernel> kernels) {
  for (const Kernel& kernel : kernels) {
    if (kernel.op == kUnset) continue;
    const Framework::Op& op = framework.ops[kernel.op];
    const uint64_t id = SteadyUnixNs(target_.capture, kernel.start_ns);
    AddArrowEnd(R"("torch_to_npu","cat":"async_npu","ph":"s")", id, LaneOf(op), op.start_ns);
    AddArrowEnd(R"("torch_to_npu","cat":"async_npu","ph":"f")", id, kernel.lane, kernel.start_ns);
  }
}

}  // namespace aclprof::torch_npu
