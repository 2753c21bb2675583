#include "worker/check/Oracle.h"

#include "worker/check/Steering.h"

#include <llvm/IR/ModuleSlotTracker.h>

using namespace llvm;
using scevtrack::answers::Coverage;

namespace scevtrack::check {
namespace {

constexpr unsigned mostBitsToEnumerate = 12;
constexpr size_t mostInputsShown = 24;
/// For each attempt, on average. Executions of wide counters are long, and prove nothing.
constexpr size_t stepsForEachAttempt = 2000;
constexpr size_t watchedStepCost = 8;

class Trial {
public:
  Trial(const adapter::Subject &subject, const Claims &claims)
      : subject(subject), claims(claims), program(subject), machine(program),
        referee(claims, machine) {
    verdict.coverage.assign(subject.loops.size(), Coverage::NeverEntered);
    verdict.predicated.resize(subject.loops.size());
    referee.checkAvailability();
    verdict.refutations = referee.refutations;
  }

  void tryAllArguments(uint64_t seed) {
    unsigned bits = 0;
    for (unsigned argument = 0; argument < subject.function.arg_size(); ++argument)
      bits += program.initial[argument].bits.getBitWidth();
    for (uint64_t all = 0; bits <= mostBitsToEnumerate && all < uint64_t{1} << bits; ++all) {
      Script script{seed + all, false};
      for (unsigned argument = 0, used = 0; argument < subject.function.arg_size(); ++argument) {
        unsigned width = program.initial[argument].bits.getBitWidth();
        if (const std::optional<Domain> &domain = program.slots[argument].domain)
          script.chosen[{argument, 0}] = domain->admit(bitsOf(width, all >> used));
        used += width;
      }
      watch(script, nullptr);
    }
  }

  void tryArbitrary(Random &random, unsigned attempts) {
    size_t steps = 0;
    for (unsigned attempt = 0; attempt < attempts && steps < attempts * stepsForEachAttempt;
         ++attempt) {
      Script script{random.next(), attempt % 8 == 7};
      // Watching is slow, and most executions of real code prove nothing.
      const Interpreter::Trail &trail = machine.run(script, nullptr);
      steps += trail.steps;
      if (isConclusive(trail.ending)) {
        steps += watchedStepCost * trail.steps;
        watch(script, nullptr);
      }
    }
  }

  void steer(uint64_t seed, const Effort &effort) {
    size_t steps = effort.steering;
    Steering steering(machine, seed);
    for (unsigned loop = 0; loop < subject.loops.size(); ++loop) {
      const answers::Loop &own = claims.answers.loops[loop];
      bool isCounted = own.counts.exact != answers::noNode || own.predicated != answers::noNode;
      if ((!isCounted && verdict.coverage[loop] == Coverage::Checked) ||
          (!effort.isWanted.empty() && !effort.isWanted[loop]))
        continue;
      std::optional<Ending> failure = steering.search(loop, isCounted ? steps : steps / 8,
                                                      [&](const Script &script, const Goal &goal) {
                                                        watch(script, &goal);
                                                        return isCounted;
                                                      });
      if (verdict.coverage[loop] != Coverage::Checked)
        verdict.coverage[loop] = failure == Ending::Unmodelled   ? Coverage::Unmodelled
                                 : failure == Ending::OutOfSteps ? Coverage::TooLong
                                                                 : Coverage::NeverEntered;
    }
  }

  Verdict verdict;

private:
  void watch(const Script &script, const Goal *goal) {
    referee.reset();
    if (!isConclusive(machine.run(script, &referee, goal).ending))
      return;
    ++verdict.executions;
    verdict.predicated |= referee.predicated;
    for (unsigned loop : referee.entered.set_bits())
      verdict.coverage[loop] = Coverage::Checked;
    for (answers::Refutation &found : referee.refutations)
      if (none_of(verdict.refutations,
                  [&](const auto &known) { return known.claim == found.claim; })) {
        found.inputs = describeInputs();
        verdict.refutations.push_back(std::move(found));
      }
  }

  std::string describeInputs() const {
    ModuleSlotTracker names(subject.function.getParent(), /*ShouldInitializeAllMetadata=*/false);
    names.incorporateFunction(subject.function);
    std::string text;
    raw_string_ostream out(text);
    size_t shown = 0;
    for (unsigned slot = 0; slot < program.slots.size(); ++slot) {
      const Value &value = *program.slots[slot].value;
      if (machine.inventions(slot) == 0 || !value.getType()->isIntOrPtrTy() ||
          isa<Constant>(value) || value.use_empty())
        continue;
      if (shown++ == mostInputsShown) {
        out << ", ...";
        break;
      }
      out << (shown > 1 ? ", " : "");
      value.printAsOperand(out, /*PrintType=*/false, names);
      out << (machine.inventions(slot) > 1 ? " last = " : " = ") << spell(machine[slot]);
    }
    return text;
  }

  const adapter::Subject &subject;
  const Claims &claims;
  Program program;
  Interpreter machine;
  Referee referee;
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
              const Effort &effort) {
  Trial trial(subject, claims);
  Random random(seed);
  trial.tryAllArguments(random.next());
  trial.tryArbitrary(random, effort.attempts);
  if (effort.steering > 0)
    trial.steer(random.next(), effort);
  return std::move(trial.verdict);
}

} // namespace scevtrack::check
