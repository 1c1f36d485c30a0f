#include "capture/stamp_codec.h"

#include <algorithm>
#include <utility>

namespace aclprof {
namespace {

// A tag is (label << 3 | kind). Depths follow from the pushes and pops, except after this tag,
// which is (depth << 3 | kSetDepth).
constexpr uint64_t kSetDepth = 7;
constexpr uint32_t kDepthMask = 0xFFFF;
constexpr uint64_t kMaxLabels = 1 << 16;  // In one run.

}  // namespace

size_t StampEncoder::Add(uint32_t thread, std::span<const Stamp> stamps,
                         std::span<const Label> labels) {
  if (stamps.empty()) return 0;
  renumbered_.assign(labels.size(), 0);
  labels_in_run_ = 0;
  const size_t opened = AddTags(stamps, labels);
  runs_.Number(thread);
  runs_.Number(stamps.size());
  runs_.Number(labels_in_run_);
  runs_.Number(ZigZag(stamps.front().ticks - ticks_));
  AddSteps(stamps);
  return opened;
}

[[gnu::flatten]] size_t StampEncoder::AddTags(std::span<const Stamp> stamps,
                                              std::span<const Label> labels) {
  uint8_t* tags = tags_.Reserve(stamps.size() * 2 * kMaxVarintBytes);
  uint32_t* const renumbered = renumbered_.data();
  uint16_t depth = 0;
  uint32_t range = 0;
  size_t opened = stamps.size();

  const auto expect_depth = [&](uint16_t before) {
    if (depth != before) [[unlikely]]
      tags = PutVarint(tags, uint64_t{before} << 3 | kSetDepth);
  };
  const auto put_tag = [&](StampKind kind, uint16_t label) {
    uint32_t number = renumbered[label];
    if (number == 0) [[unlikely]]
      number = renumbered[label] = AddLabel(labels[label]);
    tags = PutVarint(tags, uint64_t{number - 1} << 3 | static_cast<uint8_t>(kind));
  };
  for (const Stamp& stamp : stamps) {
    const StampKind kind = stamp.kind;
    const uint32_t id = stamp.id;
    if (kind == StampKind::kPop) {
      expect_depth(id);
      depth = id - 1;
      *tags++ = static_cast<uint8_t>(StampKind::kPop);
      --opened;
    } else if (kind == StampKind::kPush) [[likely]] {
      expect_depth(id - 1);
      depth = id;
      put_tag(StampKind::kPush, stamp.label);
    } else {
      HasLabel(kind) ? put_tag(kind, stamp.label) : void(*tags++ = static_cast<uint8_t>(kind));
      tags = PutVarint(tags, ZigZag(uint64_t{id} - std::exchange(range, id)));
      opened -= kind == StampKind::kRangeStop || kind == StampKind::kLaunchStack ? 1 : 0;
    }
  }
  tags_.Commit(tags);
  return opened;
}

void StampEncoder::AddSteps(std::span<const Stamp> stamps) {
  uint8_t* steps = steps_.Reserve(stamps.size() * kMaxVarintBytes);
  uint64_t ticks = stamps.front().ticks;
  for (const Stamp& stamp : stamps) {
    const uint64_t before = std::exchange(ticks, stamp.ticks);
    steps = PutVarint(steps, ticks - before);
  }
  steps_.Commit(steps);
  ticks_ = ticks;
}

[[gnu::noinline]] uint32_t StampEncoder::AddLabel(const Label& label) {
  labels_.Text(label.message);
  for (const uint64_t field :
       {label.domain, label.stack, label.payload,
        uint64_t{static_cast<uint32_t>(label.payload_type)}, uint64_t{label.category}}) {
    labels_.Number(field);
  }
  return ++labels_in_run_;
}

void StampEncoder::MoveTo(Column& out) {
  for (Column* column : {&runs_, &labels_, &tags_, &steps_}) {
    out.Blob(column->bytes());
    column->clear();
  }
  ticks_ = 0;
}

bool DecodeStamps(Bytes section, RecordSink& sink) {
  Cursor columns(section);
  Cursor runs(columns.Blob());
  Cursor texts(columns.Blob());
  Cursor tags(columns.Blob());
  Cursor steps(columns.Blob());
  std::vector<Label> labels;
  std::vector<Stamp> stamps;
  uint64_t ticks = 0;

  while (!runs.done()) {
    const auto thread = static_cast<uint32_t>(runs.Number());
    const uint64_t count = runs.Number();
    const uint64_t label_count = runs.Number();
    ticks += UnZigZag(runs.Number());
    if (count > steps.left() || label_count > std::min({count, texts.left(), kMaxLabels}))
      return false;

    labels.resize(label_count);
    for (Label& label : labels) {
      label = {texts.Text(),
               texts.Number(),
               texts.Number(),
               texts.Number(),
               static_cast<int32_t>(texts.Number()),
               static_cast<uint32_t>(texts.Number())};
    }
    stamps.resize(count);
    uint32_t depth = 0;
    uint32_t range = 0;
    for (Stamp& stamp : stamps) {
      uint64_t tag = tags.Number();
      for (; (tag & 7) == kSetDepth; tag = tags.Number()) depth = tag >> 3;
      stamp.kind = static_cast<StampKind>(tag & 7);
      stamp.label = tag >> 3;
      if (HasLabel(stamp.kind) && tag >> 3 >= label_count) return false;
      if (stamp.kind == StampKind::kPush) {
        stamp.id = ++depth & kDepthMask;
      } else if (stamp.kind == StampKind::kPop) {
        stamp.id = depth-- & kDepthMask;
      } else {
        stamp.id = range += UnZigZag(tags.Number());
      }
      stamp.ticks = ticks += steps.Number();
    }
    if (!runs.ok() || !texts.ok() || !tags.ok() || !steps.ok()) return false;
    sink.OnStamps(thread, stamps, labels);
  }
  return columns.ok();
}

}  // namespace aclprof
