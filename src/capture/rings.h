// The memory that threads record into. What a dead process left there becomes its capture's file
// `rings`, so the layout is part of the capture format.
//
//   | RingsHeader | page 0 | page 1 | ...          each kPageBytes long
//   page:  | PageHeader | record | record | ...    each a multiple of 8 bytes
//
// A thread's ring is the sequence of pages that it has borrowed. A page explains itself: a stamp
// refers only to labels earlier in the same page.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "records/record_sink.h"

namespace aclprof::rings {

inline constexpr char kFileName[] = "rings";
inline constexpr uint64_t kMagic = 0x31474E4952504341;  // "ACPRING1"
inline constexpr size_t kPageBytes = 32 << 10;
inline constexpr size_t kMaxMessageBytes = 1024;

struct RingsHeader {
  uint64_t magic;
  uint64_t losses[63];  // Totals, by Loss.
};
static_assert(kLossCount <= std::extent_v<decltype(RingsHeader::losses)>);

struct PageHeader {
  uint32_t committed;  // Bytes of whole records.
  uint32_t sealed;     // Set once its thread has moved on.
  uint64_t serial;     // Counts the pages opened, so it orders each thread's.
  uint32_t thread;
  uint32_t written;  // Bytes that are in a segment, or counted as lost.
  uint8_t reserved[40];
};
static_assert(sizeof(PageHeader) == 64);

struct Page {
  PageHeader header;
  uint8_t records[kPageBytes - sizeof(PageHeader)];
};

// A record's first byte. Below kLabel, the record is a Stamp, and its label counts the page's.
enum class Kind : uint8_t { kLabel = 16, kReport = 17, kChannel = 18 };

// Opens every record but a stamp.
struct Head {
  Kind kind;
  uint8_t detail;  // The ReportKind, or the ChannelId.
  uint16_t bytes;  // Of what follows, without its padding.
  uint32_t device;
};
static_assert(sizeof(Head) == 8);

// Followed by the message.
struct LabelFields {
  uint64_t domain;
  uint64_t stack;
  uint64_t payload;
  int32_t payload_type;
  uint32_t category;
};
static_assert(sizeof(LabelFields) == 32);

constexpr size_t RecordSize(size_t body_bytes) { return sizeof(Head) + (body_bytes + 7) / 8 * 8; }

}  // namespace aclprof::rings
