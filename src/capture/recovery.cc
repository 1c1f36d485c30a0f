#include "capture/recovery.h"

#include <algorithm>
#include <map>
#include <memory>

#include "capture/page_decoder.h"
#include "capture/rings.h"

namespace aclprof {

void RecoverRings(Bytes file, std::span<const PageMark> marks, const LossCounts& losses,
                  RecordSink& sink) {
  const auto header = LoadPadded<rings::RingsHeader>(file);
  if (header.magic != rings::kMagic) {
    if (!file.empty()) sink.OnLoss(Loss::kDamagedBytes, file.size());
    return;
  }
  for (size_t cause = 0; cause < kLossCount; ++cause) {
    if (header.losses[cause] > losses.counts[cause]) {
      sink.OnLoss(static_cast<Loss>(cause), header.losses[cause] - losses.counts[cause]);
    }
  }

  // The process can have died between writing a chunk and noting that in its pages.
  std::map<uint64_t, uint64_t> marked;
  for (const PageMark& mark : marks) marked[mark.serial] = mark.bytes;
  std::multimap<uint64_t, const uint8_t*> by_serial;
  for (size_t at = rings::kPageBytes; at + rings::kPageBytes <= file.size();
       at += rings::kPageBytes) {
    const auto page = Load<rings::PageHeader>(&file[at]);
    if (page.committed > page.written) by_serial.emplace(page.serial, &file[at]);
  }

  const auto page = std::make_unique<rings::Page>();  // A copy, in case it is still changing.
  const auto decoder = std::make_unique<PageDecoder>();
  for (const auto& [serial, bytes] : by_serial) {
    std::memcpy(page.get(), bytes, sizeof(rings::Page));
    const size_t from = std::max<uint64_t>(page->header.written, marked[serial]);
    const size_t reached = decoder->Decode(*page, from, page->header.committed, sink);
    if (reached != page->header.committed) {
      sink.OnLoss(Loss::kDamagedBytes, sizeof(page->records) - reached);
    }
  }
}

}  // namespace aclprof
