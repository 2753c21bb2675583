// Expressions as text, in the grammar of docs/answers.md.
#pragma once

#include "scevtrack/Answers.h"

#include <llvm/IR/ModuleSlotTracker.h>

namespace scevtrack::scev {

/// For the expressions of one function, whose unnamed values it numbers once.
class Printer {
public:
  explicit Printer(const llvm::Function &function);

  /// `{0,+,1}<nuw><%loop>`, with the flags of a Description.
  std::string expression(Ref expr, Wraps noWrap = 0);
  /// With its type in front where its operands do not show it: `i32 9`.
  std::string count(Ref expr);
  /// `ule(%n, 255)`. Requires a comparison.
  std::string condition(const Condition &comparison);

  llvm::ModuleSlotTracker slots;
};

} // namespace scevtrack::scev
