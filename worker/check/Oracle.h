// Holds an engine's claims about a function against executions of it.
#pragma once

#include "worker/adapter/Analysis.h"
#include "worker/check/Referee.h"

namespace scevtrack::check {

/// Asks the standard query set, and also about the values outside loops, which it adds to
/// `subject`.
Claims
askEngine(llvm::function_ref<std::unique_ptr<adapter::Analysis>(const adapter::Subject &)> analyser,
          adapter::Subject &subject);

struct Effort {
  /// Executions on arbitrary values. All arguments are tried too, if they are few.
  unsigned attempts = 0;
  /// For each loop that those leave out, the interpreter's steps to spend on finding a way in.
  size_t steering = 0;
  /// For each loop, whether to steer into it. Empty means all.
  std::vector<bool> isWanted = {};
};

struct Verdict {
  /// The first false claim of each kind. None rests on an execution that has undefined behaviour,
  /// was cut short, or depended on something that is not modelled.
  std::vector<answers::Refutation> refutations;
  /// The executions that count, and what they did for each loop.
  unsigned executions = 0;
  std::vector<answers::Coverage> coverage;
  /// The loops whose predicated counts were put to the test.
  llvm::BitVector predicated;

  size_t checkedLoops() const { return llvm::count(coverage, answers::Coverage::Checked); }
};

Verdict judge(const adapter::Subject &subject, const Claims &claims, uint64_t seed,
              const Effort &effort);

} // namespace scevtrack::check
