#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace scevtrack::adapter {

/// An exit's test without names, widths, constants or direction, such as `eq(load(i[add]), const)`.
/// `i[add]` is a phi of the header with the operator of its step, and `inv` is defined outside the
/// loop.
std::string sketchExit(const llvm::Loop &loop, const llvm::Instruction &terminator);

} // namespace scevtrack::adapter
