// The engine in worker/scev, behind the adapter's interface.
#include "worker/adapter/Analysis.h"
#include "worker/adapter/DagBuilder.h"
#include "worker/adapter/Obstacles.h"
#include "worker/scev/Evolution.h"

using namespace llvm;

namespace scevtrack::adapter {
namespace {

using answers::NodeId;
using answers::Op;
using scev::Kind;

Op operatorOf(Kind kind) {
  static constexpr std::array byKind{Op::Constant, Op::VScale, Op::Trunc, Op::ZExt,    Op::SExt,
                                     Op::Add,      Op::Mul,    Op::UDiv,  Op::AddRec,  Op::UMax,
                                     Op::SMax,     Op::UMin,   Op::SMin,  Op::UMinSeq, Op::Select,
                                     Op::PtrToInt, Op::Symbol};
  static_assert(byKind.size() == static_cast<size_t>(Kind::Opaque) + 1);
  return byKind[static_cast<size_t>(kind)];
}

const char *nameOf(scev::Reason reason) {
  using enum scev::Reason;
  switch (reason) {
  case ConditionalExit:
    return "conditional_exit";
  case VaryingBound:
    return "varying_bound";
  case MayWrap:
    return "may_wrap";
  case NoExit:
  case MayBeEndless:
    return "may_be_endless";
  case MayBePoison:
    return "may_be_poison";
  case OverBudget:
    return "over_budget";
  case None:
  case Unsolved:
    break;
  }
  return "unsolved";
}

class Translator {
public:
  Translator(Transcript &transcript, size_t expectedNodes)
      : transcript(transcript), nodes(expectedNodes) {}

  NodeId translate(scev::Ref root) {
    if (!root)
      return answers::noNode;
    return nodes.copy(root, [&](const scev::Expr &node, ArrayRef<NodeId> operands) {
      return translateOne(node, operands);
    });
  }

  /// Flags belong to one value, so its root is a node of its own.
  NodeId translate(scev::Ref root, scev::Wraps noWrap) {
    if (noWrap == 0)
      return translate(root);
    SmallVector<NodeId, 4> operands;
    for (scev::Ref operand : root->operands())
      operands.push_back(translate(operand));
    return translateOne(*root, operands,
                        (noWrap & scev::Nuw ? answers::NUW : 0) |
                            (noWrap & scev::Nsw ? answers::NSW : 0) |
                            (root->loop() ? answers::NW : 0));
  }

  template <class Counts> answers::Counts translateCounts(const Counts &counts) {
    return {translate(counts.exact), translate(counts.constantMax), translate(counts.symbolicMax)};
  }

private:
  NodeId translateOne(const scev::Expr &node, ArrayRef<NodeId> operands, uint8_t flags = 0) {
    if (node.constant())
      return transcript.constant(*node.constant());
    if (node.is(Kind::Opaque))
      return transcript.opaque(node.value(), node.width());
    if (node.is(Kind::Select)) {
      NodeId condition = transcript.comparison(node.predicate(), operands[0], operands[1]);
      return transcript.dag().add(Op::Select, node.width(),
                                  std::array{condition, operands[2], operands[3]});
    }
    uint32_t detail = 0;
    if (node.loop())
      detail = transcript.symbolOf(*node.loop());
    else if (node.is(Kind::PtrToInt))
      detail = node.operand(0)->value().getType()->getPointerAddressSpace();
    return transcript.dag().add(operatorOf(node.kind()), node.width(), operands, flags, detail);
  }

  Transcript &transcript;
  DagBuilder<scev::Expr> nodes;
};

class NativeAnalysis final : public Analysis {
public:
  explicit NativeAnalysis(const Subject &subject)
      : subject(subject), evolution(subject.function, subject.dominators, subject.loopInfo) {
    loops.reserve(subject.loops.size());
    for (const Loop *loop : subject.loops)
      loops.push_back(&evolution.counts(*loop));
    values.reserve(subject.values.size());
    for (const Instruction *instruction : subject.values) {
      scev::Description value = evolution.describe(*instruction);
      values.push_back({value.expr, value.noWrap, value.bounds.aligned(scev::Sign::Unsigned),
                        value.bounds.aligned(scev::Sign::Signed)});
    }
  }

  void transcribe(Transcript &transcript) override {
    Translator translator(transcript, 2 * values.size());
    for (auto [index, loop] : enumerate(subject.loops))
      transcribeLoop(*loop, *loops[index], transcript.loop(index), transcript, translator);
    for (auto [instruction, value] : zip(subject.values, values)) {
      // What comes after all loops is best described by their exit values.
      const BasicBlock &block = *instruction->getParent();
      scev::Ref last = subject.loopInfo.getLoopFor(&block) ? value.expression
                                                           : evolution.valueAt(*instruction, block);
      transcript.addValue(*instruction,
                          translator.translate(last, last == value.expression ? value.noWrap : 0),
                          value.unsignedRange, value.signedRange);
    }
  }

private:
  struct ValueAnswers {
    scev::Ref expression;
    scev::Wraps noWrap;
    ConstantRange unsignedRange;
    ConstantRange signedRange;
  };

  static void transcribeLoop(const Loop &loop, const scev::LoopCounts &counts,
                             answers::Loop &record, Transcript &transcript,
                             Translator &translator) {
    record.counts = translator.translateCounts(counts);
    record.tripMultiple = counts.tripMultiple;
    if (!counts.exact && !blameObstacle(loop, transcript, record))
      record.reason = nameOf(counts.reason);

    SmallDenseMap<const BasicBlock *, answers::Counts> counted;
    SmallVector<BasicBlock *> exiting = Transcript::severalExits(loop);
    if (!exiting.empty())
      for (const scev::LoopCounts::Exit &exit : counts.exits)
        counted[exit.block] = translator.translateCounts(exit.count);
    for (const BasicBlock *block : exiting)
      record.exits.push_back({transcript.nameOf(*block), counted.lookup(block)});
  }

  const Subject &subject;
  scev::Evolution evolution;
  std::vector<const scev::LoopCounts *> loops;
  std::vector<ValueAnswers> values;
};

} // namespace

std::unique_ptr<Analysis> analyseNatively(const Subject &subject) {
  return std::make_unique<NativeAnalysis>(subject);
}

} // namespace scevtrack::adapter
