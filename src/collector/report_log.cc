#include "collector/report_log.h"

#include <zstd.h>

#include <new>

namespace aclprof {
namespace {

constexpr size_t kBlockBytes = 64 << 10;

struct EntryHead {
  uint64_t serial;
  uint64_t key;
  uint32_t bytes;
  uint32_t kind;
};

}  // namespace

void ReportLog::Append(const Entry& entry) {
  const EntryHead head{entry.serial, entry.key, static_cast<uint32_t>(entry.record.size()),
                       static_cast<uint32_t>(entry.kind)};
  const size_t bytes = sizeof(head) + head.bytes;
  if (open_.size() >= kBlockBytes) Compress();
  open_.reserve(open_.size() + bytes);
  open_.append(AsText(BytesOf(head))).append(AsText(entry.record));
  end_ = entry.serial + 1;
  raw_bytes_ += bytes;
}

void ReportLog::Compress() {
  std::string stored(ZSTD_compressBound(open_.size()), 0);
  const size_t size = ZSTD_compress(stored.data(), stored.size(), open_.data(), open_.size(), 1);
  if (ZSTD_isError(size) != 0) throw std::bad_alloc();  // With room for the bound, nothing else.
  blocks_.push_back(std::make_shared<Block>(Block{end_, open_.size(), stored.substr(0, size)}));
  block_bytes_ += sizeof(Block) + size;
  open_.clear();
}

void ReportLog::ForEach(uint64_t from, uint64_t to,
                        absl::FunctionRef<void(const Entry&)> visit) const {
  const auto read = [&](Bytes entries) {
    while (!entries.empty()) {
      const auto head = Load<EntryHead>(entries.data());
      if (head.serial >= to) return false;
      if (head.serial >= from) {
        visit({head.serial, head.key, static_cast<ReportKind>(head.kind),
               entries.subspan(sizeof(head), head.bytes)});
      }
      entries = entries.subspan(sizeof(head) + head.bytes);
    }
    return true;
  };
  std::string raw;
  for (const auto& block : blocks_) {
    if (block->end <= from) continue;
    raw.resize(block->raw_bytes);
    const std::string& stored = block->stored;
    if (ZSTD_decompress(raw.data(), raw.size(), stored.data(), stored.size()) != raw.size()) {
      throw std::bad_alloc();  // The bytes are our own, so nothing else.
    }
    if (!read(AsBytes(raw))) return;
  }
  read(AsBytes(open_));
}

}  // namespace aclprof
