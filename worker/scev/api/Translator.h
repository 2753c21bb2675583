// Copies expressions into the neutral form, each node once.
#pragma once

#include "proto/answers/LlvmTerms.h"
#include "scevtrack/Answers.h"

namespace scevtrack::scev {

/// `Target` has the Dag and names things: `dag()`, `opaque(value, width)` and `symbolOf(loop)`.
template <class Target> class Translator {
public:
  Translator(Target &target, size_t expectedNodes) : target(target), ids(expectedNodes) {}

  /// Flags belong to one value, so a root with flags is a node of its own.
  // NOLINTNEXTLINE(misc-no-recursion): no expression is much deeper than Expr::mostLevels.
  answers::NodeId translate(Ref a, Wraps noWrap = 0) {
    if (!a)
      return answers::noNode;
    if (noWrap != 0)
      return add(*a, (noWrap & Nuw ? answers::NUW : 0) | (noWrap & Nsw ? answers::NSW : 0) |
                         (a->loop() ? answers::NW : 0));
    if (auto known = ids.find(a); known != ids.end())
      return known->second;
    answers::NodeId id = add(*a, 0);
    return ids[a] = id;
  }

  /// Requires a comparison.
  answers::NodeId translate(const Condition &condition) {
    answers::NodeId left = translate(condition.left);
    return addComparison(target.dag(), condition.predicate, left, translate(condition.right));
  }

private:
  static answers::Op operatorOf(Kind kind) {
    using enum answers::Op;
    static constexpr std::array byKind{Constant, VScale, Trunc, ZExt, SExt, Add,      Mul,
                                       UDiv,     AddRec, UMax,  SMax, UMin, SMin,     UMinSeq,
                                       Select,   Ctpop,  Ctlz,  Cttz, Pow,  ULog,     And,
                                       Or,       Xor,    LShr,  AShr, SDiv, PtrToInt, Symbol};
    static_assert(byKind.size() == static_cast<size_t>(Kind::Opaque) + 1);
    return byKind[static_cast<size_t>(kind)];
  }

  // NOLINTNEXTLINE(misc-no-recursion): as `translate`.
  answers::NodeId add(const Expr &node, uint8_t flags) {
    answers::Dag &dag = target.dag();
    if (node.constant())
      return addConstant(dag, *node.constant());
    if (node.is(Kind::Opaque))
      return target.opaque(node.value(), node.width());
    llvm::SmallVector<answers::NodeId, 4> operands;
    for (Ref operand : node.operands())
      operands.push_back(translate(operand));
    if (node.is(Kind::Select))
      operands = {addComparison(dag, node.predicate(), operands[0], operands[1]), operands[2],
                  operands[3]};
    else if (node.is(Kind::Pow2))
      operands = {addConstant(dag, llvm::APInt(node.width(), 1) << 1), operands[0]};
    uint32_t detail = 0;
    if (node.loop())
      detail = target.symbolOf(*node.loop());
    else if (node.is(Kind::PtrToInt))
      detail = node.operand(0)->value().getType()->getPointerAddressSpace();
    return dag.add(operatorOf(node.kind()), node.width(), operands, flags, detail);
  }

  Target &target;
  llvm::DenseMap<Ref, answers::NodeId> ids;
};

} // namespace scevtrack::scev
