// Turns a file's bytes into verified IR.
#pragma once

#include "worker/adapter/Engine.h"

#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class Module;
} // namespace llvm

namespace scevtrack::adapter {

struct ReadResult {
  /// Usually one, but split LTO units and `ld -r` put several in a file. Empty on a fault.
  std::vector<std::unique_ptr<llvm::Module>> modules;
  std::optional<InputFault> fault;
};

/// Call once before `read`. LLVM's readers otherwise abort on invalid IR that has debug info.
void leaveVerificationToReader();

bool isInFocus(const llvm::Function &function, const answers::Focus &focus);

/// `content` and `context` must outlive the modules. Functions out of focus may be left hollow.
ReadResult read(const std::string &content, llvm::LLVMContext &context,
                const Request &request = {});

} // namespace scevtrack::adapter
