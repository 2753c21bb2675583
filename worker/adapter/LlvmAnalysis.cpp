// LLVM's ScalarEvolution as an engine.
#include "worker/adapter/Analysis.h"
#include "worker/adapter/DagBuilder.h"
#include "worker/adapter/Obstacles.h"
#include "worker/adapter/Versions.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

using answers::NodeId;
using answers::noNode;
using answers::Op;

Op operatorOf(const SCEV &expression) {
  switch (expression.getSCEVType()) {
  case scTruncate:
    return Op::Trunc;
  case scZeroExtend:
    return Op::ZExt;
  case scSignExtend:
    return Op::SExt;
  case scAddExpr:
    return Op::Add;
  case scMulExpr:
    return Op::Mul;
  case scUDivExpr:
    return Op::UDiv;
  case scAddRecExpr:
    return Op::AddRec;
  case scUMaxExpr:
    return Op::UMax;
  case scSMaxExpr:
    return Op::SMax;
  case scUMinExpr:
    return Op::UMin;
  case scSMinExpr:
    return Op::SMin;
  case scSequentialUMinExpr:
    return Op::UMinSeq;
  default:
    if (std::optional<Op> op = versionedOperatorOf(expression.getSCEVType()))
      return *op;
    report_fatal_error("scevtrack does not know this kind of SCEV node");
  }
}

/// The flags that LLVM's printer would show.
uint8_t flagsOf(const SCEV &expression) {
  if (!isa<SCEVAddExpr, SCEVMulExpr, SCEVAddRecExpr>(&expression))
    return 0;
  const auto &nary = *cast<SCEVNAryExpr>(&expression);
  return (nary.hasNoUnsignedWrap() ? answers::NUW : 0) |
         (nary.hasNoSignedWrap() ? answers::NSW : 0) |
         (nary.hasNoSelfWrap() && isa<SCEVAddRecExpr>(nary) ? answers::NW : 0);
}

/// Copies SCEVs into the neutral form, each node once, with the flags that it has at that moment.
class Translator {
public:
  Translator(ScalarEvolution &evolution, Transcript &transcript, size_t expectedNodes)
      : evolution(evolution), transcript(transcript), nodes(expectedNodes) {}

  NodeId translate(ScevOperand use) {
    const SCEV *root = use;
    if (isa<SCEVCouldNotCompute>(root))
      return noNode;
    return asUsed(use, nodes.copy(root, [&](const SCEV &node, MutableArrayRef<NodeId> operands) {
      for (size_t i = 0; i < operands.size(); ++i)
        operands[i] = asUsed(node.operands()[i], operands[i]);
      return translateOne(node, operands);
    }));
  }

  void translate(const SCEVPredicate &predicate, std::vector<NodeId> &conditions) {
    if (const auto *compare = dyn_cast<SCEVComparePredicate>(&predicate)) {
      NodeId left = translate(compare->getLHS());
      NodeId right = translate(compare->getRHS());
      conditions.push_back(transcript.comparison(compare->getPredicate(), left, right));
      return;
    }
    // LLVM flattens unions before it returns them.
    const auto &wrap = cast<SCEVWrapPredicate>(predicate);
    std::array recurrence{translate(wrap.getExpr())};
    if (wrap.getFlags() & SCEVWrapPredicate::IncrementNUSW)
      conditions.push_back(transcript.dag().add(Op::Nusw, 1, recurrence));
    if (wrap.getFlags() & SCEVWrapPredicate::IncrementNSSW)
      conditions.push_back(transcript.dag().add(Op::Nssw, 1, recurrence));
  }

private:
  /// A use that has flags of its own gets a copy of the node, with those too.
  NodeId asUsed(ScevOperand use, NodeId id) {
    answers::Dag &dag = transcript.dag();
    answers::Node node = dag[id];
    if ((flagsOfUse(use) & ~node.flags) == 0)
      return id;
    std::vector<NodeId> operands(dag.operandsOf(id).begin(), dag.operandsOf(id).end());
    return dag.add(node.op, node.width, operands, node.flags | flagsOfUse(use), node.detail);
  }

  NodeId translateOne(const SCEV &expression, ArrayRef<NodeId> operands) {
    if (const auto *constant = dyn_cast<SCEVConstant>(&expression))
      return transcript.constant(constant->getAPInt());
    auto width = static_cast<unsigned>(evolution.getTypeSizeInBits(expression.getType()));
    if (const auto *unknown = dyn_cast<SCEVUnknown>(&expression))
      return transcript.opaque(*unknown->getValue(), width);

    Op op = operatorOf(expression);
    uint32_t detail = 0;
    if (const auto *recurrence = dyn_cast<SCEVAddRecExpr>(&expression))
      detail = transcript.symbolOf(*recurrence->getLoop());
    else if (op == Op::PtrToInt)
      detail = expression.operands()[0]->getType()->getPointerAddressSpace();
    return transcript.dag().add(op, width, operands, flagsOf(expression), detail);
  }

  ScalarEvolution &evolution;
  Transcript &transcript;
  DagBuilder<SCEV> nodes;
};

class LlvmAnalysis final : public Analysis {
public:
  explicit LlvmAnalysis(const Subject &subject)
      : subject(subject), assumptions(subject.function),
        evolution(subject.function, subject.libraries, assumptions, subject.dominators,
                  subject.loopInfo) {
    subject.rehearse([&](const Loop *loop) { ask(loop); }, [&](Instruction *value) { ask(value); });
    if (subject.forgetsRehearsal)
      for (const Loop *loop : subject.loopInfo)
        evolution.forgetLoop(loop);
    loops.reserve(subject.loops.size());
    for (const Loop *loop : subject.loops)
      loops.push_back(ask(loop));
    values.reserve(subject.values.size());
    for (Instruction *value : subject.values)
      values.push_back(ask(value));
  }

  void transcribe(Transcript &transcript) override {
    Translator translator(evolution, transcript, 2 * values.size());
    for (size_t i = 0; i < loops.size(); ++i) {
      transcript.loop(i).counts = {translator.translate(loops[i].exact),
                                   translator.translate(loops[i].constantMax),
                                   translator.translate(loops[i].symbolicMax)};
      transcript.loop(i).tripMultiple = loops[i].tripMultiple;
    }
    for (size_t i = 0; i < values.size(); ++i)
      transcript.addValue(*subject.values[i], translator.translate(values[i].expression),
                          values[i].unsignedRange, values[i].signedRange);
    // Further queries can add flags to the nodes above, so they come last.
    for (size_t i = 0; i < loops.size(); ++i)
      askExtras(*subject.loops[i], transcript.loop(i), transcript, translator);
  }

private:
  struct LoopAnswers {
    ScevOperand exact;
    ScevOperand constantMax;
    ScevOperand symbolicMax;
    unsigned tripMultiple;
  };
  struct ValueAnswers {
    ScevOperand expression;
    ConstantRange unsignedRange;
    ConstantRange signedRange;
  };

  LoopAnswers ask(const Loop *loop) {
    return {evolution.getBackedgeTakenCount(loop), evolution.getConstantMaxBackedgeTakenCount(loop),
            evolution.getSymbolicMaxBackedgeTakenCount(loop),
            evolution.getSmallConstantTripMultiple(loop)};
  }

  ValueAnswers ask(Instruction *value) {
    ScevOperand expression = evolution.getSCEV(value);
    return {expression, evolution.getUnsignedRange(expression),
            evolution.getSignedRange(expression)};
  }

  void askExtras(const Loop &loop, answers::Loop &record, Transcript &transcript,
                 Translator &translator) {
    for (const BasicBlock *block : Transcript::severalExits(loop)) {
      auto count = [&](ScalarEvolution::ExitCountKind kind) {
        return translator.translate(evolution.getExitCount(&loop, block, kind));
      };
      record.exits.push_back(
          {transcript.nameOf(*block),
           {count(ScalarEvolution::Exact), count(ScalarEvolution::ConstantMaximum),
            count(ScalarEvolution::SymbolicMaximum)}});
    }
    if (record.counts.exact != noNode)
      return;

    explainUnknown(subject, loop, {}, transcript, record);
    SmallVector<const SCEVPredicate *, 4> predicates;
    record.predicated =
        translator.translate(evolution.getPredicatedBackedgeTakenCount(&loop, predicates));
    if (record.predicated != noNode)
      for (const SCEVPredicate *predicate : predicates)
        translator.translate(*predicate, record.conditions);
  }

  const Subject &subject;
  AssumptionCache assumptions;
  ScalarEvolution evolution;
  std::vector<LoopAnswers> loops;
  std::vector<ValueAnswers> values;
};

} // namespace

std::unique_ptr<Analysis> analyseWithLlvm(const Subject &subject) {
  return std::make_unique<LlvmAnalysis>(subject);
}

} // namespace scevtrack::adapter
