#include "worker/adapter/Adapter.h"

#include "worker/adapter/Abridging.h"
#include "worker/adapter/Listing.h"
#include "worker/adapter/MeteredPasses.h"
#include "worker/adapter/Preparation.h"
#include "worker/adapter/Reader.h"
#include "worker/check/Auditor.h"

#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>

using namespace llvm;

namespace scevtrack::adapter {

namespace {

/// Every cycle has one. Looking for it is far cheaper than building the dominator tree.
bool hasBackwardBranch(const Function &function) {
  SmallPtrSet<const BasicBlock *, 32> earlier;
  return any_of(function, [&](const BasicBlock &block) {
    earlier.insert(&block);
    return any_of(successors(&block), [&](const BasicBlock *to) { return earlier.contains(to); });
  });
}

/// Of the function that was answered last.
void listFocus(const Subject &subject, const answers::Focus &focus, Outcome &outcome) {
  const answers::Function &function = outcome.answers.back();
  auto headers = focus.find(function.name);
  for (size_t i = 0; headers != focus.end() && i < function.loops.size(); ++i)
    if (std::string header(function.symbol(function.loops[i].header).localName());
        headers->second.contains(header))
      outcome.listings[{function.name, header}] = listLoop(*subject.loops[i]);
}

} // namespace

std::optional<std::string> Adapter::configure(const EngineSettings &wanted) {
  settings = wanted;
  // LLVM would exit quietly. An abort reaches the worker's crash handler, with the message.
  install_fatal_error_handler([](void *, const char *reason, bool) {
    errs() << "LLVM ERROR: " << reason << '\n';
    std::abort();
  });
  leaveVerificationToReader();
  if (auto complaint = applyLlvmOptions(settings.llvmOptions))
    return "bad LLVM option: " + *complaint;

  for (const std::string &passes : {needsPassManager() ? settings.passes : "", settings.pipeline})
    if (auto complaint = passes.empty() ? std::nullopt : checkPasses(passes))
      return "bad pass pipeline: " + *complaint;
  return std::nullopt;
}

bool Adapter::needsPassManager() const {
  return !settings.passes.empty() &&
         (settings.passes != answers::defaultPasses || !settings.pipeline.empty());
}

Outcome Adapter::analyze(const std::string &content, const Request &request,
                         Observer &observer) const {
  observer.begin("reading the module");
  LLVMContext context;
  // Passes and the checker's interpreter look into callees.
  bool needsAll = !request.focus.empty() && (settings.audit || needsPassManager());
  ReadResult input = read(content, context, needsAll ? Request() : request);
  Outcome outcome;
  outcome.fault = std::move(input.fault);
  for (const std::unique_ptr<Module> &module : input.modules) {
    if (needsPassManager()) {
      observer.begin("running the passes");
      if (auto complaint = runPasses(*module, settings.passes))
        report_fatal_error(Twine(*complaint));
    }
    if (!settings.pipeline.empty()) {
      meterPasses(*module, settings, observer,
                  outcome.pipeline ? *outcome.pipeline : outcome.pipeline.emplace());
      continue;
    }
    std::vector<Function *> analysed = analyzeModule(*module, request, observer, outcome);
    if (request.wantsAbridged && input.modules.size() == 1) {
      observer.begin("abridging the module");
      outcome.abridged = abridge(*module, analysed, request.keepWhole);
    }
  }
  observer.begin("freeing the module");
  return outcome;
}

std::vector<Function *> Adapter::analyzeModule(Module &module, const Request &request,
                                               Observer &observer, Outcome &outcome) const {
  TargetLibraryInfoImpl target{Triple(module.getTargetTriple())};
  unsigned instructions = settings.audit ? module.getInstructionCount() : 0;
  std::vector<Function *> analysed;
  size_t definitions = 0;
  for (Function &function : module) {
    definitions += !function.isDeclaration();
    if (!isInFocus(function, request.focus) || !hasBackwardBranch(function))
      continue;
    observer.begin("analysing", function.getName());
    DominatorTree dominators(function);
    LoopInfo loopInfo(dominators);
    if (loopInfo.empty())
      continue;
    // In an abridged copy, a slot may only seem not to escape.
    if (settings.passes == answers::defaultPasses && !request.isAbridged)
      promoteStackSlots(function, dominators);
    TargetLibraryInfo libraries(target, &function);
    Subject subject(function, dominators, loopInfo, libraries);
    if (request.isAbridged)
      subject.namer = Namer(function);

    Cost cost;
    auto metered = [&](auto work) {
      observer.startMeter();
      work();
      cost += observer.stopMeter();
    };
    std::unique_ptr<Analysis> analysis;
    metered([&] { analysis = analyser(subject); });
    Transcript transcript(subject);
    analysis->transcribe(transcript);
    metered([&] { analysis.reset(); });
    outcome.answers.push_back(transcript.take());
    outcome.costs.push_back(cost);
    outcome.positions.push_back(definitions - 1);
    analysed.push_back(&function);
    if (!settings.audit) {
      listFocus(subject, request.focus, outcome);
      continue;
    }
    observer.begin("checking", function.getName());
    if (auto audit = check::audit(analyser, subject, *settings.audit, request.focus, instructions))
      outcome.audits.emplace(outcome.answers.size() - 1, std::move(*audit));
  }
  return analysed;
}

} // namespace scevtrack::adapter
