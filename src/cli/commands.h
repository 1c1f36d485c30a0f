#pragma once

#include <array>
#include <memory>

#include "cli/command.h"

namespace aclprof {

std::unique_ptr<Command> MakeReportCommand();
std::unique_ptr<Command> MakeDiffCommand();
std::unique_ptr<Command> MakeExportCommand();
std::unique_ptr<Command> MakeRunCommand();
std::unique_ptr<Command> MakeStandInCommand();
std::unique_ptr<Command> MakeMsprofCommand();
std::unique_ptr<Command> MakeCtlCommand();
std::unique_ptr<Command> MakeTopCommand();
std::unique_ptr<Command> MakeSqlCommand();
std::unique_ptr<Command> MakeFleetCommand();
std::unique_ptr<Command> MakeDoctorCommand();

// In the order of the help text.
inline constexpr std::array kCommandMakers = {
    MakeReportCommand,  MakeDiffCommand,   MakeExportCommand, MakeRunCommand,
    MakeCtlCommand,     MakeTopCommand,    MakeSqlCommand,    MakeFleetCommand,
    MakeStandInCommand, MakeMsprofCommand, MakeDoctorCommand,
};

}  // namespace aclprof
