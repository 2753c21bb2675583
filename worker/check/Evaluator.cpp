#include "worker/check/Evaluator.h"

#include "worker/check/run/Operations.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;
using scevtrack::answers::NodeId;
using scevtrack::answers::Op;

namespace scevtrack::check {

namespace {

/// The operators that LLVM lacks, from their definitions and with no code of any engine.
APInt calculate(Op op, const APInt &a, const APInt &b) {
  unsigned width = a.getBitWidth();
  APInt total(width, op == Op::Pow);
  switch (op) {
  case Op::SDiv:
    return a.sdiv(b);
  case Op::URem:
    return a.urem(b);
  case Op::SRem:
    return a.srem(b);
  case Op::And:
    return a & b;
  case Op::Or:
    return a | b;
  case Op::Xor:
    return a ^ b;
  case Op::LShr:
    return a.lshr(b);
  case Op::AShr:
    return a.ashr(b);
  case Op::Ctpop:
    return {width, onesIn(a)};
  case Op::Ctlz:
    return {width, leadingZerosIn(a)};
  case Op::Cttz:
    return {width, trailingZerosIn(a)};
  case Op::ULog:
    for (APInt power = b.zext(2 * width); power.ule(a.zext(2 * width)); power *= b.zext(2 * width))
      ++total;
    return total;
  default:
    for (unsigned bit = b.getActiveBits(); bit-- > 0;)
      total = b[bit] ? total * total * a : total * total;
    return total;
  }
}

} // namespace

APInt toInteger(answers::Words words, unsigned width) {
  return {width, ArrayRef(reinterpret_cast<const uint64_t *>(words.data()), words.size())};
}

Evaluator::Evaluator(const answers::Dag &dag, ArrayRef<const Value *> symbols,
                     const Interpreter &machine)
    : dag(dag), machine(machine), data(dag.size()), stamps(dag.size()) {
  for (const Value *symbol : symbols)
    slots.push_back(isa<UndefValue>(symbol) ? std::nullopt : machine.program.slotOf(*symbol));
}

Evaluator::Result Evaluator::evaluate(NodeId root) {
  ++now;
  result = Result();
  for (SmallVector<NodeId, 16> work{root}; !work.empty();) {
    if (std::optional<NodeId> operand = missingOperand(work.back())) {
      work.push_back(*operand);
    } else {
      NodeId id = work.pop_back_val();
      data[id] = compute(id);
      stamps[id] = now;
    }
  }
  result.datum = data[root];
  return result;
}

bool Evaluator::holds(NodeId condition, answers::SymbolId loop, const Datum &count) {
  auto valueOf = [&](NodeId id) {
    Result own = evaluate(id);
    return own.fault || own.unknowable || own.datum.poison ? std::nullopt
                                                           : std::optional(own.datum.bits);
  };
  Op op = dag[condition].op;
  if (op != Op::Nusw && op != Op::Nssw)
    return valueOf(condition) == APInt(1, 1);

  // LLVM tests that a line does not wrap within as many steps as the count itself gives.
  NodeId line = dag.operandsOf(condition)[0];
  if (dag[line].op != Op::AddRec || dag[line].detail != loop || dag[line].operandCount != 2)
    return false;
  std::optional<APInt> start = valueOf(dag.operandsOf(line)[0]);
  std::optional<APInt> step = valueOf(dag.operandsOf(line)[1]);
  if (!start || !step || count.poison)
    return false;
  unsigned width = dag[line].width;
  unsigned exact = width + count.bits.getBitWidth() + 2;
  APInt travelled = step->sext(exact) * count.bits.zext(exact);
  return op == Op::Nusw ? (start->zext(exact) + travelled).isIntN(width)
                        : (start->sext(exact) + travelled).isSignedIntN(width);
}

std::optional<NodeId> Evaluator::missingOperand(NodeId id) const {
  const answers::Node &node = dag[id];
  std::span operands = dag.operandsOf(id);
  if (node.op == Op::Select && stamps[operands[0]] == now)
    operands = operands.subspan(data[operands[0]].bits.isOne() ? 1 : 2, !data[operands[0]].poison);
  else if (node.isRecurrence())
    operands =
        operands.first(std::min<size_t>(operands.size(), machine.iteration(node.detail) + 1));
  for (NodeId operand : operands) {
    if (stamps[operand] != now)
      return operand;
    if (node.op == Op::UMinSeq && (data[operand].poison || data[operand].bits.isZero()))
      break;
  }
  return std::nullopt;
}

void Evaluator::require(bool condition, const char *fault) {
  if (!condition && !result.fault && !result.unknowable)
    result.fault = fault;
}

void Evaluator::requireFlag(bool condition, const char *fault) {
  require(condition, fault);
  result.isFlagFalse |= result.fault == fault;
}

Datum Evaluator::compute(NodeId id) {
  const answers::Node &node = dag[id];
  std::span operands = dag.operandsOf(id);
  if (node.op == Op::Constant)
    return {toInteger(dag.valueOf(id), node.width)};
  if (node.op == Op::Symbol)
    if (std::optional<unsigned> slot = slots[node.detail]; slot && !machine[*slot].unknown)
      return machine[*slot];
  if (node.op == Op::Select || node.op == Op::UMinSeq)
    return choose(id);

  if (node.op == Op::UDiv)
    require(data[operands[1]].poison || !data[operands[1]].bits.isZero(), "it divides by zero");
  if (node.op == Op::AddRec)
    operands =
        operands.first(std::min<size_t>(operands.size(), machine.iteration(node.detail) + 1));
  if (any_of(operands, [&](NodeId operand) { return data[operand].poison; }))
    return Datum::poisoned(node.width);

  switch (node.op) {
  case Op::Trunc:
  case Op::ZExt:
  case Op::PtrToInt:
    return {data[operands[0]].bits.zextOrTrunc(node.width)};
  case Op::SExt:
    return {data[operands[0]].bits.sext(node.width)};
  case Op::UDiv:
    return data[operands[1]].bits.isZero()
               ? Datum::poisoned(node.width)
               : Datum{data[operands[0]].bits.udiv(data[operands[1]].bits)};
  case Op::AddRec:
    return {advance(id)};
  case Op::Add:
  case Op::Mul:
  case Op::UMax:
  case Op::SMax:
  case Op::UMin:
  case Op::SMin:
    return {fold(id)};
  default:
    break;
  }
  if (node.op >= Op::SDiv && node.op <= Op::Pow) {
    const APInt &b = data[operands.back()].bits;
    bool divides = node.op == Op::SDiv || node.op == Op::URem || node.op == Op::SRem;
    require(!divides || !b.isZero(), "it divides by zero");
    require(node.op != Op::ULog || b.ugt(1), "a logarithm has a base below 2");
    return result.fault ? Datum::poisoned(node.width)
                        : Datum{calculate(node.op, data[operands[0]].bits, b)};
  }
  if (node.op >= Op::Eq && node.op <= Op::Sle) {
    auto predicate = static_cast<CmpInst::Predicate>(CmpInst::ICMP_EQ + static_cast<int>(node.op) -
                                                     static_cast<int>(Op::Eq));
    return {APInt(1, ICmpInst::compare(data[operands[0]].bits, data[operands[1]].bits, predicate))};
  }
  result.unknowable = true;
  return Datum::poisoned(node.width);
}

Datum Evaluator::choose(NodeId id) const {
  std::span operands = dag.operandsOf(id);
  Datum chosen = data[operands[0]];
  if (dag[id].op == Op::Select)
    return chosen.poison ? Datum::poisoned(dag[id].width)
                         : data[operands[chosen.bits.isOne() ? 1 : 2]];
  for (NodeId operand : operands.subspan(1))
    if (!chosen.poison && !chosen.bits.isZero() &&
        (data[operand].poison || data[operand].bits.ult(chosen.bits)))
      chosen = data[operand];
  return chosen;
}

APInt Evaluator::fold(NodeId id) {
  const answers::Node &node = dag[id];
  std::span operands = dag.operandsOf(id);
  auto over = [&](auto convert) {
    APInt total = convert(data[operands[0]].bits);
    for (NodeId operand : operands.subspan(1)) {
      APInt next = convert(data[operand].bits);
      if (node.op == Op::Add || node.op == Op::Mul)
        total = node.op == Op::Add ? total + next : total * next;
      else if (node.op == Op::UMax || node.op == Op::UMin)
        total = node.op == Op::UMax ? APIntOps::umax(total, next) : APIntOps::umin(total, next);
      else
        total = node.op == Op::SMax ? APIntOps::smax(total, next) : APIntOps::smin(total, next);
    }
    return total;
  };
  unsigned exact = (node.width + 1) * operands.size();
  if (node.flags & answers::NUW)
    requireFlag(over([&](const APInt &a) { return a.zext(exact); }).isIntN(node.width),
                "nuw is false");
  if (node.flags & answers::NSW)
    requireFlag(over([&](const APInt &a) { return a.sext(exact); }).isSignedIntN(node.width),
                "nsw is false");
  return over([](const APInt &a) { return a; });
}

APInt Evaluator::advance(NodeId id) {
  const answers::Node &node = dag[id];
  std::span operands = dag.operandsOf(id);
  uint64_t iteration = machine.iteration(node.detail);
  SmallVector<APInt, 3> terms;
  for (NodeId operand : operands.first(std::min<size_t>(operands.size(), iteration + 1)))
    terms.push_back(data[operand].bits);
  if (iteration == 0)
    return terms[0];

  // Without flags, all steps are taken at once: the terms have the weights C(iteration, k).
  if (node.flags == 0) {
    unsigned exact = 64 * terms.size();
    APInt weight(exact, 1);
    APInt total = terms[0];
    for (size_t k = 1; k < terms.size(); ++k) {
      weight = (weight * (iteration - k + 1)).udiv(k);
      total += terms[k] * weight.zextOrTrunc(node.width);
    }
    return total;
  }

  // A line takes all its steps at once too. Anything else takes them one by one, if they are few.
  unsigned exact = node.width + 32;
  APInt stride(exact, terms.size() == 2 ? iteration : 1);
  APInt travelled(exact, 0);
  constexpr uint64_t mostSteps = 64;
  if (terms.size() > 2 && iteration > mostSteps)
    result.unknowable = true;
  for (uint64_t done = 0; done < iteration && !result.unknowable; done += stride.getZExtValue()) {
    APInt step = terms[1].sext(exact) * stride;
    travelled += step;
    requireFlag(!(node.flags & answers::NUW) ||
                    (terms[0].zext(exact) + terms[1].zext(exact) * stride).isIntN(node.width),
                "nuw is false");
    requireFlag(!(node.flags & answers::NSW) ||
                    (terms[0].sext(exact) + step).isSignedIntN(node.width),
                "nsw is false");
    requireFlag(!(node.flags & answers::NW) || travelled.abs().isIntN(node.width), "nw is false");
    terms[0] += step.trunc(node.width);
    for (size_t i = 1; i + 1 < terms.size(); ++i)
      terms[i] += terms[i + 1];
  }
  return terms[0];
}

} // namespace scevtrack::check
