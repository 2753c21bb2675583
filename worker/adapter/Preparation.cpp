#include "worker/adapter/Preparation.h"

#include <llvm-c/Core.h>
#include <llvm-c/Target.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/Error.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include <mutex>

using namespace llvm;

// Passes are run through LLVM's C API, which changes far less between releases than PassBuilder.
namespace scevtrack::adapter {

std::unique_ptr<TargetMachine> readyForPasses(Module &module) {
  static std::once_flag once;
  std::call_once(once, [] {
    LLVMInitializeAllTargetInfos();
    LLVMInitializeAllTargets();
    LLVMInitializeAllTargetMCs();
  });
  for (Function &function : module)
    function.removeFnAttr(Attribute::OptimizeNone);
  const char *triple = LLVMGetTarget(wrap(&module));
  LLVMTargetRef target = nullptr;
  if (LLVMGetTargetFromTriple(triple, &target, nullptr))
    return nullptr;
  return std::unique_ptr<TargetMachine>(reinterpret_cast<TargetMachine *>(LLVMCreateTargetMachine(
      target, triple, "", "", LLVMCodeGenLevelDefault, LLVMRelocDefault, LLVMCodeModelDefault)));
}

std::optional<std::string> applyLlvmOptions(const std::vector<std::string> &options) {
  std::vector<const char *> arguments{"LLVM"};
  for (const std::string &option : options)
    arguments.push_back(option.c_str());
  std::string complaint;
  raw_string_ostream out(complaint);
  if (cl::ParseCommandLineOptions(static_cast<int>(arguments.size()), arguments.data(), "", &out))
    return std::nullopt;
  return complaint;
}

std::optional<std::string> runPasses(Module &module, const std::string &pipeline) {
  std::unique_ptr<TargetMachine> machine = readyForPasses(module);
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  Error error =
      unwrap(LLVMRunPasses(wrap(&module), pipeline.c_str(),
                           reinterpret_cast<LLVMTargetMachineRef>(machine.get()), options));
  LLVMDisposePassBuilderOptions(options);
  if (error)
    return toString(std::move(error));
  return std::nullopt;
}

std::optional<std::string> checkPasses(const std::string &pipeline) {
  LLVMContext context;
  Module empty("empty", context);
  return runPasses(empty, pipeline);
}

void promoteStackSlots(Function &function, DominatorTree &dominators) {
  // Promoting a slot that held another's address makes that one promotable.
  while (true) {
    SmallVector<AllocaInst *> slots;
    for (Instruction &instruction : function.getEntryBlock())
      if (auto *slot = dyn_cast<AllocaInst>(&instruction); slot && isAllocaPromotable(slot))
        slots.push_back(slot);
    if (slots.empty())
      return;
    PromoteMemToReg(slots, dominators);
  }
}

} // namespace scevtrack::adapter
