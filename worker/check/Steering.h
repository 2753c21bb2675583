// Finds executions that get through a loop deep in real code, which arbitrary values seldom do.
//
// A run that fails has a culprit: the condition of a wrong turn or of a loop that does not end, or
// the operand that made an instruction undefined. One of the arbitrary values behind the culprit is
// changed, mostly by just what a comparison lacks, and the change is kept unless the next run gets
// less far.
#pragma once

#include "worker/check/run/Interpreter.h"

namespace scevtrack::check {

class Steering {
public:
  Steering(Interpreter &machine, uint64_t seed)
      : machine(machine), program(machine.program), random(seed) {}

  /// Calls `found` for each of a few conclusive executions that enter the loop, until it returns
  /// false. If there is none, returns how the best attempt ended.
  std::optional<Ending> search(unsigned loop, size_t mostSteps,
                               llvm::function_ref<bool(const Script &, const Goal &)> found);

private:
  /// An arbitrary value of the latest run.
  struct Leaf {
    unsigned slot;
    unsigned occurrence;
    llvm::APInt value;
  };
  /// What lies behind a run's failure.
  struct Leads {
    /// The nearest first.
    llvm::SmallVector<Leaf> leaves;
    /// Amounts by which a comparison's sides differ, and constants on the way.
    llvm::SmallVector<llvm::APInt> gaps;
    llvm::SmallVector<llvm::APInt> constants;
  };

  Goal goalFor(unsigned loop) const;
  void addCauses(unsigned slot, Leads &leads) const;
  void addCausesOfFork(unsigned block, const Goal &goal, Leads &leads) const;
  void addCausesOfExits(const llvm::Loop &loop, const Goal &goal, Leads &leads) const;
  Leads leadsFor(const Interpreter::Trail &trail, Goal &goal);
  void mutate(Script &script, const Leads &leads, bool isWild);

  Interpreter &machine;
  const Program &program;
  Random random;
  /// The way to one loop is often most of the way to the next.
  Script lastGood{0, true};
};

} // namespace scevtrack::check
