#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace scevtrack::adapter {

/// The function's signature and the loop's blocks, in function order, without debug info. A text of
/// over 64 KiB is cut short.
std::string listLoop(const llvm::Loop &loop);

} // namespace scevtrack::adapter
