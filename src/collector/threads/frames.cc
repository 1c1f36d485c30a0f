#include "collector/threads/frames.h"

#include <link.h>

#include <filesystem>
#include <span>

namespace aclprof {

// With dl_iterate_phdr, because dladdr waits for a library's constructor, which may be stamping.
CallStack::Frame LocateFrame(uintptr_t address) {
  CallStack::Frame frame{"", address};
  struct Search {
    uintptr_t address;
    uintptr_t base = 0;
    const char* path = "?";
  } search{frame.offset};
  dl_iterate_phdr(
      [](dl_phdr_info* module, size_t, void* data) {
        Search& wanted = *static_cast<Search*>(data);
        for (const auto& part : std::span(module->dlpi_phdr, module->dlpi_phnum)) {
          const uintptr_t within = wanted.address - module->dlpi_addr - part.p_vaddr;
          if (part.p_type != PT_LOAD || within >= part.p_memsz) continue;
          wanted.base = module->dlpi_addr;
          wanted.path = *module->dlpi_name != '\0' ? module->dlpi_name : "/proc/self/exe";
          return 1;
        }
        return 0;
      },
      &search);
  std::error_code error;
  frame.module = std::filesystem::canonical(search.path, error);
  if (error) frame.module = search.path;
  frame.offset -= search.base;
  return frame;
}

}  // namespace aclprof
