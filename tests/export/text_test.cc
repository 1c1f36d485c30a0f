#include <gtest/gtest.h>

#include <cinttypes>
#include <cmath>
#include <cstdio>
#include <random>

#include "absl/strings/str_format.h"
#include "export/escape.h"
#include "export/text_buffer.h"

namespace aclprof {
namespace {

template <typename T>
std::string Written(T value) {
  TextBuffer text;
  return std::string((text << value).view());
}

TEST(TextBuffer, WholeNumbersAgreeWithPrintfAtEveryLength) {
  std::vector<uint64_t> edges = {UINT32_MAX, INT64_MAX, UINT64_MAX};
  for (uint64_t power = 1; edges.size() < 23; power *= 10) edges.push_back(power);
  char expected[32];
  for (const uint64_t edge : edges) {
    for (const uint64_t bits : {edge - 1, edge, edge + 1, 1 - edge, 0 - edge}) {
      std::snprintf(expected, sizeof(expected), "%" PRIu64, bits);
      EXPECT_EQ(Written(bits), expected);
      std::snprintf(expected, sizeof(expected), "%" PRId64, static_cast<int64_t>(bits));
      EXPECT_EQ(Written(static_cast<int64_t>(bits)), expected);
    }
  }
}

TEST(TextBuffer, ThousandthsAgreeWithPrintf) {
  std::mt19937_64 random(1);
  for (int i = 0; i < 20000; ++i) {
    const auto count = static_cast<int64_t>(random() >> (1 + random() % 63));
    EXPECT_EQ(Written(Thousandths{count}), absl::StrFormat("%d.%03d", count / 1000, count % 1000));
  }
  EXPECT_EQ(Written(Thousandths{-5}), "-0.005");
  EXPECT_EQ(Written(Thousandths{INT64_MIN}), "-9223372036854775.808");
}

TEST(TextBuffer, DecimalsAreRoundedAndAlwaysReadable) {
  EXPECT_EQ(Written(Decimal{0.9996}), "1.000");
  EXPECT_EQ(Written(Decimal{-12.3456}), "-12.346");
  EXPECT_EQ(Written(Decimal{0}), "0");
  EXPECT_EQ(Written(Decimal{999'999'999'999.5}), "999999999999.500");
  EXPECT_EQ(Written(Decimal{-1.7976931348623157e308}), "-1.7976931348623157e+308");
  EXPECT_EQ(Written(Decimal{NAN}), "N/A");
}

TEST(Escape, CsvCells) {
  EXPECT_EQ(Written(CsvText{"MatMul/a-b"}), "MatMul/a-b");
  EXPECT_EQ(Written(CsvText{"a,\"b\"\n"}), "\"a,\"\"b\"\"\n\"");
  EXPECT_EQ(Written(CsvText{"+A1"}), "\"'+A1\"");
  EXPECT_EQ(Written(CsvText{std::string_view("a\0b", 3)}), "\"a b\"");
}

TEST(Escape, TerminalsGetNoControlCharacters) {
  EXPECT_EQ(Printable("a\x1b[1m\xC2\x9B\xFF\n\xE7\xAE\x97"), "a [1m \xEF\xBF\xBD \xE7\xAE\x97");
}

}  // namespace
}  // namespace aclprof
