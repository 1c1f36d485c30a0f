// The only file that sees CLI11, which is slow to compile.
#include <CLI/CLI.hpp>
#include <cstdio>
#include <type_traits>

#include "base/memory.h"
#include "base/text.h"
#include "cli/commands.h"
#include "export/escape.h"

namespace aclprof {
namespace {

constexpr const char* kFooter = R"(Examples:
  aclprof report ./profiles
  aclprof export ./profiles --format perfetto --out ./trace
  aclprof export --help

Exit status: 0 success, 1 failure, 2 wrong usage, 3 a limit that you set was passed.)";

void AddFlag(CLI::App& app, const Flag& flag) {
  std::visit(
      [&](auto* target) {
        if constexpr (std::is_same_v<decltype(target), bool*>) {
          app.add_flag(flag.names, *target, flag.help);
        } else {
          CLI::Option* option = app.add_option(flag.names, *target);
          flag.help != nullptr ? option->description(flag.help) : option->group("");
          option->option_text(flag.value_name)->required(flag.required);
          if (!flag.choices.empty())
            option->transform(CLI::IsMember(flag.choices, CLI::ignore_case));
          if (std::is_same_v<decltype(target), std::vector<std::string>*> && flag.names[0] == '-' &&
              !std::string_view(flag.value_name).ends_with("...")) {
            option->delimiter(',')->allow_extra_args(false);
          }
        }
      },
      flag.target);
}

Exit RunCommand(Command& command) {
  const absl::StatusOr<Exit> exit = command.Run();
  if (!exit.ok()) {
    Complain(Std(exit.status().message()));
    return absl::IsInvalidArgument(exit.status()) ? Exit::kUsage : Exit::kFailure;
  }
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return *exit;
  Complain("cannot write to standard output");
  return Exit::kFailure;
}

Exit Main(int argc, char** argv) {
  g_keeps_spare_room = true;
  CLI::App app("Profiles programs on Ascend NPUs, and reads our captures and the vendor's.",
               "aclprof");
  app.set_version_flag("--version", "aclprof " ACLPROF_VERSION);
  app.require_subcommand(0, 1);
  app.footer(kFooter);
  app.failure_message([](const CLI::App*, const CLI::Error& error) {
    return "aclprof: " + Printable(error.what()) + "; see --help\n";
  });
  std::vector<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const auto make : kCommandMakers) {
    std::unique_ptr<Command> command = make();
    const Usage usage = command->Describe();
    if (usage.unparsed != nullptr && argc > 1 && std::string_view(argv[1]) == usage.name) {
      usage.unparsed->assign(argv + 2, argv + argc);
      return RunCommand(*command);
    }
    CLI::App* parser = app.add_subcommand(usage.name, usage.summary);
    parser->footer(std::string("Examples:\n") + usage.examples);
    parser->positionals_at_end(usage.ends_in_program);
    for (const Flag& flag : usage.flags) AddFlag(*parser, flag);
    commands.emplace_back(parser, std::move(command));
  }
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? Exit::kSuccess : Exit::kUsage;
  }
  for (const auto& [parser, command] : commands) {
    if (parser->parsed()) return RunCommand(*command);
  }
  std::fputs(app.help().c_str(), stderr);
  return Exit::kUsage;
}

}  // namespace

void Complain(std::string_view message) {
  std::fprintf(stderr, "aclprof: %s\n", Printable(message).c_str());
}

}  // namespace aclprof

int main(int argc, char** argv) {
  try {
    return static_cast<int>(aclprof::Main(argc, argv));
  } catch (const std::bad_alloc&) {
    std::fputs("aclprof: out of memory\n", stderr);
    return static_cast<int>(aclprof::Exit::kFailure);
  } catch (const std::exception& error) {  // Out of threads.
    std::fprintf(stderr, "aclprof: %s\n", error.what());
    return static_cast<int>(aclprof::Exit::kFailure);
  }
}
