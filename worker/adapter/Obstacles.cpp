#include "worker/adapter/Obstacles.h"

#include "worker/adapter/Shapes.h"

#include <llvm/IR/IntrinsicInst.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

/// Null for an instruction that is register arithmetic on integers or pointers.
const char *obstacleIn(const Instruction &instruction) {
  if (isa<CallBase>(instruction) &&
      (!isa<IntrinsicInst>(instruction) || instruction.mayReadOrWriteMemory()))
    return "call";
  if (instruction.mayReadOrWriteMemory())
    return "memory";
  if (instruction.getType()->isFPOrFPVectorTy())
    return "floating_point";
  return nullptr;
}

/// Walks back from instructions of a loop through what they depend on there, each thing once.
class Slice {
public:
  Slice(const Subject &subject, const Loop &loop, bool followsBranches)
      : subject(subject), loop(loop), followsBranches(followsBranches) {}

  /// The first new instruction that `accepts`, or null.
  const Instruction *find(const Value &root, function_ref<bool(const Instruction &)> accepts) {
    work.clear();
    for (add(root); !work.empty();) {
      const Instruction &instruction = *work.pop_back_val();
      if (accepts(instruction))
        return &instruction;
      if (followsBranches)
        addBranchesBehind(instruction);
      for (const Value *operand : reverse(instruction.operands()))
        add(*operand);
    }
    return nullptr;
  }

private:
  void add(const Value &value) {
    if (const auto *source = dyn_cast<Instruction>(&value);
        source && loop.contains(source) && seen.insert(source).second)
      work.push_back(source);
  }

  /// Those that decide which value a phi takes, or whether a terminator runs.
  void addBranchesBehind(const Instruction &instruction) {
    const BasicBlock &block = *instruction.getParent();
    const auto *phi = dyn_cast<PHINode>(&instruction);
    if (phi && subject.loopInfo.isLoopHeader(&block) &&
        subject.loopInfo.getLoopFor(&block) != &loop)
      for (const BasicBlock *inner : subject.loopInfo.getLoopFor(&block)->blocks())
        add(*inner->getTerminator());
    else if (phi ? !phi->hasConstantValue() && (&block != loop.getHeader() || !loop.getLoopLatch())
                 : instruction.isTerminator() && &block != loop.getHeader())
      for (const BasicBlock *from : predecessors(&block))
        if (phi || !isOnEveryWayRound(block))
          add(*from->getTerminator());
  }

  bool isOnEveryWayRound(const BasicBlock &block) const {
    return all_of(predecessors(loop.getHeader()), [&](const BasicBlock *from) {
      return !loop.contains(from) || subject.dominators.dominates(&block, from);
    });
  }

  const Subject &subject;
  const Loop &loop;
  const bool followsBranches;
  SmallPtrSet<const Instruction *, 16> seen;
  SmallVector<const Instruction *, 16> work;
};

/// The load, if an exit compares register arithmetic on a phi with what is loaded from fixed
/// places.
const Instruction *reloadedBoundOf(const Subject &subject, const Loop &loop,
                                   const Instruction &exit) {
  const auto *test = exit.getNumSuccessors() == 2 && !isa<CallBase>(exit)
                         ? dyn_cast<ICmpInst>(exit.getOperand(0))
                         : nullptr;
  auto find = [&](const Value *root, function_ref<bool(const Instruction &)> accepts) {
    return Slice(subject, loop, false).find(*root, accepts);
  };
  auto isPhi = [](const Instruction &each) { return isa<PHINode>(each); };
  auto isMoreThanLoad = [](const Instruction &each) {
    return isa<PHINode>(each) ||
           (isa<LoadInst>(each) ? !cast<LoadInst>(each).isSimple() : obstacleIn(each) != nullptr);
  };
  for (unsigned side = 0; test && side < 2; ++side) {
    const Value *bound = test->getOperand(side);
    const Value *counter = test->getOperand(1 - side);
    if (!find(bound, isMoreThanLoad) && !find(counter, obstacleIn) && find(counter, isPhi))
      return find(bound, obstacleIn);
  }
  return nullptr;
}

struct Explanation {
  const char *reason;
  const Instruction *blame;
  /// The terminator whose test it is about.
  const Instruction *exit;
};

Explanation explain(const Subject &subject, const Loop &loop, const Diagnosis &own) {
  SmallVector<const Instruction *> exits;
  for (const BasicBlock *block : loop.blocks())
    if (loop.isLoopExiting(block))
      exits.push_back(block->getTerminator());
  if (exits.empty()) {
    const Instruction *last = loop.getBlocks().back()->getTerminator();
    return {"no_exit", last, nullptr};
  }

  std::optional<Explanation> reloaded;
  Slice values(subject, loop, false);
  for (const Instruction *exit : exits) {
    if (const Instruction *load = reloadedBoundOf(subject, loop, *exit))
      reloaded = reloaded.value_or(Explanation{"reloaded_bound", load, exit});
    else if (const Instruction *obstacle = values.find(*exit, obstacleIn))
      return {obstacleIn(*obstacle), obstacle, exit};
  }
  if (reloaded)
    return *reloaded;

  Slice ways(subject, loop, true);
  for (const Instruction *exit : exits)
    if (const Instruction *obstacle = own.isSpecific ? nullptr : ways.find(*exit, obstacleIn))
      return {obstacleIn(*obstacle), obstacle, exit};

  Slice users(subject, loop, false);
  for (const Instruction *exit : exits)
    if (users.find(*exit, [&](const Instruction &each) { return &each == own.blame; }))
      return {own.reason, own.blame, exit};
  return {own.reason, own.blame ? own.blame : exits[0], exits[0]};
}

} // namespace

void explainUnknown(const Subject &subject, const Loop &loop, Diagnosis own, Transcript &transcript,
                    answers::Loop &record) {
  auto [reason, blame, exit] = explain(subject, loop, own);
  record.reason = reason;
  record.blame = blame->getType()->isVoidTy()
                     ? transcript.nameOf(*blame->getParent()) + ':' + blame->getOpcodeName()
                     : transcript.nameOf(*blame);
  record.shape = exit ? sketchExit(loop, *exit) : "none";
  for (const BasicBlock *block : loop.blocks())
    record.size +=
        count_if(*block, [](const Instruction &each) { return !isa<DbgInfoIntrinsic>(each); });
}

} // namespace scevtrack::adapter
