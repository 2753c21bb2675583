// Gives an answer's expression its value at the current point of an execution.
#pragma once

#include "proto/answers/Dag.h"
#include "worker/check/run/Interpreter.h"

namespace scevtrack::check {

llvm::APInt toInteger(answers::Words words, unsigned width);

class Evaluator {
public:
  /// `symbols` has the value, or the loop's header, for each symbol. Those of loops come first.
  Evaluator(const answers::Dag &dag, llvm::ArrayRef<const llvm::Value *> symbols,
            const Interpreter &machine);

  struct Result {
    Datum datum;
    /// Set if the expression uses what the execution has no value for, such as `undef`.
    bool unknowable = false;
    /// A division by zero or a false flag on the way, or null.
    const char *fault = nullptr;
    bool isFlagFalse = false;
  };
  Result evaluate(answers::NodeId root);
  /// Whether a condition of a predicated count is sure to be true, on entry to that count's loop.
  bool holds(answers::NodeId condition, answers::SymbolId loop, const Datum &count);

private:
  /// The next operand that `id` needs and lacks. Choices are lazy, and so is a step in iteration 0.
  std::optional<answers::NodeId> missingOperand(answers::NodeId id) const;
  Datum compute(answers::NodeId id);
  Datum choose(answers::NodeId id) const;
  llvm::APInt fold(answers::NodeId id);
  llvm::APInt advance(answers::NodeId id);
  void require(bool condition, const char *fault);
  void requireFlag(bool condition, const char *fault);

  const answers::Dag &dag;
  const Interpreter &machine;
  std::vector<std::optional<unsigned>> slots;
  std::vector<Datum> data;
  /// The evaluation in which each node last got its datum.
  std::vector<uint64_t> stamps;
  uint64_t now = 0;
  Result result;
};

} // namespace scevtrack::check
