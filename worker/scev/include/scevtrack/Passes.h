// The engine in LLVM's new pass manager.
#pragma once

#include "scevtrack/Evolution.h"

#include <llvm/IR/PassManager.h>

namespace llvm {
class PassBuilder;
}

namespace scevtrack::scev {

/// A pass that gives notice of its edits, and preserves the dominator tree and the loops, may
/// preserve this too. After any other pass it is dropped.
class EvolutionAnalysis : public llvm::AnalysisInfoMixin<EvolutionAnalysis> {
public:
  struct Result : Evolution {
    using Evolution::Evolution;
    static bool invalidate(llvm::Function &function, const llvm::PreservedAnalyses &preserved,
                           llvm::FunctionAnalysisManager::Invalidator &others);
  };

  static Result run(llvm::Function &function, llvm::FunctionAnalysisManager &analyses);

private:
  friend AnalysisInfoMixin<EvolutionAnalysis>;
  // NOLINTNEXTLINE(readability-identifier-naming): LLVM looks for this name.
  static llvm::AnalysisKey Key;
};

/// Writes every answer about a function, in the layout of LLVM's `print<scalar-evolution>`.
void printAnswers(Queries &queries, const llvm::Function &function, const llvm::LoopInfo &loops,
                  llvm::raw_ostream &out);

/// Registers the analysis, and the passes `print<scevtrack>`, `verify<scevtrack>`,
/// `require<scevtrack>` and `invalidate<scevtrack>`.
void registerPasses(llvm::PassBuilder &builder);

} // namespace scevtrack::scev
