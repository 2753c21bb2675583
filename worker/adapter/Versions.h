// All that differs between the LLVM versions that the adapter is compiled against: 16 to 22, and
// the main branch. Main has no version number to go by, so each difference is detected by itself.
#pragma once

#include "proto/answers/Dag.h"

#include <llvm/ADT/Any.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>

#include <optional>

namespace scevtrack::adapter {

/// An operand of a SCEV node: `const SCEV *`, or on main a `SCEVUse`, which converts to one.
using ScevOperand = decltype(std::declval<llvm::SCEV>().operands())::value_type;

/// The no-wrap flags that hold for this use of a node alone.
template <class Operand> uint8_t flagsOfUse(const Operand &operand) {
  if constexpr (requires { operand.getUseNoWrapFlags(); }) {
    auto flags = static_cast<unsigned>(operand.getUseNoWrapFlags());
    return (flags & static_cast<unsigned>(llvm::SCEV::FlagNUW) ? answers::NUW : 0) |
           (flags & static_cast<unsigned>(llvm::SCEV::FlagNSW) ? answers::NSW : 0);
  } else {
    return 0;
  }
}

/// The operator of a kind of node that some versions lack.
template <class Kind = llvm::SCEVTypes> std::optional<answers::Op> versionedOperatorOf(Kind kind) {
  // Since 17.
  if constexpr (requires { Kind::scVScale; })
    if (kind == Kind::scVScale)
      return answers::Op::VScale;
  // Main has replaced the first by the second. Both give a pointer's address.
  if constexpr (requires { Kind::scPtrToInt; })
    if (kind == Kind::scPtrToInt)
      return answers::Op::PtrToInt;
  if constexpr (requires { Kind::scPtrToAddr; })
    if (kind == Kind::scPtrToAddr)
      return answers::Op::PtrToInt;
  return std::nullopt;
}

/// What a pass runs on, if that is a `Wanted`. It comes as an `Any`, or on main an `IRUnitRef`.
template <class Wanted, class Unit> const Wanted *unitAs(Unit &unit) {
  if constexpr (std::is_same_v<Unit, llvm::Any>) {
    const auto *held = llvm::any_cast<const Wanted *>(&unit);
    return held ? *held : nullptr;
  } else {
    return llvm::dyn_cast<Wanted>(unit);
  }
}

} // namespace scevtrack::adapter
