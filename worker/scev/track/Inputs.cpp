#include "worker/scev/track/Inputs.h"

#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Expressions are not freed one by one. An instance starts afresh once its dead results are this
/// many times its kept ones, which bounds both its memory and the share of work that is repeated.
constexpr uint64_t mostDeadForEachKept = 8;
constexpr uint64_t tolerableDead = 8192;

bool shapesControlFlow(const Value &value) {
  return isa<Instruction>(value) ? cast<Instruction>(value).isTerminator() : isa<BasicBlock>(value);
}

const BasicBlock *blockOf(const Value *value) {
  return isa_and_nonnull<Instruction>(value) ? cast<Instruction>(value)->getParent()
                                             : dyn_cast_or_null<BasicBlock>(value);
}

} // namespace

Inputs::Watcher::Watcher(Inputs &inputs, const Value &value)
    : CallbackVH(&value), inputs(inputs), shapesControlFlow(scev::shapesControlFlow(value)) {}

void Inputs::Watcher::deleted() {
  inputs.graph.dropUsersOf(node);
  inputs.watchers.erase(getValPtr());
  ++inputs.deletedValues;
  inputs.isEdited = true;
  inputs.flowMayHaveChanged |= shapesControlFlow;
  setValPtr(nullptr);
}

/// LLVM calls this while the uses are still in place.
void Inputs::Watcher::allUsesReplacedWith(Value *) {
  inputs.isEdited = true;
  inputs.flowMayHaveChanged |= isa<BasicBlock>(getValPtr());
  for (const User *user : getValPtr()->users()) {
    inputs.dropReadersOf(*user);
    // A call of another function may have other effects.
    if (isa<Function>(getValPtr()))
      inputs.notice(*user);
  }
}

Inputs::Inputs(const Function &function, const DominatorTree &dominators, const LoopInfo &loops,
               Places &places, Dependencies &graph)
    : function(function), places(places), graph(graph) {
  if (!graph.isTracking)
    return;
  outline = std::make_unique<Outline>(function, dominators, loops, places, graph);
  watchUnreachableBlocks();
}

/// No rule reads them, and no edge that leads to them is edited before they are deleted. Yet their
/// successors lose a predecessor.
void Inputs::watchUnreachableBlocks() {
  for (const BasicBlock *block : outline->unreachableBlocks())
    watch(*block);
}

Inputs::Watcher &Inputs::watch(const Value &value) {
  Watcher *&watcher = watchers[&value];
  if (!watcher)
    watcher = new (storage.Allocate()) Watcher(*this, value);
  return *watcher;
}

void Inputs::record(const Value &value) {
  Watcher &watcher = watch(value);
  graph.read(watcher.node);
  if (isa<SelectInst, ExtractValueInst>(value) &&
      isa<ICmpInst, CallInst>(cast<User>(value).getOperand(0)))
    record(*cast<User>(value).getOperand(0));

  // Replacing the uses of an operand changes this value, and LLVM tells only the operand's
  // watchers. A rule that looks at the address of a load reads that itself.
  if (std::exchange(watcher.watchesOperands, true) || !isa<Instruction, ConstantExpr>(value) ||
      isa<LoadInst>(value))
    return;
  for (const Value *operand : cast<User>(value).operands())
    if (!isa<ConstantData, BasicBlock>(operand))
      watch(*operand);
}

void Inputs::dropReadersOf(const Value &value) {
  if (Watcher *watcher = watchers.lookup(&value)) {
    watcher->watchesOperands = false;
    graph.dropUsersOf(watcher->node);
  }
}

/// Its readers go, and so do the results that relied on there being no such instruction.
void Inputs::dropForInstruction(const Instruction &instruction) {
  dropReadersOf(instruction);
  const BasicBlock &block = *instruction.getParent();
  if (isAssumption(instruction))
    graph.dropUsersOf((*outline)[block].assumptions);
  if (isSimpleAccess(instruction))
    graph.dropUsersOf((*outline)[block].accesses);
  else if (instruction.mayHaveSideEffects() || instruction.isAtomic())
    for (const Loop *loop = places.of(block).loop; loop; loop = loop->getParentLoop())
      graph.dropUsersOf((*outline)[*loop->getHeader()].effects);
}

void Inputs::notice(const Value &value) {
  assert(graph.isTracking && "an instance without tracking cannot forget");
  isEdited = true;
  notices.push_back({const_cast<Value *>(&value), shapesControlFlow(value)});
}

bool Inputs::resurvey() {
  Outline::Changes changes = outline->survey();
  if (changes.reordered)
    return false;
  for (const BasicBlock *block : changes.moved)
    for (const Instruction &instruction : *block)
      dropForInstruction(instruction);
  for (const BasicBlock *block : changes.rewired) {
    for (const PHINode &phi : block->phis())
      dropReadersOf(phi);
    dropReadersOf(*block->getTerminator());
  }
  watchUnreachableBlocks();
  return true;
}

bool Inputs::settle() {
  if (wasRenumbered() || !outline)
    return false;
  flowMayHaveChanged |= gainedBlocks();
  blockNumbers = function.getMaxBlockNumber();
  auto isOurs = [&](const BasicBlock *block) { return block && block->getParent() == &function; };
  for (const Notice &notice : notices) {
    if (isa_and_nonnull<GlobalValue>(notice.value))
      return false;
    const BasicBlock *block = blockOf(notice.value);
    if (isOurs(block) ? !outline->isUnchanged(*block) : notice.shapesControlFlow)
      flowMayHaveChanged = true;
  }
  if (std::exchange(flowMayHaveChanged, false) && !resurvey())
    return false;

  for (const Notice &notice : notices) {
    const Value *value = notice.value;
    const BasicBlock *block = blockOf(value);
    if (value && !isOurs(block))
      dropReadersOf(*value);
    else if (value != block)
      dropForInstruction(cast<Instruction>(*value));
    else if (block)
      for (const Instruction &instruction : *block)
        dropForInstruction(instruction);
  }
  notices.clear();
  isEdited = false;
  uint64_t dead = graph.dropped + deletedValues + outline->deadBlocks();
  uint64_t kept = graph.computed - graph.dropped + outline->liveBlocks();
  return dead <= mostDeadForEachKept * kept + tolerableDead;
}

std::vector<const Dependencies::Node *> Inputs::allNodes() const {
  std::vector<const Dependencies::Node *> nodes;
  for (const Watcher *watcher : make_second_range(watchers))
    nodes.push_back(&watcher->node);
  if (outline)
    outline->listNodes(nodes);
  return nodes;
}

} // namespace scevtrack::scev
