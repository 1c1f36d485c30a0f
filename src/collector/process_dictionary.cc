#include "collector/process_dictionary.h"

#include <xxhash.h>

#include <vector>

namespace aclprof {
namespace {

constexpr size_t kEntryOverhead = 96;

}  // namespace

template <typename MakeEntry>
void ProcessDictionary::Insert(uint64_t key, size_t bytes, MakeEntry make) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (!by_key_.contains(key)) {
      const size_t limit =
          std::is_same_v<decltype(make()), Report> ? kMaxBytesForReports : kMaxBytes;
      if (bytes_ + bytes + kEntryOverhead > limit) throw std::bad_alloc();
      by_key_[key] = &entries_.emplace_back(make());
      bytes_ += bytes + kEntryOverhead;
    }
    RecentSlot(key).store(key, std::memory_order_release);
  } catch (const std::bad_alloc&) {
    refused_.fetch_add(1, std::memory_order_relaxed);
  }
}

void ProcessDictionary::AddString(uint64_t id, std::string_view text) noexcept {
  Insert(id, text.size(), [&] { return String{id, std::string(text)}; });
}

void ProcessDictionary::AddTypeName(uint16_t level, uint32_t type, std::string_view name) noexcept {
  const uint64_t key = XXH3_64bits_withSeed(name.data(), name.size(), uint64_t{level} << 32 | type);
  Insert(key, name.size(), [&] { return TypeName{level, type, std::string(name)}; });
}

bool ProcessDictionary::AddReport(uint64_t key, ReportKind kind, Bytes record) noexcept {
  bool added = false;
  Insert(key, record.size(), [&] {
    added = true;
    return Report{kind, std::string(AsText(record))};
  });
  return added;
}

void ProcessDictionary::AddCallStack(CallStack stack) noexcept {
  size_t bytes = 0;
  for (const CallStack::Frame& frame : stack.frames) bytes += sizeof(frame) + frame.module.size();
  Insert(stack.id, bytes, [&] { return std::move(stack); });
}

bool ProcessDictionary::Has(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  return by_key_.contains(id);
}

std::string_view ProcessDictionary::StringOf(uint64_t id) const {
  const std::lock_guard lock(mutex_);
  const auto found = by_key_.find(id);
  const auto* string = found == by_key_.end() ? nullptr : std::get_if<String>(found->second);
  return string != nullptr ? std::string_view(string->text) : std::string_view();
}

size_t ProcessDictionary::Replay(size_t position, size_t end, RecordSink& sink) const {
  std::vector<const Entry*> news;
  {
    const std::lock_guard lock(mutex_);
    end = std::min(end, entries_.size());
    news.reserve(end - position);
    for (; position < end; ++position) news.push_back(&entries_[position]);
  }
  for (const Entry* entry : news) {
    if (const auto* string = std::get_if<String>(entry)) {
      sink.OnString(string->id, string->text);
    } else if (const auto* type = std::get_if<TypeName>(entry)) {
      sink.OnTypeName(type->level, type->type, type->name);
    } else if (const auto* report = std::get_if<Report>(entry)) {
      sink.OnReport(report->kind, true, AsBytes(report->record));
    } else {
      sink.OnCallStack(std::get<CallStack>(*entry));
    }
  }
  return position;
}

}  // namespace aclprof
