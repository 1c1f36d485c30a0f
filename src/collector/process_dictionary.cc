#include "collector/process_dictionary.h"

#include <xxhash.h>

#include <vector>

namespace aclprof {
namespace {

constexpr size_t kEntryOverhead = 96;

// An operator with many tensors reports them in several records, and two of those can be equal.
// Chaining their keys tells such twins apart, while a repeat of the whole operator still matches.
uint64_t ReportKey(reporter::Call call, Bytes record) {
  thread_local struct {
    uint64_t time;
    uint64_t key;
  } previous{};
  const auto head = Load<reporter::InfoHead>(record.data());
  const bool tensors =
      call == reporter::Call::kAdditional && reporter::Is<reporter::TensorInfo>(head.head);
  const uint64_t seed = tensors && previous.time == head.time ? previous.key : 0;
  const uint64_t key =
      XXH3_64bits_withSeed(record.data(), record.size(), seed + static_cast<uint8_t>(call));
  previous = {head.time, tensors ? key : 0};
  return key;
}

// Whether the record changes which graphs there are.
bool ChangesGraphs(Bytes record) {
  using namespace reporter;
  const auto head = Load<Head>(record.data());
  return Is<TaskTrack>(head) ||
         (Is<CapturedStream>(head) &&
          LoadPadded<CapturedStream>(record.subspan(sizeof(InfoHead))).destroyed == 1);
}

// What the runtime says about a captured graph at every START, each time with a new head. Empty for
// any other record.
Bytes RestatedPayload(Bytes record) {
  using namespace reporter;
  const auto head = Load<Head>(record.data());
  const Bytes payload = record.subspan(sizeof(InfoHead));
  if (Is<CapturedOperator>(head)) return payload;
  if (!Is<CapturedStream>(head) || ChangesGraphs(record)) return {};
  return payload.first(std::min(payload.size(), sizeof(CapturedStream)));
}

}  // namespace

ProcessDictionary& ProcessDictionary::Get() {
  static auto* const dictionary = new ProcessDictionary;
  return *dictionary;
}

template <typename MakeEntry>
void ProcessDictionary::Insert(uint64_t key, size_t bytes, MakeEntry make) noexcept {
  try {
    const std::lock_guard lock(mutex_);
    if (!by_key_.contains(key)) {
      if (bytes_ + bytes + kEntryOverhead > kMaxBytes) throw std::bad_alloc();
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

void ProcessDictionary::AddReport(reporter::Call call, Bytes record) noexcept {
  // Ids are reused, so the same words are news again once the graphs have changed.
  const Bytes restated = RestatedPayload(record);
  const uint64_t key = restated.empty()
                           ? ReportKey(call, record)
                           : XXH3_64bits_withSeed(restated.data(), restated.size(),
                                                  graph_changes_.load(std::memory_order_relaxed));
  Insert(key, record.size(), [&] {
    if (ChangesGraphs(record)) graph_changes_.fetch_add(1, std::memory_order_relaxed);
    return Report{call, std::string(AsText(record))};
  });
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
      sink.OnReport(report->call, true, AsBytes(report->record));
    } else {
      sink.OnCallStack(std::get<CallStack>(*entry));
    }
  }
  return position;
}

}  // namespace aclprof
