// Reads fields of the vendor's JSON files and logs.
#pragma once

#include <rapidjson/document.h>
#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/pointer.h>

#include <optional>
#include <string>

#include "absl/status/status.h"
#include "absl/strings/numbers.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_split.h"
#include "absl/strings/strip.h"
#include "base/text.h"

namespace aclprof::vendor {

// The vendor writes most numbers as strings and some as numbers; both read as text here.
class JsonFields {
 public:
  absl::Status Parse(std::string_view text) {
    constexpr auto kFlags = rapidjson::kParseIterativeFlag | rapidjson::kParseNumbersAsStringsFlag;
    rapidjson::MemoryStream bytes(text.data(), text.size());
    rapidjson::EncodedInputStream<rapidjson::UTF8<>, rapidjson::MemoryStream> input(bytes);
    if (!document_.ParseStream<kFlags>(input).HasParseError()) return absl::OkStatus();
    return absl::DataLossError(absl::StrCat("not JSON at byte ", document_.GetErrorOffset(), ": ",
                                            GetParseError_En(document_.GetParseError())));
  }

  std::string Text(const char* pointer) const {
    const rapidjson::Value* value = rapidjson::Pointer(pointer).Get(document_);
    return value != nullptr && value->IsString() ? value->GetString() : "";
  }

  bool IsTrue(const char* pointer) const {
    const rapidjson::Value* value = rapidjson::Pointer(pointer).Get(document_);
    return value != nullptr && value->IsTrue();
  }

  template <typename T>
  std::optional<T> Integer(const char* pointer) const {
    T value;
    const bool valid = absl::SimpleAtoi(absl::StripSuffix(Text(pointer), ".0"), &value);
    return valid ? std::optional(value) : std::nullopt;
  }

  // In Hz, if the field holds a frequency that a counter can have.
  std::optional<double> Megahertz(const char* pointer) const {
    double mhz = 0;
    if (!absl::SimpleAtod(Text(pointer), &mhz) || !(mhz >= 0.1 && mhz <= 1e5)) return std::nullopt;
    return mhz * 1e6;
  }

 private:
  rapidjson::Document document_;
};

// Of a line such as "cntvct: 123".
template <typename T>
std::optional<T> LogField(std::string_view log, absl::string_view key) {
  for (absl::string_view line : absl::StrSplit(Absl(log), '\n')) {
    const std::pair<absl::string_view, absl::string_view> field = absl::StrSplit(line, ':');
    T value;
    if (absl::StripAsciiWhitespace(field.first) == key && absl::SimpleAtoi(field.second, &value)) {
      return value;
    }
  }
  return std::nullopt;
}

}  // namespace aclprof::vendor
