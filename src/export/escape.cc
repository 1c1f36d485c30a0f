#include "export/escape.h"

#include <csv.h>
#include <rapidjson/stringbuffer.h>
#include <rapidjson/writer.h>
#include <utf8cpp/utf8.h>

#include <algorithm>

namespace aclprof {
namespace {

// Whether it is printable ASCII without a quote or `special`. No early exit, so it vectorises.
bool IsPlain(std::string_view text, char special) {
  uint8_t odd = 0;
  for (const char c : text) odd |= (static_cast<int8_t>(c) < ' ') | (c == '"') | (c == special);
  return odd == 0;
}

bool LooksLikeFormula(std::string_view text) {
  const size_t first = text.find_first_not_of(' ');
  return first != std::string_view::npos &&
         std::string_view("=+-@\t\r\n").find(text[first]) != std::string_view::npos;
}

}  // namespace

std::string ValidUtf8(std::string_view text) {
  std::string copy(text);
  const bool ascii = std::ranges::all_of(text, [](char c) { return static_cast<int8_t>(c) >= 0; });
  return ascii ? copy : utf8::replace_invalid(copy);
}

std::string Printable(std::string_view text) {
  std::u32string characters = utf8::utf8to32(ValidUtf8(text));
  for (char32_t& c : characters) {
    if (c < 0x20 || (c >= 0x7F && c < 0xA0)) c = U' ';
  }
  return utf8::utf32to8(characters);
}

TextBuffer& operator<<(TextBuffer& out, CsvText cell) {
  const bool formula = LooksLikeFormula(cell.text);
  if (!formula && IsPlain(cell.text, ',')) return out << cell.text;
  std::string text = std::string(formula ? 1 : 0, '\'').append(ValidUtf8(cell.text));
  std::replace(text.begin(), text.end(), '\0', ' ');  // Many readers stop at one.
  std::string quoted(2 * text.size() + 2, '\0');
  quoted.resize(csv_write(quoted.data(), quoted.size(), text.data(), text.size()));
  return out << quoted;
}

TextBuffer& operator<<(TextBuffer& out, JsonText string) {
  if (IsPlain(string.text, '\\')) return out << '"' << string.text << '"';
  const std::string text = ValidUtf8(string.text);
  thread_local rapidjson::StringBuffer quoted;
  quoted.Clear();
  rapidjson::Writer<rapidjson::StringBuffer>(quoted).String(text.data(), text.size());
  return out << std::string_view(quoted.GetString(), quoted.GetSize());
}

}  // namespace aclprof
