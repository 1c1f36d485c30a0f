// RapidJSON's writer, with names made valid and times made whole.
#pragma once

#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <optional>
#include <string>
#include <string_view>

#include "export/escape.h"
#include "report/profile.h"

namespace aclprof::report {

class Json {
 public:
  // Written as a whole number.
  struct Ns {
    double value;
  };

  static std::optional<Ns> NsOrNull(std::optional<double> ns) {
    return ns ? std::optional(Ns{*ns}) : std::nullopt;
  }

  // Takes keys and values in turn.
  template <typename T, typename... Rest>
  void Fields(const char* key, const T& value, const Rest&... rest) {
    writer_.Key(key);
    Value(value);
    if constexpr (sizeof...(rest) != 0) Fields(rest...);
  }

  void Object(std::invocable auto write_fields) {
    writer_.StartObject();
    write_fields();
    writer_.EndObject();
  }
  void Array(std::invocable auto write_values) {
    writer_.StartArray();
    write_values();
    writer_.EndArray();
  }

  // A field that holds an object for each item.
  void List(const char* key, const auto& items, auto write_fields) {
    Fields(key, [&] {
      Array([&] {
        for (const auto& item : items) Object([&] { write_fields(item); });
      });
    });
  }

  void Value(std::invocable auto write) { write(); }
  void Value(std::nullopt_t) { writer_.Null(); }
  void Value(Ns ns) { writer_.Int64(std::llround(std::clamp(ns.value, -9e18, 9e18))); }
  void Value(const char* text) { Value(std::string_view(text)); }
  void Value(double number) { std::isfinite(number) ? writer_.Double(number) : writer_.Null(); }
  void Value(std::string_view text) {
    const std::string valid = ValidUtf8(text);
    writer_.String(valid.data(), valid.size());
  }
  template <std::integral T>
  void Value(T number) {
    if constexpr (std::same_as<T, bool>) {
      writer_.Bool(number);
    } else if constexpr (std::signed_integral<T>) {
      writer_.Int64(number);
    } else {
      writer_.Uint64(number);
    }
  }
  template <typename T>
  void Value(const std::optional<T>& value) {
    value ? Value(*value) : Value(std::nullopt);
  }
  template <typename T>
  void Value(const std::vector<T>& values) {
    Array([&] {
      for (const T& value : values) Value(value);
    });
  }

  void CostFields(const Cost& cost) { Fields("kind", cost.key(), "name", cost.name); }

  std::string text() const { return {buffer_.GetString(), buffer_.GetSize()}; }

 private:
  rapidjson::StringBuffer buffer_;
  rapidjson::Writer<rapidjson::StringBuffer> writer_{buffer_};
};

// The fields that say what was read: "simulated", "captures" and "losses".
void WriteOrigin(Json& json, const Profile& profile);
// The fields that say which step this is, and when.
void WritePeriod(Json& json, const Profile& profile, const Period& period);
void WriteDistribution(Json& json, const Histogram& ns);
void WriteSplit(Json& json, const TimeSplit& time);

}  // namespace aclprof::report
