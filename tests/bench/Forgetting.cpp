// What it costs to follow edits, beside LLVM's ScalarEvolution in the same run.
//
//   bench-forgetting FILE...
#include "tests/engine/Harness.h"

#include <fmt/core.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/IR/InstIterator.h>

#include <chrono>

using namespace llvm;
using namespace scevtrack;

namespace {

class Native {
public:
  explicit Native(const adapter::Subject &subject)
      : evolution(subject.function, subject.dominators, subject.loopInfo, scev::Tracking::On) {}
  void ask(const Loop &loop) { evolution.counts(loop); }
  void ask(Instruction &value) { evolution.describe(value); }
  void forget(const Loop &loop) { evolution.forgetLoops({&loop}); }

private:
  scev::Evolution evolution;
};

class Llvm {
public:
  explicit Llvm(const adapter::Subject &subject)
      : assumptions(subject.function), evolution(subject.function, subject.libraries, assumptions,
                                                 subject.dominators, subject.loopInfo) {}
  void ask(const Loop &loop) {
    evolution.getBackedgeTakenCount(&loop);
    evolution.getConstantMaxBackedgeTakenCount(&loop);
    evolution.getSymbolicMaxBackedgeTakenCount(&loop);
    evolution.getSmallConstantTripMultiple(&loop);
  }
  void ask(Instruction &value) {
    const SCEV *expression = evolution.getSCEV(&value);
    (void)evolution.getUnsignedRange(expression);
    (void)evolution.getSignedRange(expression);
  }
  void forget(const Loop &loop) { evolution.forgetLoop(&loop); }

private:
  AssumptionCache assumptions;
  ScalarEvolution evolution;
};

template <class Work> double seconds(Work work) {
  auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + 1e-9 * static_cast<double>(time.tv_nsec);
  };
  double start = now();
  work();
  return now() - start;
}

/// The part of the standard query set that is about one loop and those inside it.
struct Nest {
  explicit Nest(const Loop &loop) : loops(loop.getLoopsInPreorder()) {
    for (BasicBlock *block : loop.blocks())
      for (Instruction &value : *block)
        if (value.getType()->isIntOrPtrTy() && !isa<CmpInst>(value))
          values.push_back(&value);
  }

  SmallVector<const Loop *, 4> loops;
  std::vector<Instruction *> values;
};

template <class Engine, class Questions> void ask(Engine &engine, const Questions &questions) {
  for (const Loop *loop : questions.loops)
    engine.ask(*loop);
  for (Instruction *value : questions.values)
    engine.ask(*value);
}

struct Times {
  double querySet = 0;
  double forgetting = 0;
};

template <class Engine> void measure(const adapter::Subject &subject, Times &times) {
  std::vector<Nest> nests;
  for (const Loop *loop : subject.loops)
    nests.emplace_back(*loop);
  times.querySet += seconds([&] {
    Engine engine(subject);
    ask(engine, subject);
  });
  Engine engine(subject);
  ask(engine, subject);
  times.forgetting += seconds([&] {
    for (const Nest &nest : nests) {
      engine.forget(*nest.loops[0]);
      ask(engine, nest);
    }
  });
}

/// The seconds to change a flag in the middle one of so many loops, forget it and ask again.
double secondsForOneEdit(unsigned loops) {
  constexpr unsigned edits = 200'000;
  double total = 0;
  harness::forEachSubject(harness::loopsInARow(loops), [&](const adapter::Subject &subject) {
    Native engine(subject);
    ask(engine, subject);
    Nest nest(*subject.loops[loops / 2]);
    Instruction &increment =
        **find_if(nest.values, [](Instruction *value) { return isa<BinaryOperator>(value); });
    total = seconds([&] {
      for (unsigned edit = 0; edit < edits; ++edit) {
        increment.setHasNoSignedWrap(edit % 2 == 0);
        engine.forget(*nest.loops[0]);
        ask(engine, nest);
      }
    });
  });
  return total / edits;
}

} // namespace

int main(int argc, char **argv) {
  Times ours;
  Times theirs;
  size_t functions = 0;
  for (const char *path : ArrayRef(argv + 1, argc - 1))
    harness::forEachSubject(harness::readFile(path), [&](const adapter::Subject &subject) {
      // The second finds the IR in the processor's cache.
      bool oursFirst = ++functions % 2 == 0;
      if (oursFirst)
        measure<Native>(subject, ours);
      measure<Llvm>(subject, theirs);
      if (!oursFirst)
        measure<Native>(subject, ours);
    });
  auto print = [&](const char *what, double Times::*time) {
    fmt::print("{:36} llvm {:7.1f} ms  native {:6.1f} ms  {:4.1f} x\n", what, 1e3 * theirs.*time,
               1e3 * ours.*time, theirs.*time / ours.*time);
  };
  if (functions > 0) {
    print("Standard query set, with tracking", &Times::querySet);
    print("Forgetting each loop, asking again", &Times::forgetting);
  }
  double few = secondsForOneEdit(10);
  double many = secondsForOneEdit(10'000);
  fmt::print("Editing one loop: {:.2f} µs among 10, {:.2f} µs among 10,000: {:.2f} x\n", 1e6 * few,
             1e6 * many, many / few);
}
