#include "report/layout.h"

#include <cmath>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_format.h"
#include "absl/strings/str_split.h"
#include "export/escape.h"

namespace aclprof::report {

std::string Time(double ns) {
  if (std::abs(ns) < 0.5) return "0";
  if (std::abs(ns) < 999.5) return absl::StrFormat("%.0f ns", ns);
  const char* unit = nullptr;
  for (const char* larger : {"us", "ms", "s"}) {
    if (std::abs(ns) < 999.5) break;
    ns /= 1000;
    unit = larger;
  }
  const int decimals = std::abs(ns) < 9.995 ? 2 : std::abs(ns) < 99.95 ? 1 : 0;
  return absl::StrFormat("%.*f %s", decimals, ns, unit);
}

std::string SignedTime(double ns) { return absl::StrCat(ns >= 0.5 ? "+" : "", Time(ns)); }

std::string Percent(double part, double whole) {
  return absl::StrFormat("%.1f%%", whole > 0 ? 100 * part / whole : 0);
}

std::string ByteSize(uint64_t bytes) {
  if (bytes < 1024) return absl::StrCat(bytes, " B");
  auto size = static_cast<double>(bytes);
  const char* unit = nullptr;
  for (const char* larger : {"KiB", "MiB", "GiB"}) {
    if (size < 1024) break;
    size /= 1024;
    unit = larger;
  }
  return absl::StrFormat("%.1f %s", size, unit);
}

// It counts bytes: no character takes more columns than it has bytes.
std::string Fit(std::string_view text, size_t columns) {
  std::string whole = Printable(text);
  if (whole.size() <= columns) return whole;
  const auto continues = [&](size_t at) { return (whole[at] & 0xC0) == 0x80; };
  const size_t kept = columns - 2;
  size_t head = kept * 3 / 5;
  size_t tail = whole.size() - (kept - head);
  while (continues(head)) --head;
  while (continues(tail)) ++tail;
  return whole.replace(head, tail - head, "..");
}

std::string Wrap(std::string_view text, std::string_view first_indent, std::string_view indent) {
  const std::string printable = Printable(text);
  std::string out(first_indent);
  size_t line_start = 0;
  bool first = true;
  for (const absl::string_view word : absl::StrSplit(printable, ' ', absl::SkipEmpty())) {
    if (!first && out.size() - line_start + 1 + word.size() > kColumns) {
      line_start = out.size() + 1;
      out.append("\n").append(indent);
    } else if (!first) {
      out += ' ';
    }
    first = false;
    absl::StrAppend(&out, word);
  }
  return out + "\n";
}

std::string DeviceName(const Profile& profile, uint32_t capture, uint32_t device) {
  std::string name = profile.captures.size() > 1 ? absl::StrCat(capture, ":") : "";
  return device == kNoDevice ? name : absl::StrCat(name, device);
}

std::string GroupName(const RankWaits::Group& group) {
  return group.name.empty() ? absl::StrCat(group.id) : group.name;
}

void TextTable::AppendTo(std::string& out, size_t available) const {
  constexpr size_t kMinName = 20;
  const size_t shown = rows_.size() - 1;
  if (shown == 0) return;
  std::vector<size_t> widths(rows_[0].size() - 1);
  for (size_t column = 0; column < widths.size(); ++column) {
    size_t& width = widths[column];
    for (size_t row = 1; row <= shown; ++row) width = std::max(width, rows_[row][column].size());
    if (width != 0) width = std::max(width, rows_[0][column].size());
  }
  absl::StrAppend(&out, "\n", title_);
  if (available > shown) absl::StrAppend(&out, " (", shown, " of ", available, ")");
  for (const std::vector<std::string>& row : rows_) {
    std::string line = "  ";
    for (size_t column = 0; column < widths.size(); ++column) {
      if (widths[column] != 0) absl::StrAppendFormat(&line, "%*s  ", widths[column], row[column]);
    }
    line += Fit(row.back(), kColumns - std::min(line.size(), kColumns - kMinName));
    absl::StrAppend(&out, "\n", absl::StripTrailingAsciiWhitespace(line));
  }
  out += '\n';
}

}  // namespace aclprof::report
