// Names come from users and can hold any bytes. These keep them text, wherever they are written.
#pragma once

#include <string>
#include <string_view>

#include "export/text_buffer.h"

namespace aclprof {

// With U+FFFD in place of whatever is not UTF-8.
std::string ValidUtf8(std::string_view text);

// Valid UTF-8 without the control characters that a terminal would obey.
std::string Printable(std::string_view text);

// Quoted where needed, and behind an apostrophe if a spreadsheet would take it for a formula.
struct CsvText {
  std::string_view text;
};
TextBuffer& operator<<(TextBuffer& out, CsvText cell);

// With its quotes.
struct JsonText {
  std::string_view text;
};
TextBuffer& operator<<(TextBuffer& out, JsonText string);

}  // namespace aclprof
