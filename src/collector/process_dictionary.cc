#include "collector/process_dictionary.h"

#include <xxhash.h>

#include <algorithm>
#include <vector>

#include "collector/memory_budget.h"

namespace aclprof {
namespace {

constexpr size_t kMaxUnsortedKeys = 512;

// Reports may take only part of it, so that there is room for names however many graphs there are.
void CheckRoom(size_t bytes, size_t quarters) {
  if (MemoryInUse(MemoryUse::kDictionary) + bytes >
      MemoryAllowance(MemoryUse::kDictionary) / 4 * quarters) {
    throw OverMemoryLimit();
  }
}

}  // namespace

template <typename MakeEntry>
void ProcessDictionary::Insert(uint64_t key, size_t bytes, MakeEntry make) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (!by_key_.contains(key)) {
      CheckRoom(bytes, 4);
      const Entry& entry = entries_.emplace_back(make());
      entry_bytes_.Add(sizeof(Entry) + bytes);
      by_key_[key] = &entry;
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
  try {
    const std::lock_guard lock(mutex_);
    if (HasReport(key)) return false;
    CheckRoom(record.size(), 3);
    if (keys_.size() - sorted_keys_ == kMaxUnsortedKeys) SortKeys();
    if (keys_.size() == keys_.capacity()) keys_.reserve(keys_.size() * 3 / 2 + kMaxUnsortedKeys);
    reports_.Append({next_serial_++, key, kind, record});
    keys_.push_back(key);
    report_bytes_.Set(reports_.stored_bytes());
    return true;
  } catch (const std::bad_alloc&) {
    refused_.fetch_add(1, std::memory_order_relaxed);
    return false;
  }
}

bool ProcessDictionary::HasReport(uint64_t key) const {
  const auto unsorted = keys_.begin() + static_cast<ptrdiff_t>(sorted_keys_);
  return std::binary_search(keys_.begin(), unsorted, key) ||
         std::find(unsorted, keys_.end(), key) != keys_.end();
}

void ProcessDictionary::SortKeys() {
  const auto unsorted = keys_.begin() + static_cast<ptrdiff_t>(sorted_keys_);
  std::sort(unsorted, keys_.end());
  std::inplace_merge(keys_.begin(), unsorted, keys_.end());
  sorted_keys_ = keys_.size();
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

void ProcessDictionary::Replay(Position& position, Position end, RecordSink& sink) const {
  std::vector<const Entry*> names;
  ReportLog reports;
  {
    const std::lock_guard lock(mutex_);
    for (size_t i = position.names; i < std::min(end.names, entries_.size()); ++i) {
      names.push_back(&entries_[i]);
    }
    if (position.reports < std::min(end.reports, reports_.end())) reports = reports_;
  }
  for (const Entry* entry : names) {
    if (const auto* string = std::get_if<String>(entry)) {
      sink.OnString(string->id, string->text);
    } else if (const auto* type = std::get_if<TypeName>(entry)) {
      sink.OnTypeName(type->level, type->type, type->name);
    } else {
      sink.OnCallStack(std::get<CallStack>(*entry));
    }
    ++position.names;
  }
  reports.ForEach(position.reports, end.reports, [&](const ReportLog::Entry& report) {
    sink.OnReport(report.kind, true, report.record);
    position.reports = report.serial + 1;
  });
}

void ProcessDictionary::ReplayUpTo(Position end, RecordSink& sink) const {
  Position start;
  Replay(start, end, sink);
}

ReportLog ProcessDictionary::reports() const {
  const std::lock_guard lock(mutex_);
  return reports_;
}

size_t ProcessDictionary::raw_report_bytes() const {
  const std::lock_guard lock(mutex_);
  return reports_.raw_bytes();
}

// The long part works on a copy, so that it holds up no producer.
ReportLog ProcessDictionary::Forget(uint64_t end, IsObsolete is_obsolete) {
  ReportLog kept;
  ReportLog forgotten;
  std::vector<uint64_t> forgotten_keys;
  const ReportLog copy = reports();
  copy.ForEach(0, copy.end(), [&](const ReportLog::Entry& report) {
    const bool goes = report.serial < end && is_obsolete(report.kind, report.record);
    (goes ? forgotten : kept).Append(report);
    if (goes) forgotten_keys.push_back(report.key);
  });
  std::ranges::sort(forgotten_keys);

  const std::lock_guard lock(mutex_);
  reports_.ForEach(copy.end(), UINT64_MAX, [&](const auto& report) { kept.Append(report); });
  reports_ = std::move(kept);
  report_bytes_.Set(reports_.stored_bytes());
  SortKeys();
  std::erase_if(keys_,
                [&](uint64_t key) { return std::ranges::binary_search(forgotten_keys, key); });
  sorted_keys_ = keys_.size();
  keys_.shrink_to_fit();
  return forgotten;
}

}  // namespace aclprof
