#include "ascend/join/host/report_reader.h"

#include "ascend/type_names.h"
#include "base/text.h"

namespace aclprof {
namespace {

using reporter::Is;

// The runtime's names for its task types are stable; their numbers need not be.
TrackType Classify(std::string_view name) {
  using enum TrackType::Role;
  using enum OperatorKind;
  static constexpr TrackType kKnown[] = {
      {"KERNEL_AICORE", kKernel, kAiCore},
      {"KERNEL_AIVEC", kKernel, kAiVector},
      {"KERNEL_AICPU", kKernel, kAiCpu},
      {"KERNEL_MIX_AIC", kKernel, kMixAic},
      {"KERNEL_MIX_AIV", kKernel, kMixAiv},
      {"STARS_COMMON", kKernel},
      {"FFTS_PLUS", kFfts, kFftsPlus},
      {"MEMCPY_ASYNC", kCopy},
      {"FLIP_TASK", kFlip},
      {"MODEL_EXECUTE", kControl},
      {"PROFILER_TRACE_EX", kMark},
  };
  for (const TrackType& type : kKnown) {
    if (type.name == name) return type;
  }
  // The vendor's tables call these by the type that the device gives them.
  if (name == "MAINTENANCE") return {};
  return {name, name.starts_with("KERNEL") ? kKernel : kOther};
}

}  // namespace

HostThread& ReportReader::ThreadOf(uint32_t id) {
  if (recent_ != nullptr && id == recent_id_) return *recent_;
  std::unique_ptr<HostThread>& thread = threads_[id];
  if (thread == nullptr) thread = std::make_unique<HostThread>(id, context_, describer_);
  if (!std::exchange(thread->active, true)) active_.push_back(thread.get());
  recent_id_ = id;
  return *(recent_ = thread.get());
}

void ReportReader::PlaceTracks() {
  // The runtime says that ids are expanded before it reports any new task.
  if (launched_ && !devices_.id_mode.known) devices_.id_mode.known = wire::IdMode::kClassic;
  recent_ = nullptr;
  std::erase_if(active_, [](HostThread* thread) {
    thread->Run();
    thread->active = !thread->idle();
    return !thread->active;
  });
  ForgetIdleThreads();
}

// A thread that ends inside a model call, or whose last event is lost, seems to stay in it.
void ReportReader::ForgetIdleThreads() {
  constexpr size_t kMaxIdleThreads = 256;
  constexpr size_t kMaxThreadsInCalls = 4096;  // Past this, idle threads' calls are forgotten.
  if (threads_.size() <= active_.size() + threads_in_calls_ + kMaxIdleThreads) return;
  const bool all = threads_in_calls_ > kMaxThreadsInCalls;
  std::erase_if(threads_, [=](const auto& entry) {
    return !entry.second->active && (all || !entry.second->in_model_call());
  });
  threads_in_calls_ = threads_.size() - active_.size();
}

void ReportReader::AddStack(uint32_t thread, int64_t host_ns, uint64_t stack) {
  ThreadOf(thread).AddStack(host_ns, stack);
}

void ReportReader::OnTypeName(uint16_t level, uint32_t type) {
  if (level == kLevelRuntime && type < track_type_of_.size()) track_type_of_[type] = nullptr;
}

std::string_view ReportReader::TypeName(uint16_t level, uint32_t type) {
  return context_.names.TypeName(level, type, BuiltInTypeName(level, type));
}

const TrackType& ReportReader::TypeOf(uint64_t type) {
  type = std::min<uint64_t>(type, track_type_of_.size() - 1);
  const TrackType*& known = track_type_of_[type];
  if (known == nullptr) {
    const std::string_view name = TypeName(kLevelRuntime, type);
    known = &track_types_.try_emplace(name, Classify(name)).first->second;
  }
  return *known;
}

// Each release of CANN adds types of record. Those that are not needed here are no loss.
void ReportReader::Read(reporter::Call call, bool persistent, Bytes record) {
  using enum ReportKind;
  if (record.size() < sizeof(reporter::InfoHead)) {
    ++context_.losses[Loss::kUnknownRecords];
    return;
  }
  if (call == kApi) return ReadApi(LoadPadded<reporter::Api>(record), persistent);
  if (call == kEvent) return ReadEvent(LoadPadded<reporter::Event>(record), persistent);
  const auto info = Load<reporter::InfoHead>(record.data());
  const Bytes payload = record.subspan(sizeof(info));
  if (call == kCompact) return ReadCompact(info, persistent, payload);
  ReadAdditional(info, persistent, payload);
}

uint64_t ReportReader::Connect(Bytes record, bool persistent, bool& repeated) {
  constexpr size_t kMaxRemembered = 1 << 20;
  repeated = false;
  if (!persistent || context_.options.forgets) return next_connection_++;
  if (persistent_connections_.size() == kMaxRemembered) persistent_connections_.clear();
  const auto [entry, added] =
      persistent_connections_.try_emplace(absl::HashOf(Absl(AsText(record))), next_connection_);
  next_connection_ += added;
  repeated = !added;
  return entry->second;
}

void ReportReader::GiveApiRange(const reporter::Head& head, const Range& range, bool persistent) {
  if (!context_.gives_api_ranges) return;
  // The vendor's files also hold the calls of a warm-up, which its own tables leave out.
  const auto& collected = context_.capture.collected;
  if (!persistent && collected && context_.ReportNs(range.end) < collected->start_ns) return;
  const bool item_is_model = head.level == kLevelModel;
  const int64_t start_ns = context_.ReportNs(range.begin);
  context_.sink.OnApiRange({
      .thread = head.thread,
      .level = head.level,
      .type = head.type,
      .name = TypeName(head.level, head.type),
      .item = range.item,
      .item_name = item_is_model ? std::string_view() : context_.names.Find(range.item),
      .connection = range.connection,
      .start_ns = start_ns,
      .end_ns = std::max(start_ns, context_.ReportNs(range.end)),
  });
}

void ReportReader::ReadApi(const reporter::Api& api, bool persistent) {
  using namespace reporter;
  // A call that was under way when profiling started has no beginning.
  if (api.begin == 0 || api.end <= api.begin) return;
  const Head& head = api.head;
  Range range{api.begin, api.end, api.item, 0, 0, head.type, head.level};
  const uint64_t identity[] = {api.begin, api.end, api.item,
                               uint64_t{head.thread} << 32 | head.type};
  bool repeated = false;
  range.connection = Connect(BytesOf(identity), persistent, repeated);
  if (!repeated) GiveApiRange(head, range, persistent);

  HostThread& thread = ThreadOf(head.thread);
  if (head.level == kLevelNode && head.type == kNodeLaunch)
    return thread.AddLaunch(persistent, range);
  Timeline& timeline = thread.TimelineFor(persistent, api.end);
  if (head.level == kLevelHccl) {
    timeline.hccl_ranges.Push(range);
  } else if (head.level == kLevelAcl || head.level == kLevelRuntime) {
    timeline.calls.Push(range);
  }
}

void ReportReader::ReadEvent(const reporter::Event& event, bool persistent) {
  using namespace reporter;
  const Head& head = event.head;
  if (head.level != kLevelModel || (head.type != kModelExecute && head.type != kModelLoad)) return;
  const bool load = head.type == kModelLoad;
  HostThread& thread = ThreadOf(head.thread);
  thread.TimelineFor(persistent, event.time);
  if (load) thread.KeepForGraph(event.time);
  std::optional<Range> call = (load ? thread.loads() : thread.executes()).Add(event);
  if (!load) {
    const Steps::Key key{.source = Step::Source::kModelCall,
                         .model = static_cast<uint32_t>(event.item),
                         .thread = head.thread,
                         .index = event.request};
    const int64_t ns = context_.ReportNs(event.time);
    if (call) {
      steps_.End(key, ns);
    } else {
      steps_.Begin(key, ns);
    }
  }
  if (!call) return;
  const uint64_t identity[] = {call->begin, call->end, call->item};
  bool repeated = false;
  call->connection = Connect(BytesOf(identity), persistent && load, repeated);
  if (!repeated) GiveApiRange(head, *call, persistent);
}

template <typename Payload>
void ReportReader::Keep(const reporter::InfoHead& info, bool persistent, Bytes payload,
                        Details<Payload> Timeline::*details) {
  Timeline& timeline = ThreadOf(info.head.thread).TimelineFor(persistent, info.time);
  (timeline.*details).Push(Timed<Payload>{info.time, LoadPadded<Payload>(payload)});
}

void ReportReader::ReadCompact(const reporter::InfoHead& info, bool persistent, Bytes payload) {
  using namespace reporter;
  const Head& head = info.head;
  if (Is<TaskTrack>(head)) {
    ReadTrack(info, persistent, LoadPadded<TaskTrack>(payload));
  } else if (Is<NodeInfo>(head)) {
    // HCCL describes a graph's collectives before anything else shows that there is a graph.
    if (persistent && LoadPadded<NodeInfo>(payload).kind == NodeKind::kHccl) {
      ThreadOf(head.thread).KeepForGraph(info.time);
    }
    Keep(info, persistent, payload, &Timeline::nodes);
  } else if (Is<HcclOpInfo>(head)) {
    if (persistent) ThreadOf(head.thread).KeepForGraph(info.time);
    Keep(info, persistent, payload, &Timeline::hccl_ops);
  } else if (Is<MemcpyInfo>(head)) {
    Keep(info, persistent, payload, &Timeline::copies);
  } else if (Is<CapturedStream>(head)) {
    ReadCapturedStream(info.time, LoadPadded<CapturedStream>(payload));
  } else if (Is<StreamExpansion>(head)) {
    const bool expanded = LoadPadded<StreamExpansion>(payload).expanded == 1;
    devices_.id_mode.known = expanded ? wire::IdMode::kExpanded : wire::IdMode::kClassic;
  }
}

void ReportReader::ReadAdditional(const reporter::InfoHead& info, bool persistent, Bytes payload) {
  using namespace reporter;
  const Head& head = info.head;
  if (Is<TensorInfo>(head)) {
    Keep(info, persistent, payload, &Timeline::tensors);
  } else if (Is<ContextIds>(head)) {
    Keep(info, persistent, payload, &Timeline::contexts);
  } else if (Is<HcclTaskInfo>(head)) {
    Keep(info, persistent, payload, &Timeline::hccl_tasks);
  } else if (Is<CapturedOperator>(head)) {
    ReadCapturedOperator(info, payload);
  } else if (Is<FusionInfo>(head)) {
    ReadFusion(info, persistent, LoadPadded<FusionInfo>(payload));
  } else if (Is<GraphIdMap>(head)) {
    const auto map = LoadPadded<GraphIdMap>(payload);
    context_.sink.OnGraphOfModel(map.model, map.graph);
    context_.sink.OnModelName(map.model, context_.names.Name(map.model_name));
  } else if (Is<OperatorMemory>(head)) {
    ReadMemory(info.time, LoadPadded<OperatorMemory>(payload));
  }
}

void ReportReader::ReadTrack(const reporter::InfoHead& info, bool persistent,
                             const reporter::TaskTrack& track) {
  constexpr uint32_t kLengthWithBlocks = 40;
  if (track.device >= kMaxDevices) return;
  Device& device = devices_[track.device];
  const TrackType& type = TypeOf(track.task_type);
  const bool own_lane =
      device.chip->aicpu_tasks_in_track && type.kind == reporter::NodeKind::kAiCpu;
  Stream& stream = device.streams[track.stream + (own_lane ? Streams::kAicpuLane : 0)];
  if (type.role == TrackType::Role::kFlip && track.flips == wire::kDestroyFlip) {
    if (device.chip->aicpu_tasks_in_track) {
      Retire(device.streams[track.stream + Streams::kAicpuLane], info.time);
    }
    stream.destructions.OnHost(context_.ReportNs(info.time), context_.waits);
    return Retire(stream, info.time);
  }
  if (type.role == TrackType::Role::kMark) user_ranges_.ExpectDeviceMarks();

  const bool serials = device.chip->has_serials();
  const uint32_t id = serials ? uint32_t{track.flips} << 16 | track.task : track.task;
  int64_t number = id;
  if (persistent) {
    if (serials) device.serials.AddGraph(id, track.stream);
    ++stream.unplaced_graph;
  } else {
    launched_ = true;
    const int64_t ns = context_.ReportNs(info.time);
    if (!stream.WasCaptured(ns)) stream.graph.Retire(ns, context_.waits);
    if (!device.described) return;
    if (serials) device.serials.AddEager(id, track.stream);
    number = serials ? device.serials.Number(id)
                     : stream.eager.Number(track.task, info.time, info.head.thread);
    ++stream.unplaced_eager;
  }
  const uint32_t block_dim =
      info.length == kLengthWithBlocks ? track.blocks | (track.mix_ratio & 7U) << 16 : 0;
  ThreadOf(info.head.thread)
      .AddTrack(persistent, {info.time, number, &stream, &type, track.kernel_name, block_dim,
                             context_.waits.now()});
}

void ReportReader::Retire(Stream& stream, uint64_t time) {
  const int64_t ns = context_.ReportNs(time);
  stream.eager.Restart(time);
  stream.graph.Retire(ns, context_.waits);
  stream.captured_operators.Retire(ns, context_.waits);
  stream.captured_graphs.Retire(ns, context_.waits);
}

void ReportReader::ReadCapturedStream(uint64_t time, const reporter::CapturedStream& captured) {
  if (captured.device >= kMaxDevices) return;
  Streams& streams = devices_[captured.device].streams;
  const int64_t ns = context_.ReportNs(time);
  if (captured.destroyed != 1)
    return streams[captured.model_stream].SetCapturedModel(captured.model, ns);
  // The record of a destroyed graph names no stream, and has only 16 bits of the model's id.
  streams.ForEach([&](Stream& stream) {
    const std::optional<uint32_t> model = stream.CapturedModelAt(ns);
    if (model && static_cast<uint16_t>(*model) == captured.model) Retire(stream, time);
  });
}

// The record has the user's id for its device. Only our own captures say which device that is.
void ReportReader::ReadMemory(uint64_t time, reporter::OperatorMemory record) {
  const std::vector<Device*>& all = devices_.all();
  const auto owner = std::find_if(all.begin(), all.end(), [&](const Device* device) {
    return device->info.user_id == uint32_t{record.device};
  });
  if (owner != all.end()) {
    record.device = (*owner)->id;
  } else if (std::any_of(all.begin(), all.end(),
                         [](Device* d) { return d->info.user_id.has_value(); })) {
    return;  // That device is not being profiled, and its id could be taken for another's.
  }
  memory_.Add(record, context_.ReportNs(time));
}

void ReportReader::ReadCapturedOperator(const reporter::InfoHead& info, Bytes payload) {
  const auto op = LoadPadded<reporter::CapturedOperator>(payload);
  if (op.device >= kMaxDevices || op.stream >= Streams::kAicpuLane) return;
  const Bytes rest = payload.subspan(std::min(payload.size(), sizeof(op)));
  std::vector<Tensor> tensors(std::min<size_t>(
      {op.tensor_count, rest.size() / sizeof(Tensor), OperatorTable::kMaxTensors}));
  for (size_t i = 0; i < tensors.size(); ++i) {
    tensors[i] = Load<Tensor>(&rest[i * sizeof(Tensor)]);
  }
  const int64_t ns = context_.ReportNs(info.time);
  Device& device = devices_[op.device];
  if (!device.described || device.chip->has_serials()) device.serials.AddGraph(op.task, op.stream);
  Stream& stream = device.streams[op.stream];
  stream.SetCapturedModel(op.model, ns);
  stream.captured_operators.Add(
      {.number = static_cast<uint16_t>(op.task),
       .op = operators_.Intern({op.name, op.type, op.kind, op.block_dim, op.flags, 1, 1}, tensors),
       .launch = {.thread = info.head.thread, .in_graph = true, .host_ns = ns},
       .model = op.model},
      ns);
}

void ReportReader::ReadFusion(const reporter::InfoHead& info, bool persistent,
                              const reporter::FusionInfo& fusion) {
  const size_t count = std::min<size_t>(fusion.count, sizeof(fusion.originals) / sizeof(uint64_t));
  HostThread& thread = ThreadOf(info.head.thread);
  uint32_t model = thread.loads().ModelAt(info.time);
  if (model == kNoModel) model = thread.executes().ModelAt(info.time);
  // A static model repeats its records at each start, and a dynamic-shape one in each execution.
  const uint64_t identity[] = {persistent ? info.time : model, fusion.name,
                               count == 0 ? 0 : fusion.originals[0]};
  bool repeated = false;
  Connect(BytesOf(identity), true, repeated);
  if (repeated) return;
  Fusion event{
      .model = model,
      .name = context_.names.Name(fusion.name),
      .input_bytes = fusion.input_bytes,
      .output_bytes = fusion.output_bytes,
      .weight_bytes = fusion.weight_bytes,
      .workspace_bytes = fusion.workspace_bytes,
      .total_bytes = fusion.total_bytes,
  };
  for (size_t i = 0; i < count; ++i)
    event.originals.push_back(context_.names.Name(fusion.originals[i]));
  context_.sink.OnFusion(event);
}

}  // namespace aclprof
