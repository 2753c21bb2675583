#include "worker/check/Oracle.h"

#include "proto/answers/Printer.h"
#include "worker/check/Evaluator.h"

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using scevtrack::answers::NodeId;
using scevtrack::answers::noNode;

namespace scevtrack::check {
namespace {

std::string spell(const Datum &datum) {
  return datum.poison ? "poison" : toString(datum.bits, 10, false);
}

bool contains(const answers::Range &range, const APInt &value) {
  return ConstantRange(toInteger(range.lower, range.width), toInteger(range.upper, range.width))
      .contains(value);
}

class Referee final : public Interpreter::Listener {
public:
  Referee(const adapter::Subject &subject, const Claims &claims, const Interpreter &machine)
      : entered(subject.loops.size()), predicated(entered), subject(subject), claims(claims),
        answers(claims.answers), machine(machine), evaluator(answers.dag, claims.symbols, machine),
        valueAt(machine.slotCount()), promises(subject.loops.size()) {
    for (const answers::Value &value : answers.values)
      if (std::optional<unsigned> slot = machine.slotOf(*claims.symbols[value.symbol]))
        valueAt[*slot] = &value;
  }

  /// These are about the current execution.
  std::optional<std::string> finding;
  BitVector entered;
  /// The loops that were entered while the conditions of their predicated counts held.
  BitVector predicated;

  void computed(unsigned slot) override {
    const answers::Value *claim = valueAt[slot];
    const Datum &actual = machine[slot];
    if (!claim || actual.poison || finding)
      return;
    auto refute = [&](const std::string &how) {
      finding = answers.symbol(claim->symbol).name + " is " + spell(actual) + ", but " + how;
    };
    Evaluator::Result claimed = evaluator.evaluate(claim->expression);
    if (claimed.fault)
      refute("in " + print(claim->expression) + ' ' + claimed.fault);
    else if (!claimed.unknowable && claimed.datum != actual)
      refute(print(claim->expression) + " is " + spell(claimed.datum));
    for (const answers::Range &range : {answers.unsignedRange(*claim), answers.signedRange(*claim)})
      if (!contains(range, actual.bits))
        refute("its range is " + printRange(range));
  }

  void entering(unsigned loop) override {
    entered.set(loop);
    const answers::Counts &counts = answers.loops[loop].counts;
    NodeId exact = counts.exact;
    if (exact == noNode && conditionsHold(answers.loops[loop])) {
      exact = answers.loops[loop].predicated;
      predicated.set(loop);
    }
    for (auto [count, promise] :
         zip(std::array{exact, counts.constantMax, counts.symbolicMax}, promises[loop])) {
      promise.reset();
      if (count == noNode)
        continue;
      Evaluator::Result result = evaluator.evaluate(count);
      if (result.fault)
        refuteLoop(loop, "in its count " + print(count) + ' ' + result.fault);
      else if (!result.unknowable)
        promise = Promise{count, result.datum};
    }
  }

  void left(unsigned loop) override {
    abandoned(loop, false);
    uint64_t taken = machine.iteration(loop);
    if (const std::optional<Promise> &exact = promises[loop][0];
        exact && (exact->value.poison || exact->value.bits != taken))
      refuteLoop(loop, "it took " + std::to_string(taken) + " backedges, but its count " +
                           describe(*exact));
    if (uint32_t multiple = answers.loops[loop].tripMultiple; (taken + 1) % multiple != 0)
      refuteLoop(loop, "it made " + std::to_string(taken + 1) + " trips, not a multiple of " +
                           std::to_string(multiple));
  }

  void abandoned(unsigned loop, bool isEndless) override {
    uint64_t taken = machine.iteration(loop);
    for (const std::optional<Promise> &most : promises[loop])
      if (most && !most->value.poison && (isEndless || most->value.bits.ult(taken)))
        refuteLoop(loop, (isEndless ? "it is endless"
                                    : "it took " + std::to_string(taken) + " backedges") +
                             ", but its bound " + describe(*most));
  }

  /// Counts may use only what is defined before their loop.
  void checkAvailability() {
    for (auto [index, loop] : enumerate(subject.loops)) {
      const answers::Counts &counts = answers.loops[index].counts;
      SmallSetVector<NodeId, 16> parts;
      for (NodeId count : {counts.exact, counts.symbolicMax, answers.loops[index].predicated})
        if (count != noNode)
          parts.insert(count);
      for (size_t next = 0; next < parts.size(); ++next) {
        parts.insert_range(answers.dag.operandsOf(parts[next]));
        const answers::Node &node = answers.dag[parts[next]];
        const Value *symbol = node.hasSymbol() ? claims.symbols[node.detail] : nullptr;
        const auto *block = isa_and_nonnull<Instruction>(symbol)
                                ? cast<Instruction>(symbol)->getParent()
                                : dyn_cast_or_null<BasicBlock>(symbol);
        if (block && !subject.dominators.properlyDominates(block, loop->getHeader()))
          refuteLoop(index, "its count uses " + answers.symbol(node.detail).name +
                                ", which is not defined before it");
      }
    }
  }

private:
  struct Promise {
    NodeId count;
    Datum value;
  };

  bool conditionsHold(const answers::Loop &loop) {
    if (loop.predicated == noNode)
      return false;
    Evaluator::Result count = evaluator.evaluate(loop.predicated);
    return all_of(loop.conditions, [&](NodeId condition) {
      return evaluator.holds(condition, loop.header, count.datum);
    });
  }

  std::string print(NodeId id) const { return answers::Printer(answers.dag).expression(id); }
  std::string describe(const Promise &promise) const {
    return print(promise.count) + " is " + spell(promise.value);
  }

  void refuteLoop(unsigned loop, const std::string &how) {
    if (!finding)
      finding = "loop " + answers.symbol(answers.loops[loop].header).name + ": " + how;
  }

  const adapter::Subject &subject;
  const Claims &claims;
  const answers::Function &answers;
  const Interpreter &machine;
  Evaluator evaluator;
  std::vector<const answers::Value *> valueAt;
  /// For each loop, its exact count and its two maxima, as they were on entry.
  std::vector<std::array<std::optional<Promise>, 3>> promises;
};

} // namespace

Claims
askEngine(function_ref<std::unique_ptr<adapter::Analysis>(const adapter::Subject &)> analyser,
          adapter::Subject &subject) {
  for (BasicBlock &block : subject.function)
    if (!subject.loopInfo.getLoopFor(&block) && subject.dominators.isReachableFromEntry(&block))
      subject.addValuesOf(block);
  adapter::Transcript transcript(subject);
  analyser(subject)->transcribe(transcript);
  std::vector<const Value *> symbols = transcript.symbolValues();
  return {transcript.take(), std::move(symbols)};
}

Verdict judge(const adapter::Subject &subject, const Claims &claims, uint64_t seed,
              unsigned attempts) {
  Verdict verdict;
  Interpreter machine(subject);
  verdict.obstacle = machine.obstacle();
  if (verdict.obstacle)
    return verdict;
  Referee referee(subject, claims, machine);
  referee.checkAvailability();
  verdict.finding = referee.finding;

  Random random(seed);

  constexpr unsigned mostBitsToEnumerate = 12;
  unsigned enumerated =
      machine.argumentBits() <= mostBitsToEnumerate ? 1U << machine.argumentBits() : 0;
  for (unsigned attempt = 0; attempt < enumerated + attempts && !verdict.finding; ++attempt) {
    referee.finding.reset();
    referee.entered.reset();
    referee.predicated.reset();
    Ending ending =
        machine.run(random, referee, attempt < enumerated ? std::optional(attempt) : std::nullopt);
    if (ending == Ending::Undefined || ending == Ending::OutOfSteps)
      continue;
    ++verdict.executions;
    verdict.entered |= referee.entered;
    verdict.predicated |= referee.predicated;
    if (std::optional<std::string> finding = referee.finding) {
      for (const Argument &argument : subject.function.args())
        *finding += (argument.getArgNo() == 0 ? "; arguments " : ", ") +
                    spell(machine[argument.getArgNo()]);
      verdict.finding = finding;
    }
  }

  return verdict;
}

} // namespace scevtrack::check
