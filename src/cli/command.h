// What a subcommand implements. To add one, write a file and list it in commands.h.
#pragma once

#include <cstdint>
#include <string>
#include <variant>
#include <vector>

#include "absl/status/statusor.h"

namespace aclprof {

enum class Exit : uint8_t {
  kSuccess = 0,
  kFailure = 1,      // Any error but the next.
  kUsage = 2,        // An InvalidArgument error.
  kFinding = 3,      // The command did its work, and found what it was asked to fail on.
  kCannotRun = 127,  // The program that it was given, as a shell says it.
};

// An option, or without a leading dash a positional argument.
struct Flag {
  const char* names;  // "-o,--out"
  // Its value beforehand is the default. A bool makes a switch. A list takes all the positional
  // arguments that remain, or an option's comma-separated and repeated values. If its value's name
  // ends in "...", an option takes all that follow it instead.
  std::variant<bool*, int64_t*, double*, std::string*, std::vector<std::string>*> target;
  const char* value_name;
  const char* help;  // Null hides the flag.
  std::vector<std::string> choices = {};
  bool required = false;
};

struct Usage {
  const char* name;
  const char* summary;
  const char* examples;
  std::vector<Flag> flags;
  bool ends_in_program = false;  // Flags after the first positional argument are that program's.
  // If set, it gets all arguments as they are, even --help.
  std::vector<std::string>* unparsed = nullptr;
};

class Command {
 public:
  virtual ~Command() = default;

  // The flags point into the command.
  virtual Usage Describe() = 0;
  // Gives an Exit, or the status of a program that it ran. The caller prints an error.
  virtual absl::StatusOr<Exit> Run() = 0;
};

// Prints "aclprof: <message>" on stderr, however long that takes, as text that is safe there.
void Complain(std::string_view message);

}  // namespace aclprof
