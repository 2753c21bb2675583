#include "worker/check/Steering.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

constexpr size_t mostCauses = 40;
constexpr unsigned wantedExecutions = 4;
/// Runs without progress, after which a search starts afresh.
constexpr unsigned patience = 60;
/// What a run costs besides its steps.
constexpr size_t stepsForEachRun = 40;

/// Larger is better.
std::tuple<bool, bool, unsigned> progressOf(const Interpreter::Trail &trail) {
  return {trail.leftGoal, trail.enteredGoal, trail.block};
}

} // namespace

Goal Steering::goalFor(unsigned loop) const {
  const Loop &wanted = *program.subject.loops[loop];
  Goal goal{loop, BitVector(program.blocks.size()), BitVector(program.subject.loops.size())};
  // It is to be reached in the first iteration of the loops around it.
  for (SmallVector<const BasicBlock *> work{wanted.getHeader()}; !work.empty();) {
    const BasicBlock &block = *work.pop_back_val();
    if (!program.subject.dominators.isReachableFromEntry(&block) ||
        goal.onTheWay[program.indexOf(block)])
      continue;
    goal.onTheWay.set(program.indexOf(block));
    const Loop *headed = program.blocks[program.indexOf(block)].loop;
    bool isAround = headed && headed->getHeader() == &block && headed->contains(&wanted);
    for (const BasicBlock *from : predecessors(&block))
      if (!isAround || !headed->contains(from))
        work.push_back(from);
  }
  return goal;
}

void Steering::addCauses(unsigned slot, Leads &leads) const {
  SmallSetVector<unsigned, 32> seen;
  seen.insert(slot);
  for (size_t next = 0; next < seen.size() && next < mostCauses; ++next) {
    unsigned at = seen[next];
    const Program::Slot &step = program.slots[at];
    const Datum &datum = machine[at];
    if (machine.inventions(at) > 0 && step.domain) {
      leads.leaves.push_back({at, machine.inventions(at) - 1, datum.bits});
    } else if (step.action == Program::Action::Constant) {
      leads.constants.push_back(datum.bits);
    } else if (step.action == Program::Action::Phi) {
      // A header's phi leads back to its start as well.
      seen.insert(machine.sourceOf(at));
      if (program.subject.loopInfo.isLoopHeader(cast<PHINode>(step.value)->getParent()))
        seen.insert(step.operands.begin(), step.operands.end());
    } else {
      seen.insert(step.operands.begin(), step.operands.end());
      if (isa<ICmpInst>(step.value) && step.operands.size() == 2)
        leads.gaps.push_back(machine[step.operands[1]].bits - machine[step.operands[0]].bits);
    }
  }
}

void Steering::addCausesOfFork(unsigned block, const Goal &goal, Leads &leads) const {
  const Program::Slot &terminator = program.slots[program.blocks[block].steps.back()];
  if (isa<InvokeInst>(terminator.value))
    return addCauses(terminator.unwinds, leads);
  if (terminator.operands.empty())
    return;
  if (const auto *dispatch = dyn_cast<SwitchInst>(terminator.value))
    for (const auto &option : dispatch->cases())
      if (goal.onTheWay[program.indexOf(*option.getCaseSuccessor())])
        leads.gaps.push_back(option.getCaseValue()->getValue() -
                             machine[terminator.operands[0]].bits);
  addCauses(terminator.operands[0], leads);
}

void Steering::addCausesOfExits(const Loop &loop, const Goal &goal, Leads &leads) const {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  for (const BasicBlock *block : ArrayRef(exiting).take_back(4))
    addCausesOfFork(program.indexOf(*block), goal, leads);
}

Steering::Leads Steering::leadsFor(const Interpreter::Trail &trail, Goal &goal) {
  Leads leads;
  const Loop *around = program.blocks[trail.block].loop;
  if (isConclusive(trail.ending) && trail.enteredGoal) {
    addCausesOfExits(*program.subject.loops[goal.loop], goal, leads);
  } else if (trail.ending == Ending::Strayed) {
    addCausesOfFork(trail.block, goal, leads);
  } else if (around && trail.ending != Ending::Unmodelled &&
             (trail.ending != Ending::Undefined || trail.culprit == 0)) {
    addCausesOfExits(*around, goal, leads);
    if (trail.ending == Ending::Runaway && (leads.leaves.empty() || random.chance(10)))
      goal.unlimited.set(program.indexOf(*around));
  } else {
    addCauses(trail.culprit, leads);
  }
  // The value may have been settled by the way that was taken, or be best avoided by another.
  size_t forks = leads.leaves.empty() ? 6 : random.below(3);
  for (unsigned block :
       reverse(ArrayRef(trail.forks).take_back(forks + (trail.ending == Ending::Strayed))))
    addCausesOfFork(block, goal, leads);
  return leads;
}

void Steering::mutate(Script &script, const Leads &leads, bool isWild) {
  if (leads.leaves.empty())
    return;
  auto near = [&](size_t count) { return std::min(random.below(count), random.below(count)); };
  const Leaf &leaf = leads.leaves[near(leads.leaves.size())];
  // NOLINTNEXTLINE(bugprone-unchecked-optional-access): a leaf is drawn from its domain.
  const Domain &domain = *program.slots[leaf.slot].domain;
  unsigned width = leaf.value.getBitWidth();
  Type *type = program.slots[leaf.slot].value->getType();
  APInt nudge =
      bitsOf(width, random.chance(50) ? 0 : random.below(5) - 2) * (type->isPointerTy() ? 8 : 1);
  Datum &chosen = script.chosen[{leaf.slot, leaf.occurrence}];
  unsigned way = random.below(100);
  if (type->isFloatingPointTy() || way < (isWild ? 60 : 20)) {
    chosen = domain.draw(random, !isWild && random.chance(75));
  } else if (way < 75 && !leads.gaps.empty()) {
    APInt gap = leads.gaps[near(leads.gaps.size())].sextOrTrunc(width);
    // It may have been scaled on its way to the comparison.
    gap = random.chance(80) ? gap : gap.ashr(std::min<unsigned>(1 + random.below(4), width));
    chosen = domain.admit(leaf.value + (random.chance(50) ? gap : -gap) + nudge);
  } else if (way < 92 && !leads.constants.empty()) {
    APInt constant = leads.constants[near(leads.constants.size())].zextOrTrunc(width);
    chosen = domain.admit(random.chance(70) ? constant + nudge : leaf.value ^ constant);
  } else {
    chosen = domain.admit(leaf.value.isZero() ? APInt(width, 1) : APInt::getZero(width));
  }
}

std::optional<Ending> Steering::search(unsigned loop, size_t mostSteps,
                                       function_ref<bool(const Script &, const Goal &)> found) {
  Goal goal = goalFor(loop);
  Script best = lastGood;
  Leads leads;
  std::optional<std::tuple<bool, bool, unsigned>> reached;
  std::optional<Ending> failure;
  unsigned executions = 0;
  unsigned idle = 0;
  bool hasSucceeded = false;
  for (size_t steps = 0; steps < mostSteps && executions < wantedExecutions;) {
    if (idle++ == patience) {
      best = executions > 0 ? lastGood : Script{random.next(), true};
      reached.reset();
      idle = 0;
    }
    Script script = best;
    for (unsigned changes = reached ? 1 + random.chance(15) : 0; changes > 0; --changes)
      mutate(script, leads, hasSucceeded);
    const Interpreter::Trail &trail = machine.run(script, nullptr, &goal);
    steps += trail.steps + stepsForEachRun;
    bool succeeds = isConclusive(trail.ending) && trail.enteredGoal;
    // After a success, a wild change is kept even though it fails, and is then mended.
    if (!succeeds && !hasSucceeded && reached && progressOf(trail) < *reached)
      continue;
    idle = succeeds || !reached || progressOf(trail) > *reached ? 0 : idle;
    reached = progressOf(trail);
    failure = trail.ending;
    hasSucceeded = succeeds;
    leads = leadsFor(trail, goal);
    best = std::move(script);
    if (!succeeds)
      continue;
    if (executions++ == 0) {
      lastGood = best;
      // The first is what matters most.
      mostSteps = std::min(mostSteps, steps + mostSteps / 8);
    }
    if (!found(best, goal) || leads.leaves.empty())
      break;
  }
  return executions > 0 ? std::nullopt : failure;
}

} // namespace scevtrack::check
