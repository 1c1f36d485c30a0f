#include "format/capture/stamp_codec.h"

namespace aclprof {
namespace {

// A tag is (label << 3 | kind). Depths follow from the pushes and pops, except after this tag,
// which is (depth << 3 | kSetDepth).
constexpr uint64_t kSetDepth = 7;
constexpr uint32_t kDepthMask = 0xFFFF;

}  // namespace

size_t StampEncoder::Add(uint32_t thread, std::span<const Stamp> stamps,
                         std::span<const Label> labels) {
  if (stamps.empty()) return 0;
  renumbered_.assign(labels.size(), 0);
  labels_in_run_ = 0;
  uint8_t* tags = tags_.Reserve(stamps.size() * 2 * kMaxVarintBytes);
  uint8_t* steps = steps_.Reserve(stamps.size() * kMaxVarintBytes);
  uint32_t* const renumbered = renumbered_.data();
  uint64_t ticks = stamps.front().ticks;
  uint32_t depth = 0;
  uint32_t range = 0;
  size_t opened = 0;

  for (const Stamp stamp : stamps) {
    const auto expect_depth = [&](uint32_t before) {
      if (depth != before) [[unlikely]]
        tags = PutVarint(tags, uint64_t{before} << 3 | kSetDepth);
    };
    uint64_t tag = static_cast<uint8_t>(stamp.kind);
    if (HasLabel(stamp.kind)) {
      uint32_t& number = renumbered[stamp.label];
      if (number == 0) [[unlikely]]
        number = AddLabel(labels[stamp.label]);
      tag |= uint64_t{number - 1} << 3;
      opened += stamp.kind != StampKind::kLaunchStack ? 1 : 0;
    }
    if (stamp.kind == StampKind::kPush) {
      expect_depth((stamp.id - 1) & kDepthMask);
      depth = stamp.id & kDepthMask;
      tags = PutVarint(tags, tag);
    } else if (stamp.kind == StampKind::kPop) {
      expect_depth(stamp.id & kDepthMask);
      depth = (stamp.id - 1) & kDepthMask;
      tags = PutVarint(tags, tag);
    } else {
      tags = PutVarint(PutVarint(tags, tag), ZigZag(uint64_t{stamp.id} - range));
      range = stamp.id;
    }
    steps = PutVarint(steps, stamp.ticks - ticks);
    ticks = stamp.ticks;
  }

  tags_.Commit(tags);
  steps_.Commit(steps);
  runs_.Number(thread);
  runs_.Number(stamps.size());
  runs_.Number(labels_in_run_);
  runs_.Number(ZigZag(stamps.front().ticks - ticks_));
  ticks_ = ticks;
  return opened;
}

uint32_t StampEncoder::AddLabel(const Label& label) {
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
    if (count > steps.left() || label_count > std::min(count, texts.left())) return false;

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
      if (HasLabel(stamp.kind) && stamp.label >= label_count) return false;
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
