// The ways in which the counter of a generated idiom moves, each with the tests that go with it.
//
// Every choice is sometimes made wrongly on purpose: a rule is most likely to be false of a loop
// that is nearly of its family.
#pragma once

#include "worker/check/generate/Draft.h"

#include <functional>

namespace scevtrack::check {

class Motions : public Draft {
protected:
  /// The counter x, and a second one y that most motions leave alone.
  struct State {
    std::string x;
    std::string y;
  };
  struct Motion {
    /// Writes the step, and returns the next values.
    std::function<State(const State &)> step;
    std::vector<const char *> predicates;
    /// Writes what is compared, and returns the two sides. If unset, they are x and `bound`.
    std::function<State(const State &)> sides = nullptr;
  };

  explicit Motions(uint64_t seed) : Draft(seed, 3) {}

  /// Sets the members below too.
  Motion pickMotion();
  std::string apply(const std::string &opcode, const std::string &a, const std::string &b) {
    return define("{} {} {}, {}", opcode, nameOf(Narrow), a, b);
  }
  std::string test(const char *predicate, const std::string &a, const std::string &b) {
    return compare(predicate, {a, Narrow}, {b, Narrow});
  }

  // Invariants.
  State start;
  std::string bound;
  std::string other;

private:
  Motion shrinking();
  Motion growing();
  Motion scanning();
  Motion shiftingByCounter();
  Motion clearing();
  Motion stripMining();
  Motion checkedStepping();
  Motion halving();
  Motion bisecting();
  Motion disguised();
  Motion periodic();
  Motion drifting();
  Motion converging();
  Motion striding();

  std::string flagged(const char *opcode) { return std::string(opcode) + ' ' + wrapFlags(); }
  std::string call(const char *intrinsic, const std::string &a, const std::string &b);
  /// As a select, or as a branch and a phi.
  State choose(const std::string &condition, const State &ifTrue, const State &ifFalse);
  std::string choose(const std::string &condition, const std::string &a, const std::string &b) {
    return choose(condition, State{a, a}, State{b, b}).x;
  }
  std::string unpredictable();
  std::string halve(const std::string &a);
  std::string oneBit() { return std::to_string(1 << below(widthOf(Narrow))); }
  void preferBound(std::initializer_list<const char *> options) {
    bound = chance(75) ? oneOf(options) : bound;
  }
};

} // namespace scevtrack::check
