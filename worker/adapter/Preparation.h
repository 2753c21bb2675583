// Applies the user's LLVM options and pass pipeline.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace llvm {
class DominatorTree;
class Function;
class Module;
class TargetMachine;
} // namespace llvm

namespace scevtrack::adapter {

// These return LLVM's complaint, if it has one.

std::optional<std::string> applyLlvmOptions(const std::vector<std::string> &options);

/// Runs `pipeline` as `opt -passes` would, but on `optnone` functions too.
std::optional<std::string> runPasses(llvm::Module &module, const std::string &pipeline);

std::optional<std::string> checkPasses(const std::string &pipeline);

/// Lets passes work on `optnone` functions, and returns the module's target. That is null if it is
/// unknown, and passes then fall back on generic costs.
std::unique_ptr<llvm::TargetMachine> readyForPasses(llvm::Module &module);

/// What the mem2reg pass does, for one function and without a pass manager.
void promoteStackSlots(llvm::Function &function, llvm::DominatorTree &dominators);

} // namespace scevtrack::adapter
