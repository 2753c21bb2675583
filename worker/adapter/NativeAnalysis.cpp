#include "worker/adapter/NativeAnalysis.h"

#include "worker/adapter/Obstacles.h"
#include "worker/scev/api/Translator.h"

using namespace llvm;

namespace scevtrack::adapter {
namespace {

using Translator = scev::Translator<Transcript>;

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
  case UnsolvedRecurrence:
    return "unsolved_recurrence";
  case None:
  case Unsolved:
    break;
  }
  return "unsolved";
}

Diagnosis diagnosisOf(const scev::Counts &counts) {
  using enum scev::Reason;
  return {nameOf(counts.reason), counts.blame,
          is_contained({MayWrap, MayBeEndless, MayBePoison, OverBudget}, counts.reason)};
}

class NativeAnalysis final : public Analysis {
public:
  NativeAnalysis(const Subject &subject, std::shared_ptr<scev::Queries> instance)
      : subject(subject), instance(std::move(instance)), evolution(*this->instance) {
    loops.reserve(subject.loops.size());
    for (const Loop *loop : subject.loops)
      loops.push_back(evolution.counts(*loop));
    values.reserve(subject.values.size());
    for (const Instruction *instruction : subject.values)
      values.push_back(evolution.describe(*instruction));
  }

  void transcribe(Transcript &transcript) override {
    Translator translator(transcript, 2 * values.size());
    for (auto [index, loop] : enumerate(subject.loops))
      transcribeLoop(*loop, loops[index], transcript.loop(index), transcript, translator);
    for (auto [instruction, value] : zip(subject.values, values)) {
      // What comes after all loops is best described by their exit values.
      const BasicBlock &block = *instruction->getParent();
      scev::Ref last =
          subject.loopInfo.getLoopFor(&block) ? value.expr : evolution.valueAt(*instruction, block);
      transcript.addValue(*instruction,
                          translator.translate(last, last == value.expr ? value.noWrap : 0),
                          value.unsignedRange, value.signedRange);
    }
  }

private:
  static answers::Counts translate(const scev::Counts &counts, Translator &translator) {
    return {translator.translate(counts.exact), translator.translate(counts.constantMax),
            translator.translate(counts.symbolicMax)};
  }

  void transcribeLoop(const Loop &loop, const scev::Counts &counts, answers::Loop &record,
                      Transcript &transcript, Translator &translator) {
    record.counts = translate(counts, translator);
    record.tripMultiple = counts.tripMultiple;
    record.rule = counts.rule;

    SmallDenseMap<const BasicBlock *, answers::Counts> counted;
    SmallVector<BasicBlock *> exiting = Transcript::severalExits(loop);
    if (!exiting.empty())
      for (const auto &[block, own] : evolution.exitCounts(loop))
        counted[block] = translate(own, translator);
    for (const BasicBlock *block : exiting)
      record.exits.push_back({transcript.nameOf(*block), counted.lookup(block)});
    if (counts.exact)
      return;

    explainUnknown(subject, loop, diagnosisOf(counts), transcript, record);
    scev::PredicatedCount predicated = evolution.predicatedCount(loop);
    record.predicated = translator.translate(predicated.exact);
    for (const scev::Condition &condition : predicated.conditions)
      record.conditions.push_back(translator.translate(condition));
  }

  const Subject &subject;
  std::shared_ptr<scev::Queries> instance;
  scev::Queries &evolution;
  std::vector<scev::Counts> loops;
  std::vector<scev::Description> values;
};

} // namespace

std::unique_ptr<Analysis> analyseWith(const Subject &subject,
                                      std::shared_ptr<scev::Queries> instance) {
  return std::make_unique<NativeAnalysis>(subject, std::move(instance));
}

std::unique_ptr<Analysis> analyseNatively(const Subject &subject) {
  auto evolution = std::make_shared<scev::Evolution>(
      subject.function, subject.dominators, subject.loopInfo,
      subject.forgetsRehearsal ? scev::Tracking::On : scev::Tracking::Off);
  subject.rehearse([&](const Loop *loop) { evolution->counts(*loop); },
                   [&](Instruction *value) { evolution->describe(*value); });
  if (subject.forgetsRehearsal)
    for (const Loop *loop : subject.loopInfo)
      evolution->forgetLoops(loop);
  return analyseWith(subject, std::move(evolution));
}

} // namespace scevtrack::adapter
