#include "sim/model/program.h"
#include "targets.h"

namespace aclprof::fuzz {
namespace {

sim::Settings SettingsFor(const char* chip) {
  setenv("ACLSIM_CHIP", chip, 1);
  setenv("ACLSIM_DEVICES", "4", 1);
  return sim::Settings::FromEnvironment().value();
}

}  // namespace

void FuzzModel(Bytes input) {
  static const sim::Settings kSettings[] = {SettingsFor("910B"), SettingsFor("910A")};
  if (input.empty()) return;
  const sim::Target target{kSettings[input[0] % 2], input[0] / 2U % 4};
  const auto program = sim::ReadProgram(AsText(input.subspan(1)), target);
  if (!program.ok()) return Require(!program.status().message().empty(), "an error has a cause");

  Require(program->steps.size() <= sim::kMaxSteps, "a program keeps to the limit on steps");
  for (size_t i = 0; i < program->steps.size(); ++i) {
    const sim::Step& step = program->steps[i];
    Require(step.lane < program->lanes, "a step's lane exists");
    Require(step.task == sim::Step::kNone || step.task < program->tasks.size(), "its task exists");
    Require(step.after == sim::Step::kNone || step.after < i, "it waits only for an earlier one");
  }
}

}  // namespace aclprof::fuzz
