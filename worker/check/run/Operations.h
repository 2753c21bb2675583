// What each instruction without effects computes, by the LangRef.
#pragma once

#include "worker/check/run/Datum.h"

#include <llvm/IR/Instructions.h>

namespace scevtrack::check {

using Operands = llvm::ArrayRef<const Datum *>;

// APInt's own names for these differ between the LLVM versions that this is compiled against.
unsigned leadingZerosIn(const llvm::APInt &a);
unsigned trailingZerosIn(const llvm::APInt &a);
unsigned onesIn(const llvm::APInt &a);

/// Whether `operate` knows this instruction, where its types are modelled.
bool isOperation(const llvm::Instruction &instruction);

/// None for undefined behaviour. `width` is that of the result.
std::optional<Datum> operate(const llvm::Instruction &instruction, Operands operands,
                             unsigned width);

/// FloatOperations.cpp: an instruction that takes or gives floating point, on numbers.
Datum operateOnFloats(const llvm::Instruction &instruction, Operands operands, unsigned width);

} // namespace scevtrack::check
