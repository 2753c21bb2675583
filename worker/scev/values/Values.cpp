#include "worker/scev/values/Values.h"

#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Whether an operation's result follows from its operands by a rule of this stratum.
bool isUnderstood(const Value &value) {
  if (isa<GEPOperator, PtrToIntOperator>(value) || boundsNeedOperands(value))
    return true;
  const auto *call = dyn_cast<IntrinsicInst>(&value);
  return call && call->getIntrinsicID() == Intrinsic::vscale;
}

void dropUnlessAnalysable(ValuePlan &plan) {
  if (all_of(plan.inputs, [](const Value *input) { return isAnalysable(*input); }))
    return;
  plan.form = std::monostate();
  plan.inputs.clear();
}

ValuePlan planOperation(const User &user) {
  ValuePlan plan{ValuePlan::Operation{&user}, {}};
  if (std::optional<Arithmetic> arithmetic = asArithmetic(user))
    plan.inputs = {arithmetic->left, arithmetic->right};
  else if (!isUnderstood(user))
    plan.form = std::monostate();
  else if (const auto *call = dyn_cast<CallBase>(&user))
    append_range(plan.inputs, call->args());
  else
    append_range(plan.inputs, user.operand_values());
  dropUnlessAnalysable(plan);
  return plan;
}

ValuePlan planChoice(const Choice &choice) {
  ValuePlan plan{choice, {choice.ifTrue, choice.ifFalse}};
  if (choice.ifTrue->getType()->isIntegerTy(1) || isa<Constant>(choice.condition))
    plan.inputs.push_back(choice.condition);
  if (mayPickAnExtreme(*choice.condition))
    append_range(plan.inputs, cast<ICmpInst>(choice.condition)->operand_values());
  dropUnlessAnalysable(plan);
  return plan;
}

ValuePlan planCopy(const Value &source) {
  return isAnalysable(source) ? ValuePlan{ValuePlan::Copy{}, {&source}} : ValuePlan();
}

/// The successor of `fork` by which every path runs that brings `phi` one of its values, or null.
const BasicBlock *sideOfFork(Core &core, const DomTreeNode &fork, const PHINode &phi,
                             unsigned incoming) {
  constexpr unsigned mostDominators = 64;
  const DomTreeNode *node = core.dominators.getNode(phi.getIncomingBlock(incoming));
  if (node == &fork)
    return phi.getParent();
  for (unsigned steps = 0; steps < mostDominators; ++steps, node = node->getIDom()) {
    core.inputs.readEdges(*node->getBlock());
    if (node->getIDom() == &fork)
      return node->getBlock() != phi.getParent() &&
                     core.isOnlyWayIn(*fork.getBlock(), *node->getBlock())
                 ? node->getBlock()
                 : nullptr;
  }
  return nullptr;
}

/// A phi that joins the two sides of a branch, where both values are there before the branch.
std::optional<Choice> asChoice(Core &core, const PHINode &phi) {
  auto isReachable = [&](const BasicBlock *block) {
    return core.dominators.isReachableFromEntry(block);
  };
  if (phi.getNumIncomingValues() != 2 || !phi.getType()->isIntegerTy() ||
      !all_of(phi.blocks(), isReachable))
    return std::nullopt;
  const DomTreeNode &fork = *core.dominators.getNode(phi.getParent())->getIDom();
  core.inputs.read(*fork.getBlock()->getTerminator());
  const auto *branch = dyn_cast<BranchInst>(fork.getBlock()->getTerminator());
  if (!branch || branch->isUnconditional() || branch->getSuccessor(0) == branch->getSuccessor(1))
    return std::nullopt;
  core.inputs.read(*branch->getCondition());
  if (!phi.getType()->isIntegerTy(1) && !mayPickAnExtreme(*branch->getCondition()))
    return std::nullopt;
  // Each value dominates its own edge, as the fork does, so their levels tell which comes first.
  for (const Value *incoming : phi.incoming_values())
    if (const auto *definition = dyn_cast<Instruction>(incoming)) {
      core.inputs.read(*definition);
      core.inputs.readEdges(*definition->getParent());
      if (core.places.of(*definition->getParent()).level > fork.getLevel())
        return std::nullopt;
    }

  std::array sides{sideOfFork(core, fork, phi, 0), sideOfFork(core, fork, phi, 1)};
  for (unsigned first : {0, 1})
    if (sides[first] == branch->getSuccessor(0) && sides[1 - first] == branch->getSuccessor(1))
      return Choice{branch->getCondition(), phi.getIncomingValue(first),
                    phi.getIncomingValue(1 - first)};
  return std::nullopt;
}

ValuePlan planPhi(Core &core, const PHINode &phi) {
  const Loop *loop = core.loops.getLoopFor(phi.getParent());
  if (loop && loop->getHeader() == phi.getParent()) {
    std::optional<Induction> induction = findInduction(core, phi, *loop);
    if (!induction)
      return {};
    SmallVector<const Value *, 4> inputs = induction->inputs();
    return {std::move(*induction), std::move(inputs)};
  }
  auto isReachable = [&](const BasicBlock *block) {
    return core.dominators.isReachableFromEntry(block);
  };
  if (const Value *common = commonIncoming(core.inputs, phi, isReachable)) {
    bool isOneValue = all_of(zip(phi.incoming_values(), phi.blocks()), [&](const auto &edge) {
      return std::get<0>(edge) == common || !isReachable(std::get<1>(edge));
    });
    return isOneValue ? planCopy(*common) : planOperation(cast<User>(*common));
  }
  std::optional<Choice> choice = asChoice(core, phi);
  return choice ? planChoice(*choice) : ValuePlan();
}

} // namespace

ValuePlan planValue(Core &core, const Value &value) {
  core.inputs.read(value);
  if (const auto *phi = dyn_cast<PHINode>(&value))
    return planPhi(core, *phi);
  if (const auto *select = dyn_cast<SelectInst>(&value); select && value.getType()->isIntegerTy())
    return planChoice({select->getCondition(), select->getTrueValue(), select->getFalseValue()});
  if (isa<BitCastOperator>(value) || isa<FreezeInst>(value)) {
    const Value &source = *cast<User>(value).getOperand(0);
    core.inputs.read(source);
    bool isSame = source.getType() == value.getType() &&
                  (!isa<FreezeInst>(value) || isDeclaredDefined(source));
    return isSame ? planCopy(source) : ValuePlan();
  }
  if (const auto *call = dyn_cast<CallBase>(&value))
    if (const Value *returned = call->getReturnedArgOperand();
        returned && returned->getType() == value.getType())
      return planCopy(*returned);
  // Constant expressions nest without limit, but each is a value with a plan of its own.
  return isa<Operator>(value) ? planOperation(cast<User>(value)) : ValuePlan();
}

ValueFacts deriveLeaf(Core &core, const Value &value) {
  if (const auto *constant = dyn_cast<ConstantInt>(&value))
    return {core.algebra.constant(constant->getValue()), Bounds::of(constant->getValue())};
  core.inputs.read(value);
  unsigned width = core.widthOf(*value.getType());
  return {core.algebra.leaf(value, width), declaredBounds(value, width)};
}

ValueFacts deriveFacts(Core &core, const Value &value, const ValuePlan &plan) {
  if (std::holds_alternative<ValuePlan::Copy>(plan.form))
    return core.factsOf(*plan.inputs[0]);
  if (const auto *induction = std::get_if<Induction>(&plan.form))
    if (std::optional<ValueFacts> facts = deriveInduction(core, *induction))
      return std::move(*facts);

  unsigned width = core.widthOf(*value.getType());
  const auto *operation = std::get_if<ValuePlan::Operation>(&plan.form);
  const auto *choice = std::get_if<Choice>(&plan.form);
  const Value &model = operation ? *operation->user : value;
  bool followsLoop = false;
  bool wasCut = false;
  auto boundsOfInput = [&](const Value &input) {
    const ValueFacts &facts = core.factsOf(input);
    followsLoop |= facts.followsLoop;
    wasCut |= facts.wasCut;
    return facts.bounds;
  };
  bool hasInputs = (operation || choice) && !isa<PHINode>(model);
  ValueFacts facts{nullptr, hasInputs || value.getType()->isPointerTy()
                                ? boundsFromOperands(model, width, boundsOfInput)
                                : glanceAt(core.inputs, value)};

  if (const APInt *only = facts.bounds.range.getSingleElement();
      only && value.getType()->isIntegerTy())
    facts.expr = core.algebra.constant(*only);
  else if (operation)
    facts.expr = expressionOfOperation(core, *operation->user);
  else if (choice)
    facts.expr = expressionOfChoice(core, *choice);

  facts.wasCut = wasCut || (facts.expr && facts.expr->isOversized());
  if (!facts.expr || facts.expr->isOversized())
    facts.expr = core.algebra.leaf(value, width);
  else if (facts.expr->constant())
    facts.bounds = Bounds::of(*facts.expr->constant());
  else if (operation)
    deriveNoWrap(core, *operation->user, facts);
  facts.followsLoop = followsLoop || facts.expr->hasRecurrence();
  return facts;
}

} // namespace scevtrack::scev
