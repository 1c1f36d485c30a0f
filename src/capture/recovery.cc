#include "capture/recovery.h"

#include <algorithm>
#include <memory>
#include <vector>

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

  const auto page_at = [&](size_t index) { return file.subspan((index + 1) * rings::kPageBytes); };
  std::vector<PageMark> pages;
  for (size_t index = 0; (index + 2) * rings::kPageBytes <= file.size(); ++index) {
    const auto page = Load<rings::PageHeader>(page_at(index).data());
    if (page.committed > page.written) pages.push_back({index, page.serial, page.written});
  }
  // The process can have died between writing a chunk and noting that in its pages.
  for (const PageMark& mark : marks) {
    const auto found = std::lower_bound(pages.begin(), pages.end(), mark.page,
                                        [](const PageMark& a, uint64_t b) { return a.page < b; });
    if (found != pages.end() && found->page == mark.page && found->serial == mark.serial) {
      found->bytes = std::max(found->bytes, mark.bytes);
    }
  }
  std::sort(pages.begin(), pages.end(),
            [](const PageMark& a, const PageMark& b) { return a.serial < b.serial; });

  const auto copy = std::make_unique<rings::Page>();  // In case the file is still changing.
  for (const PageMark& page : pages) {
    std::memcpy(copy.get(), page_at(page.page).data(), sizeof(rings::Page));
    PageDecoder decoder(*copy);
    RecordSink labels_only;
    if (!decoder.DecodeTo(page.bytes, labels_only) ||
        !decoder.DecodeTo(copy->header.committed, sink)) {
      sink.OnLoss(Loss::kDamagedBytes, sizeof(copy->records) - decoder.position());
    }
  }
}

}  // namespace aclprof
