// Numbers, sentences and tables for a terminal.
#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "report/profile.h"

namespace aclprof::report {

inline constexpr size_t kColumns = 100;
inline constexpr std::string_view kSimulatedWarning =
    "SIMULATED: the device's times and counters come from a model, and were not measured.\n";

template <typename List>
auto First(const List& list, size_t count) {
  return std::span(list.data(), std::min(count, list.size()));
}

std::string Time(double ns);        // "1.25 ms"
std::string SignedTime(double ns);  // "+1.25 ms"
std::string Percent(double part, double whole);
std::string ByteSize(uint64_t bytes);  // "1.5 MiB"

// Printable, and with its middle left out if it would take more columns.
std::string Fit(std::string_view text, size_t columns);
// Printable, broken at blanks, and ending in a line break.
std::string Wrap(std::string_view text, std::string_view first_indent, std::string_view indent);

// "3", or among several captures "2:3".
std::string DeviceName(const Profile& profile, uint32_t capture, uint32_t device);
std::string GroupName(const RankWaits::Group& group);

// Right-aligned columns, and last a name, which gets the rest of the line. A column without any
// value is left out.
class TextTable {
 public:
  TextTable(std::string title, std::vector<std::string> header)
      : title_(std::move(title)), rows_{std::move(header)} {}

  void Add(std::vector<std::string> row) { rows_.push_back(std::move(row)); }
  // Appends nothing without rows. `available` is how many there could have been.
  void AppendTo(std::string& out, size_t available = 0) const;

 private:
  std::string title_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace aclprof::report
