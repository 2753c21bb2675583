// Expanded code under the interpreter, which sees poison and division by zero. test_library.py runs
// it natively too.
#include "scevtrack/Expander.h"
#include "tests/engine/Harness.h"
#include "worker/check/generate/Generator.h"
#include "worker/check/run/Interpreter.h"

#include <gtest/gtest.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Verifier.h>

using namespace llvm;

namespace scevtrack::harness {
namespace {

/// Expands each value's expression just after the value, and each count in front of its loop. Then
/// it holds the new code against the old.
class Twins final : public check::Interpreter::Listener {
public:
  explicit Twins(adapter::Subject &subject) : subject(subject) {
    DenseSet<const Value *> old(from_range, make_pointer_range(instructions(subject.function)));
    scev::Evolution evolution(subject.function, subject.dominators, subject.loopInfo);
    scev::Expander expander(subject.dominators);
    for (Instruction *value : subject.values) {
      Instruction &place =
          isa<PHINode>(value) ? *value->getParent()->getFirstInsertionPt() : *value->getNextNode();
      Value *twin = expander.expand(evolution.valueAt(*value, *value->getParent()), place);
      originals[&keep(twin, place)] = value;
    }
    for (const Loop *loop : subject.loops) {
      scev::PredicatedCount count = evolution.predicatedCount(*loop);
      Instruction &place = *loop->getLoopPreheader()->getTerminator();
      counts.push_back(count.exact ? &keep(expander.expand(count.exact, place), place) : nullptr);
      conditions.push_back(&keep(expander.expand(count.conditions, place), place));
    }
    EXPECT_FALSE(verifyFunction(subject.function, &errs()));
    EXPECT_TRUE(evolution.verify(errs()));

    program = std::make_unique<check::Program>(subject);
    machine = std::make_unique<check::Interpreter>(*program);
    bySlot.resize(program->slots.size());
    for (const Instruction &instruction : instructions(subject.function)) {
      bySlot[slotOf(instruction)] = &instruction;
      if (!old.contains(&instruction))
        added.insert(&instruction);
    }
  }

  /// Returns the first fault, or "".
  std::string run(uint64_t seed) {
    fault.clear();
    last = nullptr;
    check::Ending ending = machine->run({seed}, this).ending;
    if (isConclusive(ending))
      return fault;
    return ending == check::Ending::Undefined && last && added.contains(last->getNextNode()) &&
                   last->getNextNode()->isIntDivRem()
               ? "it added undefined behaviour"
               : "";
  }

  unsigned countsCompared = 0;

private:
  /// A copy of `value` that marks the place, and is never shared.
  static Instruction &keep(Value *value, Instruction &place) {
    return *new BitCastInst(value, value->getType(), "", place.getIterator());
  }
  unsigned slotOf(const Value &value) const { return program->slotOf(value).value_or(0); }
  const check::Datum &datumOf(const Value &value) const { return (*machine)[slotOf(value)]; }

  void computed(unsigned slot) override {
    last = bySlot[slot];
    if (const Value *original = originals.lookup(last);
        original && !datumOf(*original).poison && datumOf(*original) != datumOf(*last))
      fault = original->getName().str() + " differs from its twin";
  }
  void left(unsigned loop) override {
    if (!counts[loop] || datumOf(*conditions[loop]).bits.isZero())
      return;
    ++countsCompared;
    if (const check::Datum &count = datumOf(*counts[loop]);
        count.poison || count.bits != machine->iteration(loop))
      fault = subject.loops[loop]->getName().str() + " differs from its count";
  }
  void entering(unsigned) override {}
  void abandoned(unsigned, bool) override {}

  const adapter::Subject &subject;
  std::unique_ptr<check::Program> program;
  std::unique_ptr<check::Interpreter> machine;
  DenseMap<const Value *, const Value *> originals;
  std::vector<const Value *> counts;
  std::vector<const Value *> conditions;
  std::vector<const Instruction *> bySlot;
  DenseSet<const Value *> added;
  const Instruction *last = nullptr;
  std::string fault;
};

TEST(Expander, ComputesWhatTheLoopDoes) {
  unsigned compared = 0;
  for (uint64_t seed = 0; seed < 8000 && !HasFailure(); ++seed)
    forEachSubject(check::generateModule(seed), [&](adapter::Subject &subject) {
      Twins twins(subject);

      for (int attempt = 0; attempt < 24; ++attempt)
        ASSERT_EQ(twins.run(seed * 24 + attempt), "") << "seed " << seed;
      compared += twins.countsCompared;
    });
  EXPECT_GT(compared, 20'000U);
}

TEST(Expander, AddsNothingWhereALeafIsNotDefined) {
  size_t added = 1;
  forEachSubject(loopsInARow(2), [&](adapter::Subject &subject) {
    scev::Evolution evolution(subject.function, subject.dominators, subject.loopInfo);
    size_t before = subject.function.getInstructionCount();
    EXPECT_EQ(
        scev::Expander(subject.dominators)
            .expand(evolution.describe(*subject.values[1]).expr, subject.function.front().back()),
        nullptr);
    added = subject.function.getInstructionCount() - before;
  });
  EXPECT_EQ(added, 0U);
}

} // namespace
} // namespace scevtrack::harness
