// A worked example of the library. It makes a program check its own loop counts as it runs:
//
//   check-counts program.ll > checked.ll
//
// Each time that a counted loop is left, the new program calls a function that you supply:
//
//   void loop_left(bool conditions_held, uint64_t predicted, uint64_t taken);
#include <scevtrack/Expander.h>
#include <scevtrack/Passes.h>

#include <llvm/IR/IRBuilder.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>

using namespace llvm;
namespace scev = scevtrack::scev;

namespace {

/// A phi that counts the backedges which the loop really takes.
Value *addCounter(const Loop &loop) {
  IRBuilder<> builder(loop.getHeader(), loop.getHeader()->begin());
  PHINode *taken = builder.CreatePHI(builder.getInt64Ty(), 2, "taken");
  builder.SetInsertPoint(loop.getLoopLatch()->getTerminator());
  taken->addIncoming(builder.getInt64(0), loop.getLoopPreheader());
  taken->addIncoming(builder.CreateAdd(taken, builder.getInt64(1)), loop.getLoopLatch());
  return taken;
}

void check(const Loop &loop, scev::Evolution &evolution, const DominatorTree &dominators) {
  scev::PredicatedCount count = evolution.predicatedCount(loop);
  if (!count.exact || !loop.isLoopSimplifyForm())
    return;

  // Expanded code has no effects, so the engine needs no notice of it.
  Instruction &before = *loop.getLoopPreheader()->getTerminator();
  scev::Expander expander(dominators);
  Value *holds = expander.expand(count.conditions, before);
  Value *predicted = expander.expand(count.exact, before);
  if (!holds || !predicted)
    return;
  IRBuilder<> builder(&before);
  predicted = builder.CreateZExtOrTrunc(predicted, builder.getInt64Ty());
  holds = builder.CreateZExt(holds, builder.getInt8Ty());
  Value *taken = addCounter(loop);

  FunctionCallee report = before.getModule()->getOrInsertFunction(
      "loop_left", builder.getVoidTy(), holds->getType(), predicted->getType(), taken->getType());
  SmallVector<BasicBlock *> exits;
  loop.getUniqueExitBlocks(exits);
  for (BasicBlock *exit : exits) {
    builder.SetInsertPoint(exit->getFirstInsertionPt());
    // A call does have effects: an enclosing loop may now be allowed to run for ever.
    evolution.forget({builder.CreateCall(report, {holds, predicted, taken})});
  }
}

struct CheckCounts : PassInfoMixin<CheckCounts> {
  static PreservedAnalyses run(Function &function, FunctionAnalysisManager &analyses) {
    scev::Evolution &evolution = analyses.getResult<scev::EvolutionAnalysis>(function);
    for (const Loop *loop : analyses.getResult<LoopAnalysis>(function).getLoopsInPreorder())
      check(*loop, evolution, analyses.getResult<DominatorTreeAnalysis>(function));

    PreservedAnalyses preserved = PreservedAnalyses::allInSet<CFGAnalyses>();
    preserved.preserve<scev::EvolutionAnalysis>();
    return preserved;
  }
};

} // namespace

int main(int argc, char **argv) {
  LLVMContext context;
  SMDiagnostic error;
  std::unique_ptr<Module> module = parseIRFile(argc > 1 ? argv[1] : "-", error, context);
  if (!module) {
    error.print("check-counts", errs());
    return 2;
  }

  PassBuilder builder;
  scev::registerPasses(builder);
  FunctionAnalysisManager analyses;
  builder.registerFunctionAnalyses(analyses);
  FunctionPassManager passes;
  passes.addPass(LoopSimplifyPass());
  passes.addPass(CheckCounts());
  cantFail(builder.parsePassPipeline(passes, "verify<scevtrack>"));
  for (Function &function : *module)
    if (!function.isDeclaration())
      passes.run(function, analyses);
  outs() << *module;
}
