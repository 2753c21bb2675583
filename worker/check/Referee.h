// Holds an engine's claims against one execution, as it happens.
#pragma once

#include "proto/answers/Findings.h"
#include "worker/check/Evaluator.h"

namespace scevtrack::check {

/// An engine's answers, with the IR behind their symbols.
struct Claims {
  answers::Function answers;
  std::vector<const llvm::Value *> symbols;
};

class Referee final : public Interpreter::Listener {
public:
  Referee(const Claims &claims, const Interpreter &machine);

  /// Forgets the last execution.
  void reset();
  /// Looks for what is false without any execution: a count that uses what comes after its loop.
  void checkAvailability();

  /// The first false claim of each kind.
  std::vector<answers::Refutation> refutations;
  llvm::BitVector entered;
  /// The loops that were entered while the conditions of their predicated counts held.
  llvm::BitVector predicated;

private:
  using Claim = answers::Claim;
  struct Promise {
    Claim claim;
    answers::NodeId count;
    Datum value;
  };

  void computed(unsigned slot) override;
  void entering(unsigned loop) override;
  void left(unsigned loop) override;
  void abandoned(unsigned loop, bool isEndless) override;

  bool conditionsHold(const answers::Loop &loop);
  void refute(Claim claim, uint32_t subject, answers::NodeId expression, const llvm::Twine &event);

  const Claims &claims;
  const answers::Function &answers;
  const Interpreter &machine;
  Evaluator evaluator;
  /// By slot: the index in `answers.values`, and how often it has been looked at in this execution.
  std::vector<std::optional<uint32_t>> valueAt;
  std::vector<uint32_t> looks;
  /// For each loop, its counts as they were on entry.
  std::vector<llvm::SmallVector<Promise, 3>> promises;
};

std::string spell(const Datum &datum);

} // namespace scevtrack::check
