#include "ascend/directory/dictionaries.h"

#include "absl/functional/function_ref.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "ascend/layout/reporter.h"
#include "base/text.h"

namespace aclprof::vendor {
namespace {

using TextPair = std::pair<absl::string_view, absl::string_view>;

// Entries can straddle slices.
std::string Join(SliceReader& slices) {
  std::string all;
  while (const std::optional<MappedFile> file = slices.Next()) all += file->text();
  return all;
}

// `take` gets what lies before and after the first colon of each line, and may refuse it.
void ReadLines(SliceReader& slices, absl::FunctionRef<bool(TextPair)> take) {
  const std::string all = Join(slices);
  uint64_t refused = 0;
  for (absl::string_view line :
       absl::StrSplit(absl::StripPrefix(all, "\xEF\xBB\xBF"), '\n', absl::SkipWhitespace())) {
    if (!take(absl::StrSplit(absl::StripSuffix(line, "\r"), absl::MaxSplits(':', 1)))) {
      refused += line.size();
    }
  }
  if (refused != 0) {
    slices.Note(absl::StrCat("skipped ", refused, " bytes that are no dictionary entry"), refused);
  }
}

}  // namespace

bool ReadStrings(SliceReader slices, RecordSink& sink) {
  bool any = false;
  ReadLines(slices, [&](TextPair entry) {
    uint64_t id;
    if (!absl::SimpleAtoi(entry.first, &id)) return false;
    sink.OnString(id, Std(entry.second));
    any = true;
    return true;
  });
  return any;
}

void ReadTypeNames(SliceReader slices, RecordSink& sink) {
  ReadLines(slices, [&](TextPair entry) {
    const TextPair key = absl::StrSplit(entry.first, '_');
    uint32_t level;
    uint32_t type;
    if (!absl::SimpleAtoi(key.first, &level) || !absl::SimpleAtoi(key.second, &type)) return false;
    sink.OnTypeName(level, type, Std(entry.second));
    return true;
  });
}

void ReadVariableOperators(SliceReader slices, RecordSink& sink) {
  const std::string all = Join(slices);
  Bytes rest = AsBytes(all);
  while (!rest.empty()) {
    const auto head = LoadPadded<reporter::InfoHead>(rest);
    const size_t size = sizeof(head) + head.length;
    if (head.head.magic != reporter::kMagic || size > rest.size()) {
      slices.Note(absl::StrCat("skipped its last ", rest.size(), " bytes"), rest.size());
      return;
    }
    sink.OnReport(reporter::Call::kAdditional, /*persistent=*/true, rest.first(size));
    rest = rest.subspan(size);
  }
}

}  // namespace aclprof::vendor
