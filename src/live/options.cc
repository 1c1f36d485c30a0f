#include "live/options.h"

#include <unistd.h>

#include <algorithm>

#include "absl/strings/match.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/warn.h"

namespace aclprof {
namespace {

constexpr uint64_t kMinLimit = 4 << 20;

bool ParseValue(absl::string_view text, bool& value) {
  const bool on = absl::EqualsIgnoreCase(text, "on");
  if (!on && !absl::EqualsIgnoreCase(text, "off")) return absl::SimpleAtob(text, &value);
  value = on;
  return true;
}

bool ParseValue(absl::string_view text, std::string& value) {
  value = std::string(text);
  return true;
}

template <auto kMember>
bool Plain(absl::string_view text, Options& options) {
  return ParseValue(text, options.*kMember);
}

// "200MB". Like the vendor's, these megabytes are 2^20 bytes.
template <auto kMember>
bool Size(absl::string_view text, Options& options) {
  for (const auto& [unit, shift] : {std::pair("MB", 20), std::pair("GB", 30)}) {
    uint32_t count = 0;
    if (absl::EndsWithIgnoreCase(text, unit) &&
        absl::SimpleAtoi(text.substr(0, text.size() - 2), &count) &&
        uint64_t{count} << shift >= kMinLimit) {
      options.*kMember = uint64_t{count} << shift;
      return true;
    }
  }
  return false;
}

bool TimeUnit(absl::string_view text, Options& options) {
  options.op_times_in_us = text == "us";
  return text == "us" || text == "ns";
}

struct OptionRule {
  const char* name;
  bool (*parse)(absl::string_view, Options&);
  const char* expected;
};

constexpr char kSwitchValues[] = "on or off";
constexpr char kSizeValues[] = "a size of at least 4MB, such as 256MB or 2GB";

constexpr OptionRule kOptionRules[] = {
    {"OP_TIME_UNIT", TimeUnit, "ns or us"},
    {"MEMORY_LIMIT", Size<&Options::memory_limit>, kSizeValues},
    {"STORAGE_LIMIT", Size<&Options::storage_limit>, kSizeValues},
    {"LOSSLESS", Plain<&Options::lossless>, kSwitchValues},
    {"SUBSCRIBE_DURING_CAPTURE", Plain<&Options::subscribe_during_capture>, kSwitchValues},
    {"STEP_RANGE", Plain<&Options::step_range>, "a range's message"},
};

}  // namespace

absl::Status Options::Set(absl::string_view name, absl::string_view value) {
  const auto* rule =
      std::find_if(std::begin(kOptionRules), std::end(kOptionRules),
                   [&](const OptionRule& r) { return absl::EqualsIgnoreCase(r.name, name); });
  if (rule == std::end(kOptionRules)) {
    return absl::InvalidArgumentError(absl::StrCat(name, " is not an option"));
  }
  Options changed = *this;
  if (!rule->parse(value, changed)) {
    return absl::InvalidArgumentError(
        absl::StrCat(name, " must be ", rule->expected, ", not \"", value, "\""));
  }
  *this = std::move(changed);
  return absl::OkStatus();
}

Options Options::FromEnvironment() {
  Options options;
  for (char** entry = environ; entry != nullptr && *entry != nullptr; ++entry) {
    absl::string_view text = *entry;
    if (!absl::ConsumePrefix(&text, "ACLPROF_")) continue;
    const std::pair<absl::string_view, absl::string_view> pair =
        absl::StrSplit(text, absl::MaxSplits('=', 1));
    // The clock is chosen once, when the library loads.
    if (pair.second.empty() || pair.first == "CLOCK") continue;
    if (const absl::Status status = options.Set(pair.first, pair.second); !status.ok()) {
      Warn(absl::StrCat("ACLPROF_", status.message(), "; it has no effect"));
    }
  }
  return options;
}

}  // namespace aclprof
