#include "worker/scev/facts/Guards.h"

#include "worker/scev/values/Syntax.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Parts of one condition, or cases of one switch.
constexpr unsigned mostPartsOfGuard = 16;
constexpr size_t mostGuards = 96;
constexpr unsigned mostDominators = 384;

class Collector {
public:
  explicit Collector(Core &core) : core(core), algebra(core.algebra) {}

  void addAssumptions(const BasicBlock &block) {
    core.inputs.readAssumptions(block);
    for (const Instruction &instruction : reverse(block))
      if (isAssumption(instruction) && list.size() < mostGuards) {
        core.inputs.read(instruction);
        addCondition(*instruction.getOperand(0), true);
      }
  }

  void addEdge(const BasicBlock &from, const BasicBlock &to) {
    core.inputs.read(*from.getTerminator());
    if (const auto *branch = dyn_cast<BranchInst>(from.getTerminator())) {
      if (branch->isConditional() && branch->getSuccessor(0) != branch->getSuccessor(1))
        addCondition(*branch->getCondition(), branch->getSuccessor(0) == &to);
    } else if (const auto *dispatch = dyn_cast<SwitchInst>(from.getTerminator())) {
      addSwitchEdge(*dispatch, to);
    }
  }

  void add(const Condition &comparison) {
    addComparison(comparison.predicate, comparison.left, nullptr, comparison.right, nullptr);
  }

  SmallVector<Guard, 4> list;

private:
  void addCondition(const Value &condition, bool holds) {
    SmallVector<std::pair<const Value *, bool>, 4> work{{&condition, holds}};
    for (unsigned parts = 0; !work.empty() && parts < mostPartsOfGuard; ++parts) {
      auto [part, isTrue] = work.pop_back_val();
      core.inputs.read(*part);
      if (const auto *test = dyn_cast<ICmpInst>(part))
        addTest(*test, isTrue ? test->getPredicate() : test->getInversePredicate());
      else if (const Value *negated = negatedIn(*part))
        work.emplace_back(negated, !isTrue);
      else if (std::optional<Junction> junction = asJunction(*part);
               junction && junction->isAnd == isTrue)
        work.append({{junction->first, isTrue}, {junction->second, isTrue}});
    }
  }

  void addSwitchEdge(const SwitchInst &dispatch, const BasicBlock &to) {
    if (dispatch.getNumCases() > mostPartsOfGuard || !isAnalysable(*dispatch.getCondition()))
      return;
    const ValueFacts &subject = core.factsOf(*dispatch.getCondition());
    auto compare = [&](Predicate predicate, const APInt &value) {
      addComparison(predicate, subject.expr, &subject.bounds, algebra.constant(value), nullptr);
    };
    ConstantRange arriving = ConstantRange::getEmpty(subject.expr->width());
    for (const auto &option : dispatch.cases()) {
      if (option.getCaseSuccessor() == &to)
        arriving = arriving.unionWith(option.getCaseValue()->getValue());
      else if (dispatch.getDefaultDest() == &to)
        compare(CmpInst::ICMP_NE, option.getCaseValue()->getValue());
    }
    if (dispatch.getDefaultDest() != &to) {
      compare(CmpInst::ICMP_UGE, arriving.getUnsignedMin());
      compare(CmpInst::ICMP_ULE, arriving.getUnsignedMax());
    }
  }

  void addTest(const ICmpInst &test, Predicate predicate) {
    const Value &a = *test.getOperand(0);
    const Value &b = *test.getOperand(1);
    // Tests for null are many, and bound no loop.
    if (!isAnalysable(a) || !isAnalysable(b) || isa<ConstantPointerNull>(b) ||
        (a.getType()->isPointerTy() && !core.hasPlainAddresses(*a.getType())))
      return;
    const ValueFacts &left = core.factsOf(a);
    const ValueFacts &right = core.factsOf(b);
    addComparison(predicate, algebra.address(left.expr), &left.bounds, algebra.address(right.expr),
                  &right.bounds);
    if (test.hasSameSign() && test.isRelational())
      addComparison(ICmpInst::getFlippedSignednessPredicate(predicate), algebra.address(left.expr),
                    &left.bounds, algebra.address(right.expr), &right.bounds);
    if (predicate == CmpInst::ICMP_EQ && right.expr->isZero())
      addDivisibility(a);
  }

  /// `x urem c == 0`, `x srem c == 0` or `(x & (c - 1)) == 0`.
  void addDivisibility(const Value &remainder) {
    const auto *operation = dyn_cast<BinaryOperator>(&remainder);
    const auto *literal = operation ? dyn_cast<ConstantInt>(operation->getOperand(1)) : nullptr;
    if (!literal || !isAnalysable(*operation->getOperand(0)))
      return;
    APInt divisor = literal->getValue();
    if (operation->getOpcode() == Instruction::And)
      divisor = APInt(divisor.getBitWidth(), 1) << divisor.countr_one();
    else if (operation->getOpcode() == Instruction::SRem)
      divisor = divisor.abs();
    else if (operation->getOpcode() != Instruction::URem)
      return;
    Ref multiple = core.factsOf(*operation->getOperand(0)).expr;
    if (divisor.ugt(1))
      list.push_back({CmpInst::ICMP_EQ,
                      {multiple, multiple, nullptr},
                      sideOf(algebra.constant(divisor), nullptr),
                      operation->getOpcode() == Instruction::SRem ? Sign::Signed : Sign::Unsigned});
  }

  void addComparison(Predicate predicate, Ref a, const Bounds *aBounds, Ref b,
                     const Bounds *bBounds) {
    list.push_back({predicate, sideOf(a, aBounds), sideOf(b, bBounds), {}});
    addParts(predicate, a, b);
    addNegation(predicate, a, b);
    addNegation(CmpInst::getSwappedPredicate(predicate), b, a);
    addParts(CmpInst::getSwappedPredicate(predicate), b, a);
    // What is known of an extension is also filed under its operand.
    if (!a->isExtension())
      return;
    Sign sign = a->castSign();
    Ref narrow = algebra.truncate(b, a->operand(0)->width());
    if (algebra.extend(narrow, sign, b->width()) == b)
      list.push_back(
          {sign == Sign::Unsigned ? ICmpInst::getUnsignedPredicate(predicate) : predicate,
           sideOf(a->operand(0), nullptr),
           sideOf(narrow, nullptr),
           {}});
  }

  /// A constant bound of `c - x` is also filed under x.
  void addNegation(Predicate predicate, Ref a, Ref b) {
    Ref term = a->is(Kind::Add) && a->operands().size() == 2 && a->operand(0)->constant()
                   ? a->operand(1)
                   : a;
    if (!b->constant() || !term->is(Kind::Mul) || !term->operand(0)->constant() ||
        !term->operand(0)->constant()->isAllOnes())
      return;
    ConstantRange allowed = ConstantRange::makeExactICmpRegion(predicate, *b->constant());
    Ref fromTop = algebra.subtract(algebra.constant(allowed.getUpper() - 1), a);
    if (allowed.getLower() != allowed.getUpper())
      list.push_back({CmpInst::ICMP_ULT,
                      sideOf(fromTop, nullptr),
                      sideOf(algebra.constant(allowed.getUpper() - allowed.getLower()), nullptr),
                      {}});
  }

  /// A lower bound of a minimum, or an upper bound of a maximum, is one of each operand.
  void addParts(Predicate predicate, Ref a, Ref b) {
    if (predicate == CmpInst::ICMP_NE && b->isZero())
      predicate = CmpInst::ICMP_UGT;
    bool isLowerBound = ICmpInst::isGT(predicate) || ICmpInst::isGE(predicate);
    Sign sign = signOf(predicate);
    if (ICmpInst::isRelational(predicate) &&
        a->is(isLowerBound ? minimumKind(sign) : maximumKind(sign)))
      for (Ref part : a->operands().take_front(mostPartsOfGuard))
        list.push_back({predicate, sideOf(part, nullptr), sideOf(b, nullptr), {}});
  }

  Guard::Side sideOf(Ref a, const Bounds *bounds) {
    return {a, a->constant() ? nullptr : algebra.split(a).core, bounds};
  }

  Core &core;
  Algebra &algebra;
};

} // namespace

ArrayRef<Guard> readConditions(Core &core, const BasicBlock &from, const BasicBlock *to,
                               BumpPtrAllocator &storage) {
  Collector collector(core);
  if (to)
    collector.addEdge(from, *to);
  if (core.moduleHasAssumptions)
    collector.addAssumptions(from);
  return collector.list.empty() ? ArrayRef<Guard>() : ArrayRef(collector.list).copy(storage);
}

void appendGuards(Core &core, const Condition &comparison, SmallVectorImpl<Guard> &guards) {
  Collector collector(core);
  collector.add(comparison);
  append_range(guards, collector.list);
}

Guards gatherGuards(Core &core, const Viewpoint &viewpoint, BumpPtrAllocator &storage) {
  auto [block, next, subject] = viewpoint;
  auto isWanted = [&, block = block, subject = subject](const BasicBlock &from) {
    const Loop *loop = core.places.of(from).loop;
    bool isOver = loop && !core.contains(*loop, block);
    return subject ? isOver && core.contains(*loop, subject) : !isOver;
  };
  SmallVector<const Guard *, mostGuards> guards;
  if (next && !subject)
    append_range(guards, make_pointer_range(core.conditionsOf(*block, next)));
  const DomTreeNode *node = core.dominators.getNode(block);
  core.inputs.readEdges(*block);
  if (subject)
    core.inputs.readEdges(*subject);
  for (unsigned steps = 0; node->getIDom() && node->getBlock() != subject &&
                           steps < mostDominators && guards.size() < mostGuards;
       ++steps) {
    const BasicBlock &to = *std::exchange(node, node->getIDom())->getBlock();
    const BasicBlock &from = *node->getBlock();
    core.inputs.readEdges(from);
    if (!isWanted(from))
      continue;
    bool byEdge = from.getTerminator()->getNumSuccessors() > 1 && core.isOnlyWayIn(from, to);
    if (byEdge || core.moduleHasAssumptions)
      append_range(guards, make_pointer_range(core.conditionsOf(from, byEdge ? &to : nullptr)));
  }
  return guards.empty() ? Guards() : Guards(guards).copy(storage);
}

} // namespace scevtrack::scev
