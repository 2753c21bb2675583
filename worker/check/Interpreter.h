// Executes one function on integers and pointers, with poison and undefined behaviour.
//
// Memory and other functions are not modelled. A load or a call gives an arbitrary value, within
// what its attributes and metadata allow, and a call that need not return sometimes does not.
#pragma once

#include "worker/adapter/Subject.h"
#include "worker/check/Datum.h"

#include <random>

namespace scevtrack::check {

using Random = std::mt19937_64;

/// Mostly numbers at which something happens: near 0, near the ends, and powers of two.
llvm::APInt arbitrary(Random &random, unsigned width);

enum class Ending : uint8_t {
  Returned,
  /// A call did not return.
  Stalled,
  /// A loop came back to a state that it had been in, so it can go round for ever.
  Endless,
  /// Nothing can be concluded from these two.
  Undefined,
  OutOfSteps,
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

  explicit Interpreter(const adapter::Subject &subject);

  /// What the function has that cannot be executed, or null.
  const llvm::Value *obstacle() const { return unsupported; }

  /// The total width of the arguments.
  unsigned argumentBits() const;

  /// Requires no obstacle. The arguments are the bits of `packed`, the first lowest, or else
  /// arbitrary.
  Ending run(Random &random, Listener &listener, std::optional<uint64_t> packed);

  /// Each argument, instruction and constant that the function uses has a slot.
  std::optional<unsigned> slotOf(const llvm::Value &value) const;
  unsigned slotCount() const { return data.size(); }
  /// The latest value.
  const Datum &operator[](unsigned slot) const { return data[slot]; }
  /// The backedges that a loop has taken since it was last entered.
  uint64_t iteration(unsigned loop) const { return visits[loop].backedges; }

private:
  struct Step {
    const llvm::Instruction *instruction;
    unsigned slot;
    llvm::SmallVector<unsigned, 3> operands;
    bool isOperation;
  };
  struct Block {
    llvm::SmallVector<Step, 2> phis;
    std::vector<Step> steps;
    const llvm::Loop *loop = nullptr;
  };
  /// The current or the last entry into a loop.
  struct Visit {
    uint64_t backedges = 0;
    /// The header's phis when `backedges` was last a power of two, and the interactions by then.
    llvm::SmallVector<Datum, 4> remembered;
    uint64_t interactions = 0;
  };

  unsigned addSlot(const llvm::Value &value);
  Datum invent(const llvm::Value &value);
  const Datum &read(unsigned slot);
  std::optional<Ending> arrive(const llvm::BasicBlock *from, const llvm::BasicBlock &to);
  std::optional<Ending> noteBackedge(const Block &header);
  std::optional<Ending> execute(const Step &step);
  std::optional<Ending> call(const Step &step);
  /// Null for undefined behaviour.
  const llvm::BasicBlock *successor(const Step &terminator);
  Ending abandon(const llvm::Loop *loop, Ending ending);

  const adapter::Subject &subject;
  const llvm::Value *unsupported = nullptr;
  llvm::DenseMap<const llvm::Value *, unsigned> slots;
  std::vector<const llvm::Value *> values;
  llvm::DenseMap<const llvm::BasicBlock *, Block> blocks;
  llvm::DenseMap<const llvm::Loop *, unsigned> loopIndices;

  std::vector<Datum> data;
  std::vector<Visit> visits;
  /// Volatile accesses and calls so far, which count as progress.
  uint64_t interactions = 0;
  Random *random = nullptr;
  Listener *listener = nullptr;
};

} // namespace scevtrack::check
