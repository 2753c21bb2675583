// Executes one function, with poison and undefined behaviour. Nothing of it runs natively.
//
// Memory and other functions are not modelled, apart from the bounds of objects and the contents of
// constants. A load or a call gives an arbitrary value, within what its attributes and metadata
// allow, and a call that need not return sometimes does not.
#pragma once

#include "worker/check/run/Program.h"

#include <llvm/ADT/BitVector.h>

namespace scevtrack::check {

enum class Ending : uint8_t {
  Returned,
  /// A call did not return.
  Stalled,
  /// A loop came back to a state that it had been in, so it can go round for ever.
  Endless,
  // Nothing can be concluded from the rest.
  Undefined,
  OutOfSteps,
  /// It had to decide by an unknown value.
  Unmodelled,
  /// It left the way to its goal.
  Strayed,
  /// A loop went round more often than its script allows.
  Runaway,
};

inline bool isConclusive(Ending ending) { return ending <= Ending::Endless; }

/// Decides all that is arbitrary in an execution, so that it can be repeated and varied.
struct Script {
  Script(uint64_t seed, bool isTame = false) : seed(seed), isTame(isTame) {}

  uint64_t seed;
  /// See Domain::draw.
  bool isTame;
  /// Values that replace the seed's, by slot and by how often that slot had a value before.
  llvm::DenseMap<std::pair<unsigned, unsigned>, Datum> chosen;
};

/// A loop that an execution is to enter and leave. No call stalls before that, and all do after.
struct Goal {
  unsigned loop;
  /// The blocks from which it can still be reached.
  llvm::BitVector onTheWay;
  /// The loops that may go round more than a few times.
  llvm::BitVector unlimited;
};

class Interpreter {
public:
  /// Loops are given by their index in Subject::loops.
  class Listener {
  public:
    virtual ~Listener() = default;

    virtual void computed(unsigned slot) = 0;
    virtual void entering(unsigned loop) = 0;
    /// By an edge.
    virtual void left(unsigned loop) = 0;
    /// The execution ends inside the loop, which is the one that is endless, or is around the
    /// trouble.
    virtual void abandoned(unsigned loop, bool isEndless) = 0;
  };

  /// How a run went.
  struct Trail {
    Ending ending = Ending::OutOfSteps;
    size_t steps = 0;
    /// Where it ended, and the slot whose value is to blame if that was not conclusive.
    unsigned block = 0;
    unsigned culprit = 0;
    bool enteredGoal = false;
    bool leftGoal = false;
    /// The blocks that have chosen between successors, the latest last.
    std::vector<unsigned> forks;
  };

  explicit Interpreter(const Program &program);

  /// The result lasts until the next run.
  const Trail &run(const Script &script, Listener *listener, const Goal *goal = nullptr);

  /// The latest value.
  const Datum &operator[](unsigned slot) const { return data[slot]; }
  /// How many values have been invented for a slot in this run.
  unsigned inventions(unsigned slot) const { return invented[slot]; }
  /// The slot from which a phi took its latest value.
  unsigned sourceOf(unsigned phi) const { return sources[phi]; }
  /// The backedges that a loop has taken since it was last entered.
  uint64_t iteration(unsigned loop) const { return visits[loop].backedges; }

  const Program &program;

private:
  using Slot = Program::Slot;
  /// Whether the run goes on. If not, `trail` says why.
  using GoesOn = bool;

  /// The current or the last entry into a loop.
  struct Visit {
    uint64_t backedges = 0;
    /// The header's phis when `backedges` was last a power of two, and these two counts by then.
    llvm::SmallVector<Datum, 4> remembered;
    uint64_t interactions = 0;
    uint64_t choices = 0;
  };

  GoesOn end(Ending ending, unsigned culprit = 0);
  /// Ends the run unless the slot holds a number.
  GoesOn requireNumber(unsigned slot);
  Random randomFor(unsigned slot) const;
  void invent(unsigned slot);
  const Datum &read(unsigned slot);

  GoesOn arrive(const Program::Block *from, const Program::Block &to);
  GoesOn noteBackedge(const Program::Block &header);
  GoesOn execute(unsigned slot);
  /// Sets `trail.block`.
  GoesOn branch(const Program::Block &block);

  // Effects.cpp
  void allocate(unsigned slot);
  GoesOn access(unsigned slot);
  GoesOn call(unsigned slot);
  GoesOn assume(const Slot &step);
  GoesOn passArguments(const Slot &step);
  Datum fold(const Slot &step, unsigned width) const;

  std::vector<Datum> data;
  std::vector<unsigned> invented;
  std::vector<unsigned> sources;
  std::vector<Visit> visits;
  /// Volatile accesses and calls so far, which count as progress; and invented values.
  uint64_t interactions = 0;
  uint64_t choices = 0;
  Trail trail;

  const Script *script = nullptr;
  Listener *listener = nullptr;
  const Goal *goal = nullptr;
};

} // namespace scevtrack::check
