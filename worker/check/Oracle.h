// Holds an engine's claims about a function against executions of it.
#pragma once

#include "worker/adapter/Analysis.h"

#include <llvm/ADT/BitVector.h>

namespace scevtrack::check {

/// An engine's answers, with the IR behind their symbols.
struct Claims {
  answers::Function answers;
  std::vector<const llvm::Value *> symbols;
};

/// Asks the standard query set, and also about the values outside loops.
Claims
askEngine(llvm::function_ref<std::unique_ptr<adapter::Analysis>(const adapter::Subject &)> analyser,
          adapter::Subject &subject);

struct Verdict {
  /// The first false claim, with the arguments that show it. It never rests on an execution that
  /// has undefined behaviour or that was cut short.
  std::optional<std::string> finding;
  /// What could not be executed. If set, nothing was checked.
  const llvm::Value *obstacle = nullptr;
  /// Executions that count, and the loops that at least one of them entered.
  unsigned executions = 0;
  llvm::BitVector entered;
  /// Those of them whose predicated counts were put to the test.
  llvm::BitVector predicated;
};

/// Tries all arguments if they are few, and `attempts` arbitrary ones in any case.
Verdict judge(const adapter::Subject &subject, const Claims &claims, uint64_t seed,
              unsigned attempts);

} // namespace scevtrack::check
