#pragma once

#include <map>
#include <memory>
#include <string>

#include "absl/container/flat_hash_map.h"
#include "records/record_sink.h"

struct Dwfl;

namespace aclprof {

// Names the frames of call stacks from the files they point into, which must be unchanged since
// the capture. It reads symbols and debug information on this machine only.
class Symbolizer {
 public:
  // "Serve(Request const&) at server.cc:41", or with less to go on "main (app)" or "app+0x11a9".
  std::string Describe(const CallStack::Frame& frame);
  // A frame a line, innermost first.
  std::string Describe(const CallStack& stack);

 private:
  struct Module {
    std::shared_ptr<Dwfl> session;  // Null if the file cannot be read.
    absl::flat_hash_map<uint64_t, std::string> frames;
  };

  std::map<std::string, Module> modules_;
};

}  // namespace aclprof
