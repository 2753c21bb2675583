// The LangRef's meaning of each operation that has no effect but its result. It shares no code with
// any engine, and none with LLVM's constant folder.
#pragma once

#include "worker/check/Datum.h"

#include <llvm/IR/Instruction.h>

namespace scevtrack::check {

bool isOperation(const llvm::Instruction &instruction);

/// None for undefined behaviour. `width` is that of the result.
std::optional<Datum> operate(const llvm::Instruction &instruction,
                             llvm::ArrayRef<const Datum *> operands, unsigned width);

} // namespace scevtrack::check
