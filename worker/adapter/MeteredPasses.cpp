#include "worker/adapter/MeteredPasses.h"

#include "worker/adapter/Preparation.h"
#include "worker/adapter/Versions.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Verifier.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

/// Null for a module or a part of the call graph.
template <class Unit> const Function *functionOf(Unit &unit) {
  if (const Loop *loop = unitAs<Loop>(unit))
    return loop->getHeader()->getParent();
  return unitAs<Function>(unit);
}

/// Charges all cost to the innermost pass or analysis that is running. The meter is stopped while
/// the ledger itself works.
class Ledger {
public:
  Ledger(Observer &observer, PipelineOutcome &outcome) : observer(observer), outcome(outcome) {}

  void enter(StringRef pass, const Function *function, function_ref<void()> unmetered = [] {}) {
    if (!frames.empty())
      charge();
    unmetered();
    // Managers and adaptors are templates, and their arguments say nothing of use.
    frames.push_back({&*entryOf(outcome.passes, pass.split('<').first),
                      function && !function->isDeclaration()
                          ? &*entryOf(outcome.functions, function->getName())
                          : nullptr});
    resume();
  }

  void leave(function_ref<void()> unmetered = [] {}) {
    charge();
    unmetered();
    frames.pop_back();
    if (!frames.empty())
      resume();
  }

private:
  using Shares = PipelineOutcome::Shares;
  struct Frame {
    Shares::value_type *pass;
    Shares::value_type *function;
  };

  static Shares::iterator entryOf(Shares &shares, std::string_view name) {
    auto entry = shares.find(name);
    return entry != shares.end() ? entry : shares.emplace(name, Cost()).first;
  }

  void charge() {
    Cost cost = observer.stopMeter();
    frames.back().pass->second += cost;
    if (frames.back().function)
      frames.back().function->second += cost;
  }

  void resume() {
    auto [pass, function] = frames.back();
    if (function)
      observer.begin("running " + pass->first + " on", function->first);
    else
      observer.begin("running " + pass->first);
    observer.startMeter();
  }

  Observer &observer;
  PipelineOutcome &outcome;
  std::vector<Frame> frames;
};

/// LLVM's own -verify-scev does nothing in a build without assertions, so this asks directly. It
/// does so before a pass, when the manager has dropped what the last one did not preserve.
class ScevVerifier {
public:
  ScevVerifier(FunctionAnalysisManager &analyses, Observer &observer)
      : analyses(analyses), observer(observer) {}

  /// `function` is null if any may have changed.
  void noteChange(StringRef pass, const Function *function) {
    // These only pass on what others did.
    if (pass.contains("PassManager") || pass.contains("PassAdaptor"))
      return;
    if (function) {
      unverified[function] = pass;
    } else {
      unverified.clear();
      lastWideChange = pass;
    }
  }

  void verify(const Function &function) {
    const ScalarEvolution *evolution =
        analyses.getCachedResult<ScalarEvolutionAnalysis>(const_cast<Function &>(function));
    StringRef pass =
        std::exchange(unverified.try_emplace(&function, lastWideChange).first->second, "");
    if (!evolution || pass.empty())
      return;
    observer.begin(("verifying ScalarEvolution, after " + pass + ", for").str(),
                   function.getName());
    evolution->verify();
  }

private:
  FunctionAnalysisManager &analyses;
  Observer &observer;
  /// The last pass to change each function since it was verified, or nothing.
  DenseMap<const Function *, StringRef> unverified;
  /// That pass for the functions that have no entry.
  StringRef lastWideChange;
};

void instrument(PassInstrumentationCallbacks &callbacks, Ledger &ledger, ScevVerifier *verifier) {
  callbacks.registerBeforeNonSkippedPassCallback([&, verifier](StringRef pass, auto unit) {
    const Function *function = functionOf(unit);
    ledger.enter(pass, function, [&] {
      if (verifier && function)
        verifier->verify(*function);
    });
  });
  callbacks.registerAfterPassCallback(
      [&, verifier](StringRef pass, auto unit, const PreservedAnalyses &preserved) {
        ledger.leave([&] {
          if (verifier && !preserved.areAllPreserved())
            verifier->noteChange(pass, functionOf(unit));
        });
      });
  callbacks.registerAfterPassInvalidatedCallback(
      [&, verifier](StringRef pass, const PreservedAnalyses &) {
        ledger.leave([&] {
          if (verifier)
            verifier->noteChange(pass, nullptr);
        });
      });
  callbacks.registerBeforeAnalysisCallback(
      [&](StringRef analysis, auto unit) { ledger.enter(analysis, functionOf(unit)); });
  callbacks.registerAfterAnalysisCallback([&](StringRef, const auto &) { ledger.leave(); });
}

} // namespace

void meterPasses(Module &module, const EngineSettings &settings, Observer &observer,
                 PipelineOutcome &outcome) {
  observer.begin("building the pipeline");
  std::unique_ptr<TargetMachine> machine = readyForPasses(module);
  PassInstrumentationCallbacks callbacks;
  PassBuilder builder(machine.get(), PipelineTuningOptions(), std::nullopt, &callbacks);
  LoopAnalysisManager loops;
  FunctionAnalysisManager functions;
  CGSCCAnalysisManager components;
  ModuleAnalysisManager modules;
  builder.registerModuleAnalyses(modules);
  builder.registerCGSCCAnalyses(components);
  builder.registerFunctionAnalyses(functions);
  builder.registerLoopAnalyses(loops);
  builder.crossRegisterProxies(loops, functions, components, modules);
  ModulePassManager passes;
  cantFail(builder.parsePassPipeline(passes, settings.pipeline));

  Ledger ledger(observer, outcome);
  ScevVerifier verifier(functions, observer);
  instrument(callbacks, ledger, settings.verifyScev ? &verifier : nullptr);
  ledger.enter("PassManager", nullptr);
  passes.run(module, modules);
  ledger.leave();
  if (settings.verifyScev)
    for (const Function &function : module)
      verifier.verify(function);

  observer.begin("verifying the pipeline's output");
  if (verifyModule(module, &errs()))
    report_fatal_error("the pipeline's output is not valid IR");
  // As `opt` names it, so that the two outputs can be compared.
  module.setModuleIdentifier("<stdin>");
  raw_string_ostream(outcome.output) << module;
}

} // namespace scevtrack::adapter
