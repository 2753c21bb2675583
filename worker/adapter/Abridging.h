// Leaves out of a module what no answer depends on.
#pragma once

#include <llvm/IR/Module.h>

#include <set>

namespace scevtrack::adapter {

/// Replaces the body, which need not have been read, with `unreachable`. Callers see no difference.
void hollowOut(llvm::Function &function);

/// Bitcode of the functions `kept` and of what they name, with no debug info but where loops start.
/// Those whose index is not in `whole` are trimmed too. Spoils the module.
std::string abridge(llvm::Module &module, llvm::ArrayRef<llvm::Function *> kept,
                    const std::set<size_t> &whole);

} // namespace scevtrack::adapter
