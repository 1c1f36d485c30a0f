// The database's small tables, which say what the others are about.
#pragma once

#include "export/schema/table.h"

namespace aclprof::schema {

constexpr auto TwoColumns(const char* name, const char* first, const char* second,
                          const char* first_sql = nullptr) {
  return Table{name, [=](auto& column, const auto& first_value, const auto& second_value) {
                 column(first, first_value, first_sql);
                 column(second, second_value);
               }};
}

inline constexpr Table kDbStrings = TwoColumns("STRING_IDS", "id", "value", kPrimaryKey);
inline constexpr Table kDbMeta = TwoColumns("META_DATA", "name", "value");
inline constexpr Table kDbSession = TwoColumns("SESSION_TIME_INFO", "startTimeNs", "endTimeNs");
inline constexpr Table kDbNpus = TwoColumns("NPU_INFO", "id", "name");
inline constexpr Table kDbHost = TwoColumns("HOST_INFO", "hostUid", "hostName");
inline constexpr Table kDbRanks = TwoColumns("RANK_DEVICE_MAP", "rankId", "deviceId");

constexpr auto DbEnum(const char* name) { return TwoColumns(name, "id", "name", kPrimaryKey); }

}  // namespace aclprof::schema
