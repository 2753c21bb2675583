#include "worker/adapter/Adapter.h"

#include "worker/adapter/Preparation.h"
#include "worker/adapter/Reader.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/TargetParser/Triple.h>

using namespace llvm;

namespace scevtrack::adapter {

std::optional<std::string> Adapter::configure(const EngineSettings &settings) {
  // LLVM would exit quietly. An abort reaches the worker's crash handler, with the message.
  install_fatal_error_handler([](void *, const char *reason, bool) {
    errs() << "LLVM ERROR: " << reason << '\n';
    std::abort();
  });
  leaveVerificationToReader();
  if (auto complaint = applyLlvmOptions(settings.llvmOptions))
    return "bad LLVM option: " + *complaint;

  passes = settings.passes;
  if (needsPassManager()) {
    LLVMContext context;
    Module empty("empty", context);
    if (auto complaint = runPasses(empty, passes))
      return "bad pass pipeline: " + *complaint;
  }
  return std::nullopt;
}

Outcome Adapter::analyze(const std::string &content, Observer &observer) const {
  observer.begin("reading the module");
  LLVMContext context;
  ReadResult input = read(content, context);
  Outcome outcome;
  outcome.fault = std::move(input.fault);
  for (const std::unique_ptr<Module> &module : input.modules) {
    if (needsPassManager()) {
      observer.begin("running the passes");
      if (auto complaint = runPasses(*module, passes))
        report_fatal_error(Twine(*complaint));
    }
    analyzeModule(*module, observer, outcome);
  }
  observer.begin("freeing the module");
  return outcome;
}

void Adapter::analyzeModule(Module &module, Observer &observer, Outcome &outcome) const {
  TargetLibraryInfoImpl target{Triple(module.getTargetTriple())};
  for (Function &function : module) {
    // The entry block cannot be part of a loop.
    if (function.isDeclaration() || &function.front() == &function.back())
      continue;
    observer.begin("analysing", function.getName());
    DominatorTree dominators(function);
    LoopInfo loopInfo(dominators);
    if (loopInfo.empty())
      continue;
    if (passes == answers::defaultPasses)
      promoteStackSlots(function, dominators);
    TargetLibraryInfo libraries(target, &function);
    Subject subject(function, dominators, loopInfo, libraries);

    uint64_t cost = 0;
    auto metered = [&](auto work) {
      uint64_t start = observer.readMeter();
      work();
      cost += observer.readMeter() - start;
    };
    std::unique_ptr<Analysis> analysis;
    metered([&] { analysis = analyser(subject); });
    Transcript transcript(subject);
    analysis->transcribe(transcript);
    metered([&] { analysis.reset(); });
    outcome.answers.push_back(transcript.take());
    outcome.costs.push_back(cost);
  }
}

} // namespace scevtrack::adapter
