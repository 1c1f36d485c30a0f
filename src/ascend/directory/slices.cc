#include "ascend/directory/slices.h"

#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace aclprof::vendor {
namespace {

// What the collector said of the slice when it closed it, or 0.
uint64_t ClosedSize(const std::filesystem::path& slice) {
  const absl::StatusOr<MappedFile> done = MappedFile::Open(slice.native() + ".done");
  if (!done.ok()) return 0;
  absl::string_view line = Absl(done->text().substr(0, done->text().find('\n')));
  uint64_t size = 0;
  return absl::ConsumePrefix(&line, "filesize:") && absl::SimpleAtoi(line, &size) ? size : 0;
}

}  // namespace

std::map<std::string, Slices> ListStreams(const std::filesystem::path& part) {
  std::map<std::string, Slices> streams;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(part / "data", error), end; entry != end;
       entry.increment(error)) {
    const std::pair<std::string, std::string> name =
        absl::StrSplit(entry->path().filename().native(), absl::MaxSplits(".slice_", 1));
    uint32_t number;
    if (absl::SimpleAtoi(name.second, &number)) streams[name.first][number] = entry->path();
  }
  return streams;
}

uint64_t TotalBytes(const Slices& slices) {
  uint64_t total = 0;
  for (const auto& [number, path] : slices) {
    std::error_code error;
    const uintmax_t size = std::filesystem::file_size(path, error);
    if (!error) total += size;
  }
  return total;
}

std::optional<MappedFile> SliceReader::Next() {
  after_hole_ = std::exchange(cut_, false);
  while (!slices_.empty()) {
    const auto slice = slices_.extract(slices_.begin());
    path_ = slice.mapped();
    if (slice.key() != number_) {
      Note(absl::StrCat("the ", slice.key() - number_, " slice(s) before it are missing"), 0);
      after_hole_ = true;
    }
    number_ = slice.key() + 1;
    absl::StatusOr<MappedFile> file = MappedFile::Open(path_);
    if (!file.ok()) {
      Note(Std(file.status().message()), 0);
      after_hole_ = true;
      continue;
    }
    const size_t size = file->bytes().size();
    if (const uint64_t closed = ClosedSize(path_); closed > size) {
      Note(absl::StrCat("cut off at ", size, " of ", closed, " bytes"), closed - size);
      cut_ = true;
    }
    return *std::move(file);
  }
  return std::nullopt;
}

void SliceReader::Note(std::string_view problem, uint64_t lost_bytes) {
  const std::filesystem::path part = path_.parent_path().parent_path().filename();
  sink_.OnNote(absl::StrCat((part / "data" / path_.filename()).native(), ": ", Absl(problem)));
  if (lost_bytes != 0) sink_.OnLoss(Loss::kDamagedBytes, lost_bytes);
}

}  // namespace aclprof::vendor
