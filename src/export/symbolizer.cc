#include "export/symbolizer.h"

#include <cxxabi.h>
#include <elfutils/libdwfl.h>

#include <cstdlib>
#include <filesystem>

#include "absl/strings/str_cat.h"

namespace aclprof {
namespace {

// Unlike the standard search, this one never asks a debuginfod server.
constexpr Dwfl_Callbacks kLocalFilesOnly{.find_debuginfo = dwfl_build_id_find_debuginfo};

std::shared_ptr<Dwfl> OpenModule(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return nullptr;
  std::shared_ptr<Dwfl> session(dwfl_begin(&kLocalFilesOnly), dwfl_end);
  const bool opened = session && dwfl_report_elf(session.get(), "", path.c_str(), -1, 0, true) &&
                      dwfl_report_end(session.get(), nullptr, nullptr) == 0;
  return opened ? session : nullptr;
}

std::string Demangle(const char* symbol) {
  if (!std::string_view(symbol).starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> name(
      abi::__cxa_demangle(symbol, nullptr, nullptr, nullptr), std::free);
  return name ? name.get() : symbol;
}

std::string LookUp(Dwfl* session, const CallStack::Frame& frame) {
  const std::string file = std::filesystem::path(frame.module).filename();
  const Dwarf_Addr call = frame.offset - 1;  // The return address can be in the next line.
  Dwfl_Module* module = session != nullptr ? dwfl_addrmodule(session, call) : nullptr;
  const char* symbol = module != nullptr ? dwfl_module_addrname(module, call) : nullptr;
  if (symbol == nullptr) return absl::StrCat(file, "+0x", absl::Hex(frame.offset));
  int line = 0;
  const char* source =
      dwfl_lineinfo(dwfl_module_getsrc(module, call), nullptr, &line, nullptr, nullptr, nullptr);
  if (source == nullptr) return absl::StrCat(Demangle(symbol), " (", file, ")");
  return absl::StrCat(Demangle(symbol), " at ", std::filesystem::path(source).filename().native(),
                      ":", line);
}

}  // namespace

std::string Symbolizer::Describe(const CallStack::Frame& frame) {
  if (frame.offset == CallStack::Frame::kNamed) return frame.module;
  const auto [entry, is_new] = modules_.try_emplace(frame.module);
  Module& module = entry->second;
  if (is_new) module.session = OpenModule(frame.module);
  std::string& text = module.frames[frame.offset];
  if (text.empty()) text = LookUp(module.session.get(), frame);
  return text;
}

std::string Symbolizer::Describe(const CallStack& stack) {
  std::string text;
  for (const CallStack::Frame& frame : stack.frames) {
    absl::StrAppend(&text, text.empty() ? "" : "\n", Describe(frame));
  }
  return text;
}

}  // namespace aclprof
