// The bare peer: LLVM's ScalarEvolution called directly, sharing no code with the product.
//
//   llvm-baseline [--loops] FILE...
//
// It asks the standard query set and prints one JSON object of totals. With --loops it first prints
// a tab-separated line for each loop: file, function, constant maximum, exact count.
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>
#include <llvm/IRReader/IRReader.h>
#include <llvm/Support/JSON.h>
#include <llvm/Support/SourceMgr.h>
#include <llvm/TargetParser/Triple.h>

#include <ctime>
#include <map>

using namespace llvm;

namespace {

using Totals = std::map<std::string, double>;

template <class Work> double threadSecondsOf(Work work) {
  auto now = [] {
    timespec time{};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
    return static_cast<double>(time.tv_sec) + static_cast<double>(time.tv_nsec) * 1e-9;
  };
  double start = now();
  work();
  return now() - start;
}

bool known(const SCEV *answer) { return !isa<SCEVCouldNotCompute>(answer); }

void print(const SCEV *answer) {
  // LLVM prints a DAG as a tree, which can be exponential.
  constexpr unsigned largestPrinted = 500;
  outs() << '\t';
  if (answer->getExpressionSize() > largestPrinted)
    outs() << "<large>";
  else if (known(answer))
    outs() << *answer;
}

void askStandardQueries(ScalarEvolution &evolution, ArrayRef<Loop *> loops,
                        ArrayRef<Instruction *> values) {
  for (const Loop *loop : loops) {
    evolution.getBackedgeTakenCount(loop);
    evolution.getConstantMaxBackedgeTakenCount(loop);
    evolution.getSymbolicMaxBackedgeTakenCount(loop);
    evolution.getSmallConstantTripMultiple(loop);
  }
  for (Instruction *value : values) {
    const SCEV *expression = evolution.getSCEV(value);
    (void)evolution.getUnsignedRange(expression);
    (void)evolution.getSignedRange(expression);
  }
}

void analyse(Function &function, TargetLibraryInfoImpl &target, bool listLoops, Totals &totals) {
  DominatorTree dominators(function);
  LoopInfo loopInfo(dominators);
  if (loopInfo.empty())
    return;
  TargetLibraryInfo libraries(target, &function);
  AssumptionCache assumptions(function);
  SmallVector<Loop *, 4> loops = loopInfo.getLoopsInPreorder();
  std::vector<Instruction *> values;
  for (BasicBlock &block : function)
    if (loopInfo.getLoopFor(&block))
      for (Instruction &instruction : block)
        if (instruction.getType()->isIntOrPtrTy() && !isa<CmpInst>(instruction))
          values.push_back(&instruction);

  std::unique_ptr<ScalarEvolution> evolution;
  totals["analysis_seconds"] += threadSecondsOf([&] {
    evolution =
        std::make_unique<ScalarEvolution>(function, libraries, assumptions, dominators, loopInfo);
    askStandardQueries(*evolution, loops, values);
  });
  for (const Loop *loop : loops) {
    const SCEV *exact = evolution->getBackedgeTakenCount(loop);
    const SCEV *maximum = evolution->getConstantMaxBackedgeTakenCount(loop);
    totals["loops"] += 1;
    totals["exact"] += known(exact);
    totals["constant_max"] += known(maximum);
    totals["symbolic_max"] += known(evolution->getSymbolicMaxBackedgeTakenCount(loop));
    if (listLoops) {
      outs() << function.getParent()->getModuleIdentifier() << '\t' << function.getName();
      print(maximum);
      print(exact);
      outs() << '\n';
    }
  }
  totals["values"] += static_cast<double>(values.size());
  totals["recurrences"] += static_cast<double>(count_if(
      values, [&](Instruction *value) { return isa<SCEVAddRecExpr>(evolution->getSCEV(value)); }));
  totals["analysis_seconds"] += threadSecondsOf([&] { evolution.reset(); });
}

} // namespace

int main(int argc, char **argv) {
  bool listLoops = false;
  Totals totals;
  for (StringRef argument : ArrayRef(argv + 1, argc - 1)) {
    if (argument == "--loops") {
      listLoops = true;
      continue;
    }
    LLVMContext context;
    SMDiagnostic error;
    std::unique_ptr<Module> module = parseIRFile(argument, error, context);
    if (!module)
      continue;
    totals["modules"] += 1;
    TargetLibraryInfoImpl target{Triple(module->getTargetTriple())};
    for (Function &function : *module)
      if (!function.isDeclaration())
        analyse(function, target, listLoops, totals);
  }
  json::Object object;
  for (const auto &[name, total] : totals)
    object[name] = total;
  outs() << json::Value(std::move(object)) << '\n';
}
