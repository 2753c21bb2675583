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

/// A phi that may be a minimum, a maximum or a boolean, of values that are there before its branch.
std::optional<Choice> asEarlyChoice(Core &core, const PHINode &phi) {
  auto isWanted = [&](const Value &condition, const BasicBlock &fork) {
    if (!phi.getType()->isIntegerTy(1) && !mayPickAnExtreme(condition))
      return false;
    // Each value dominates its own edge, as the fork does, so their levels tell which comes first.
    return all_of(phi.incoming_values(), [&](const Value *incoming) {
      const auto *definition = dyn_cast<Instruction>(incoming);
      if (!definition)
        return true;
      core.inputs.read(*definition);
      core.inputs.readEdges(*definition->getParent());
      return core.places.of(*definition->getParent()).level <= core.places.of(fork).level;
    });
  };
  return phi.getType()->isIntegerTy() ? asChoice(core, phi, isWanted) : std::nullopt;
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
  std::optional<Choice> choice = asEarlyChoice(core, phi);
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
