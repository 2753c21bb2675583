// Control flow. Effects.cpp has memory and calls.
#include "worker/check/run/Interpreter.h"

#include "worker/check/run/Operations.h"

#include <llvm/IR/Constants.h>

using namespace llvm;

namespace scevtrack::check {
namespace {

constexpr size_t mostSteps = 20'000;
constexpr size_t mostStepsToGoal = 100'000;
constexpr uint64_t fewIterations = 9;

} // namespace

using Action = Program::Action;

Interpreter::Interpreter(const Program &program)
    : program(program), data(program.initial), invented(data.size()), sources(data.size()),
      visits(program.subject.loops.size()) {}

Interpreter::GoesOn Interpreter::end(Ending ending, unsigned culprit) {
  trail.ending = ending;
  trail.culprit = culprit;
  return false;
}

Interpreter::GoesOn Interpreter::requireNumber(unsigned slot) {
  if (isa<UndefValue>(program.slots[slot].value) || data[slot].poison)
    return end(Ending::Undefined, slot);
  return !data[slot].unknown || end(Ending::Unmodelled, slot);
}

Random Interpreter::randomFor(unsigned slot) const {
  return Random(Random(script->seed).next() +
                (uint64_t{slot} << 32 | invented[slot]) * 0x2545f4914f6cdd1d);
}

void Interpreter::invent(unsigned slot) {
  const std::optional<Domain> &domain = program.slots[slot].domain;
  if (auto chosen = script->chosen.find({slot, invented[slot]}); chosen != script->chosen.end())
    data[slot] = chosen->second;
  else if (Random random = randomFor(slot); domain)
    data[slot] = domain->draw(random, script->isTame);
  ++invented[slot];
  ++choices;
}

const Datum &Interpreter::read(unsigned slot) {
  // Each use of undef may differ.
  if (const Slot &source = program.slots[slot];
      source.action == Action::Constant && source.domain && !data[slot].poison)
    invent(slot);
  return data[slot];
}

const Interpreter::Trail &Interpreter::run(const Script &wanted, Listener *observer,
                                           const Goal *aim) {
  script = &wanted;
  listener = observer;
  goal = aim;
  std::ranges::fill(invented, 0);
  trail.forks.clear();
  trail = {Ending::OutOfSteps, 0, 0, 0, false, false, std::move(trail.forks)};
  for (unsigned argument = 0; argument < program.subject.function.arg_size(); ++argument)
    invent(argument);

  const Program::Block *from = nullptr;
  for (bool goesOn = true; goesOn && trail.steps < (goal ? mostStepsToGoal : mostSteps);) {
    const Program::Block &block = program.blocks[trail.block];
    trail.steps += block.phis.size() + block.steps.size();
    goesOn = arrive(std::exchange(from, &block), block) &&
             all_of(drop_end(block.steps), [&](unsigned slot) { return execute(slot); }) &&
             branch(block);
  }
  if (listener && isConclusive(trail.ending))
    for (const Loop *around = from->loop; around; around = around->getParentLoop())
      listener->abandoned(program.indexOf(*around),
                          trail.ending == Ending::Endless && around == from->loop);
  return trail;
}

Interpreter::GoesOn Interpreter::arrive(const Program::Block *from, const Program::Block &to) {
  for (const Loop *loop = from ? from->loop : nullptr; loop && !loop->contains(to.loop);
       loop = loop->getParentLoop()) {
    trail.leftGoal |= goal && program.indexOf(*loop) == goal->loop;
    if (listener)
      listener->left(program.indexOf(*loop));
  }

  SmallVector<Datum, 8> incoming;
  for (unsigned phi : to.phis) {
    const Slot &slot = program.slots[phi];
    sources[phi] = slot.operands[cast<PHINode>(slot.value)->getBasicBlockIndex(from->source)];
    incoming.push_back(read(sources[phi]));
  }
  for (size_t i = 0; i < incoming.size(); ++i)
    data[to.phis[i]] = std::move(incoming[i]);

  bool goesOn = true;
  if (to.loop && to.loop->getHeader() == to.source) {
    unsigned loop = program.indexOf(*to.loop);
    if (to.loop->contains(from->loop)) {
      goesOn = noteBackedge(to);
    } else {
      visits[loop] = {};
      trail.enteredGoal |= goal && loop == goal->loop;
      if (listener)
        listener->entering(loop);
    }
  }
  if (listener)
    for (unsigned phi : to.phis)
      listener->computed(phi);
  return goesOn;
}

Interpreter::GoesOn Interpreter::noteBackedge(const Program::Block &header) {
  unsigned loop = program.indexOf(*header.loop);
  Visit &visit = visits[loop];
  auto state = map_range(header.phis, [&](unsigned phi) -> const Datum & { return data[phi]; });
  ++visit.backedges;
  if (goal && visit.backedges > fewIterations && !goal->unlimited[loop])
    return end(Ending::Runaway);

  if (visit.backedges > 1 && std::equal(state.begin(), state.end(), visit.remembered.begin())) {
    const Function &function = program.subject.function;
    bool mustProgress = function.mustProgress();
    for (const Loop *around = header.loop; around; around = around->getParentLoop())
      mustProgress |= hasMustProgress(around);
    bool isAllowed =
        !function.willReturn() && (!mustProgress || interactions != visit.interactions);
    // Where it has had a choice, it can choose otherwise.
    bool isForced = choices == visit.choices;
    if (isForced || (isAllowed && !goal))
      return end(isAllowed ? Ending::Endless : Ending::Undefined);
  }
  if (isPowerOf2_64(visit.backedges)) {
    visit.remembered.assign(state.begin(), state.end());
    visit.interactions = interactions;
    visit.choices = choices;
  }
  return true;
}

Interpreter::GoesOn Interpreter::execute(unsigned slot) {
  const Slot &step = program.slots[slot];
  Datum &result = data[slot];
  if (step.action == Action::Operate) {
    const auto &instruction = cast<Instruction>(*step.value);
    SmallVector<const Datum *, 4> operands;
    for (unsigned operand : step.operands)
      operands.push_back(&read(operand));
    if (instruction.isIntDivRem() && operands[1]->unknown)
      return end(Ending::Unmodelled, step.operands[1]);
    std::optional<Datum> outcome = operate(instruction, operands, result.bits.getBitWidth());
    if (!outcome)
      return end(Ending::Undefined, step.operands[1]);
    result = std::move(*outcome);
  } else if (step.action == Action::Freeze && !read(step.operands[0]).poison) {
    result = data[step.operands[0]];
  } else if (step.action == Action::Freeze || step.action == Action::Invent) {
    invent(slot);
  } else if (step.action == Action::Allocate) {
    allocate(slot);
  } else if ((step.action == Action::Access && !access(slot)) ||
             (step.action == Action::Call && !call(slot))) {
    return false;
  }
  if (listener)
    listener->computed(slot);
  return true;
}

Interpreter::GoesOn Interpreter::branch(const Program::Block &block) {
  unsigned slot = block.steps.back();
  const Slot &step = program.slots[slot];
  const auto &terminator = cast<Instruction>(*step.value);
  unsigned way = 0;
  unsigned decider = step.operands.empty() ? slot : step.operands[0];
  if (isa<UnreachableInst>(terminator))
    return end(Ending::Undefined, slot);
  if (block.successors.empty()) {
    const Function &function = program.subject.function;
    bool mustBeDefined = !step.operands.empty() && function.hasRetAttribute(Attribute::NoUndef);
    return end(mustBeDefined && data[decider].poison ? Ending::Undefined : Ending::Returned,
               decider);
  }
  if (const auto *invoke = dyn_cast<InvokeInst>(&terminator)) {
    decider = step.unwinds;
    invent(decider);
    // Left to itself, it seldom throws.
    bool isChosen = script->chosen.count({decider, invented[decider] - 1}) != 0;
    way = !invoke->doesNotThrow() && data[decider].bits.isOne() &&
          (isChosen || (!goal && randomFor(decider).chance(20)));
    data[decider].bits = way;
    if (!(way == 1 ? passArguments(step) : call(slot)))
      return false;
    if (listener && way == 0)
      listener->computed(slot);
  } else if (isa<CallBrInst, IndirectBrInst>(terminator) || terminator.isEHPad() ||
             isa<CatchReturnInst, CleanupReturnInst>(terminator)) {
    return end(Ending::Unmodelled, slot);
  } else if (!step.operands.empty()) {
    if (!requireNumber(decider))
      return false;
    const APInt &condition = data[decider].bits;
    way = !isa<SwitchInst>(terminator) && condition.isZero();
    if (const auto *dispatch = dyn_cast<SwitchInst>(&terminator))
      for (const auto &option : dispatch->cases())
        way = option.getCaseValue()->getValue() == condition ? option.getSuccessorIndex() : way;
  }

  if (goal && block.successors.size() > 1) {
    trail.forks.push_back(trail.block);
    if (!trail.enteredGoal && !goal->onTheWay[block.successors[way]])
      return end(Ending::Strayed, decider);
  }
  trail.block = block.successors[way];
  return true;
}

} // namespace scevtrack::check
