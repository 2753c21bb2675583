#include "scevtrack/Passes.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Passes/PassBuilder.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

struct PrinterPass : PassInfoMixin<PrinterPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    // errs() has no buffer.
    buffer_ostream out(errs());
    printAnswers(analyses.getResult<EvolutionAnalysis>(function), function,
                 analyses.getResult<LoopAnalysis>(function), out);
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

struct VerifierPass : PassInfoMixin<VerifierPass> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    if (!analyses.getResult<EvolutionAnalysis>(function).verify(errs()))
      reportFatalInternalError("scevtrack's results are out of date");
    return PreservedAnalyses::all();
  }
  static bool isRequired() { return true; }
};

bool parsePass(StringRef name, FunctionPassManager &passes,
               ArrayRef<PassBuilder::PipelineElement>) {
  if (name == "print<scevtrack>")
    passes.addPass(PrinterPass());
  else if (name == "verify<scevtrack>")
    passes.addPass(VerifierPass());
  else
    return parseAnalysisUtilityPasses<EvolutionAnalysis>("scevtrack", name, passes);
  return true;
}

} // namespace

AnalysisKey EvolutionAnalysis::Key;

EvolutionAnalysis::Result EvolutionAnalysis::run(Function &function,
                                                 FunctionAnalysisManager &analyses) {
  return {function, analyses.getResult<DominatorTreeAnalysis>(function),
          analyses.getResult<LoopAnalysis>(function)};
}

bool EvolutionAnalysis::Result::invalidate(Function &function, const PreservedAnalyses &preserved,
                                           FunctionAnalysisManager::Invalidator &others) {
  auto checker = preserved.getChecker<EvolutionAnalysis>();
  return !(checker.preserved() || checker.preservedSet<AllAnalysesOn<Function>>()) ||
         others.invalidate<DominatorTreeAnalysis>(function, preserved) ||
         others.invalidate<LoopAnalysis>(function, preserved);
}

void registerPasses(PassBuilder &builder) {
  builder.registerAnalysisRegistrationCallback([](FunctionAnalysisManager &analyses) {
    analyses.registerPass([] { return EvolutionAnalysis(); });
  });
  builder.registerPipelineParsingCallback(parsePass);
}

} // namespace scevtrack::scev
