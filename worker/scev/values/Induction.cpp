// for (i = a; ...; i += s) is {a,+,s}, and if s is {b,+,c} then i is {a,+,b,+,c}.
//
// The cycle through the phi is never evaluated. It is followed in the IR, and only what hangs off
// it is evaluated, after a check that none of that leads back to the phi. So no placeholder is
// needed.
#include "worker/scev/values/Induction.h"

#include "worker/scev/values/Syntax.h"
#include "worker/scev/values/Values.h"

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Instructions to visit in each of the two searches.
constexpr unsigned searchBudget = 1024;

class Finder {
public:
  Finder(Core &core, const PHINode &phi, const Loop &loop) : core(core), phi(phi), loop(loop) {}

  /// Searches backwards from `next` for the phi, through additions.
  bool findCycle(const Value &next, Induction &induction) {
    struct Step {
      const Value *value;
      /// The step that led here, and what lies between the two.
      unsigned from;
      std::optional<Induction::Link> link;
    };
    SmallVector<Step, 8> steps{{&next, 0, std::nullopt}};
    for (unsigned at = 0; at < steps.size() && at < searchBudget; ++at) {
      const Value &value = *steps[at].value;
      if (&value == &phi) {
        for (; at != 0; at = steps[at].from) {
          if (const std::optional<Induction::Link> &link = steps[at].link)
            induction.links.push_back(*link);
          induction.isResized |= steps[at].value->getType() != phi.getType();
        }
        return true;
      }
      if (isInside(value))
        forEachWayBack(cast<Instruction>(value),
                       [&](const Value *source, std::optional<Induction::Link> link) {
                         if (isInside(*source))
                           steps.push_back({source, at, link});
                       });
    }
    return false;
  }

  /// Whether these are computed, without the phi, from what is defined before the loop and from the
  /// loop's other header phis. This follows every edge that evaluating them could.
  bool areIndependent(ArrayRef<const Value *> values) {
    SmallVector<const Value *, 8> work(values);
    SmallPtrSet<const Value *, 8> seen;
    while (!work.empty()) {
      const Value &value = *work.pop_back_val();
      if (!isInside(value) || !seen.insert(&value).second)
        continue;
      if (seen.size() > searchBudget)
        return false;
      const auto &instruction = cast<Instruction>(value);
      if (const Value *same = throughMerge(instruction)) {
        work.push_back(same);
        continue;
      }
      bool isOtherHeaderPhi =
          isa<PHINode>(value) && instruction.getParent() == loop.getHeader() && &value != &phi;
      bool isPure = isa<BinaryOperator, CastInst, GetElementPtrInst, SelectInst, ICmpInst,
                        FreezeInst, ExtractValueInst>(value) ||
                    (isa<IntrinsicInst>(value) && !instruction.mayReadOrWriteMemory());
      if (!isOtherHeaderPhi && !isPure)
        return false;
      append_range(work, instruction.operand_values());
    }
    return true;
  }

private:
  bool isInside(const Value &value) const {
    if (!isa<Instruction>(value))
      return false;
    core.inputs.read(value);
    return core.contains(loop, cast<Instruction>(value).getParent());
  }

  /// What a phi that only joins equal values stands for.
  const Value *throughMerge(const Instruction &instruction) const {
    const auto *merge = dyn_cast<PHINode>(&instruction);
    if (!merge || core.loops.isLoopHeader(merge->getParent()))
      return nullptr;
    return commonIncoming(core.inputs, *merge, [&](const BasicBlock *block) {
      return core.dominators.isReachableFromEntry(block);
    });
  }

  template <class Visit> void forEachWayBack(const Instruction &instruction, Visit visit) const {
    using Link = Induction::Link;
    if (std::optional<Arithmetic> sum = asArithmetic(instruction)) {
      bool subtracts = sum->opcode == Instruction::Sub;
      if (subtracts || sum->opcode == Instruction::Add)
        visit(sum->left, Link{sum->right, false, subtracts, sum->flags});
      if (sum->opcode == Instruction::Add)
        visit(sum->right, Link{sum->left, false, false, sum->flags});
    } else if (const auto *gep = dyn_cast<GEPOperator>(&instruction)) {
      visit(gep->getPointerOperand(), Link{gep, true, false, flagsOf(*gep)});
    } else if (isa<TruncInst, ZExtInst, SExtInst, BitCastInst>(instruction)) {
      // The phi's own bits survive any type that is at least as wide.
      const Value *source = instruction.getOperand(0);
      if (source->getType()->isIntOrPtrTy() &&
          core.widthOf(*source->getType()) >= core.widthOf(*phi.getType()))
        visit(source, std::nullopt);
    } else if (const Value *same = throughMerge(instruction)) {
      visit(same, std::nullopt);
    }
  }

  Core &core;
  const PHINode &phi;
  const Loop &loop;
};

/// What one trip round the loop adds.
struct Stride {
  Ref expr;
  Bounds bounds;
  Wraps noWrap;
};

Stride strideOf(Core &core, const Induction::Link &link, unsigned width) {
  Algebra &algebra = core.algebra;
  if (link.isGep) {
    Ref offset = offsetOf(core, cast<GEPOperator>(*link.amount));
    return {offset, offset->constant() ? Bounds::of(*offset->constant()) : Bounds::unknown(width),
            link.flags};
  }
  const ValueFacts &amount = core.factsOf(*link.amount);
  Ref expr = algebra.truncate(amount.expr, width);
  Bounds bounds = expr == amount.expr ? amount.bounds : Bounds::unknown(width);
  if (!link.subtracts)
    return {expr, bounds, link.flags};
  // The negation must be exact, as a signed number.
  Wraps noWrap = bounds.range.contains(APInt::getSignedMinValue(width)) ? 0 : link.flags & Nsw;
  if ((link.flags & Nuw) && bounds.range.isAllNonNegative())
    noWrap |= Nusw;
  return {algebra.negate(expr),
          {ConstantRange(APInt::getZero(width)).sub(bounds.range), bounds.zeros},
          noWrap};
}

Stride totalStride(Core &core, const Induction &induction, unsigned width) {
  if (induction.links.empty())
    return {core.algebra.constant(width, 0), Bounds::of(APInt::getZero(width)), AllWraps};
  Stride total = strideOf(core, induction.links[0], width);
  for (const Induction::Link &link : drop_begin(induction.links)) {
    Stride part = strideOf(core, link, width);
    // Unsigned parts cannot add up to more than the value that they were added to. Signed ones can.
    if (total.bounds.range.signedAddMayOverflow(part.bounds.range) !=
        ConstantRange::OverflowResult::NeverOverflows)
      part.noWrap &= Nuw;
    total = {core.algebra.add(total.expr, part.expr),
             {total.bounds.range.add(part.bounds.range),
              std::min(total.bounds.zeros, part.bounds.zeros)},
             static_cast<Wraps>(total.noWrap & part.noWrap)};
    if (total.expr->isOversized())
      break;
  }
  if (induction.isResized)
    total.noWrap = 0;
  return total;
}

/// A recurrence that does not wrap never gets back behind its start.
ConstantRange rangeFrom(const ConstantRange &start, const Stride &stride) {
  unsigned width = start.getBitWidth();
  ConstantRange range = ConstantRange::getFull(width);
  bool rises = stride.bounds.range.isAllNonNegative();
  bool falls = !stride.bounds.range.getSignedMax().isStrictlyPositive();
  for (Sign sign : {Sign::Unsigned, Sign::Signed}) {
    bool holds = stride.noWrap & wrapFor(sign);
    APInt least = sign == Sign::Signed ? APInt::getSignedMinValue(width) : APInt::getZero(width);
    if ((holds && rises) || (sign == Sign::Unsigned && (stride.noWrap & Nuw)))
      narrow(range, ConstantRange::getNonEmpty(lowest(start, sign), least));
    else if (holds && falls)
      narrow(range, ConstantRange::getNonEmpty(least, highest(start, sign) + 1));
  }
  return range;
}

bool variesOnlyByRecurrences(Ref a, const Place &header) {
  if (a->isDefinedBefore(header) || (a->loop() && &a->header() == &header))
    return true;
  return !a->is(Kind::Opaque) && !a->loop() && all_of(a->operands(), [&](Ref operand) {
    return variesOnlyByRecurrences(operand, header);
  });
}

/// In `for (prev = a, i = a + s; ...; prev = i, i += s)`, prev is i one iteration back.
std::optional<ValueFacts> deriveTrailer(Core &core, const Induction &induction) {
  Algebra &algebra = core.algebra;
  const ValueFacts &start = core.factsOf(*induction.start);
  const ValueFacts &leader = core.factsOf(*induction.leader);
  // One iteration before the first, a divisor could be 0.
  if (leader.expr->hasVariableDivisor())
    return std::nullopt;
  auto atOwnLoop = [&](Ref expr, auto change) {
    return algebra.replaceRecurrences(
        expr, [&](Ref a) { return a->loop() == induction.loop ? change(a) : a; });
  };
  Ref first = atOwnLoop(leader.expr, [&](Ref a) {
    return a->isAffine() ? algebra.subtract(a->start(), a->step()) : nullptr;
  });
  if (first != start.expr || !variesOnlyByRecurrences(leader.expr, core.headerOf(*induction.loop)))
    return std::nullopt;
  Ref expr = atOwnLoop(leader.expr, [&](Ref a) { return algebra.subtract(a, a->step()); });
  if (!expr)
    return std::nullopt;
  ValueFacts facts{expr,
                   {start.bounds.range.unionWith(leader.bounds.range),
                    std::min(start.bounds.zeros, leader.bounds.zeros)}};
  facts.followsLoop = true;
  return facts;
}

} // namespace

SmallVector<const Value *, 4> Induction::inputs() const {
  SmallVector<const Value *, 4> values{start};
  if (leader)
    values.push_back(leader);
  for (const Link &link : links) {
    if (link.isGep)
      append_range(values, cast<GEPOperator>(link.amount)->indices());
    else
      values.push_back(link.amount);
  }
  return values;
}

std::optional<Induction> findInduction(Core &core, const PHINode &phi, const Loop &loop) {
  Induction induction{&phi, &loop, startOf(phi, loop), {}};
  const Value *next = induction.start ? nextOf(core.inputs, phi, loop) : nullptr;
  if (!next)
    return std::nullopt;
  Finder finder(core, phi, loop);
  if (!finder.findCycle(*next, induction))
    induction.leader = next;
  SmallVector<const Value *, 4> inputs = induction.inputs();
  if (!all_of(inputs, [](const Value *input) { return isAnalysable(*input); }) ||
      !finder.areIndependent(inputs))
    return std::nullopt;
  return induction;
}

std::optional<ValueFacts> deriveInduction(Core &core, const Induction &induction) {
  if (induction.leader)
    return deriveTrailer(core, induction);
  const ValueFacts &start = core.factsOf(*induction.start);
  unsigned width = start.expr->width();
  Stride stride = totalStride(core, induction, width);
  if (stride.expr->isOversized())
    return std::nullopt;

  SmallVector<Ref, 3> operands{start.expr};
  if (stride.expr->loop() == induction.loop)
    append_range(operands, stride.expr->operands());
  else if (stride.expr->isDefinedBefore(core.headerOf(*induction.loop)))
    operands.push_back(stride.expr);
  else
    return std::nullopt;
  Ref expr = core.algebra.recurrence(operands, *induction.loop);
  // In a chain of loops that each start where the last one stopped, the start is what grows.
  constexpr unsigned largestInheritedStart = 8;
  bool inherits = start.expr->loop() && !start.expr->loop()->contains(induction.loop);
  if (expr->isOversized() ||
      start.expr->size() > (inherits ? largestInheritedStart : Expr::mostNodes / 4)) {
    operands[0] = core.leafOf(*induction.start);
    expr = core.algebra.recurrence(operands, *induction.loop);
  }
  if (expr->isOversized())
    return std::nullopt;
  if (expr->loop() != induction.loop)
    return start;

  ValueFacts facts{
      expr,
      {rangeFrom(start.bounds.range, stride), std::min(start.bounds.zeros, stride.bounds.zeros)}};
  facts.followsLoop = true;
  if (expr->isAffine()) {
    // Had an earlier addition overflowed, the phi would have been poison ever since.
    facts.noWrap = stride.noWrap;
    spreadNoWrap(facts, start.bounds.range.isAllNonNegative(),
                 stride.bounds.range.isAllNonNegative());
  }
  return facts;
}

} // namespace scevtrack::scev
