// The parts of the IR that LLVM 16 lacks, read in a way that compiles against any version.
// Versions.h does the same for ScalarEvolution and the pass manager.
#pragma once

#include <llvm/IR/ConstantRange.h>

#include <optional>

namespace scevtrack::adapter {

/// Of an argument, or of a call's result. Since 19.
template <class Value> std::optional<llvm::ConstantRange> rangeAttributeOf(const Value &value) {
  if constexpr (requires { value.getRange(); })
    return value.getRange();
  else
    return std::nullopt;
}

struct GepFlags {
  bool nusw;
  bool nuw;
};

/// Before 19 there is only `inbounds`, which implies `nusw`.
template <class Gep> GepFlags flagsOf(const Gep &gep) {
  if constexpr (requires { gep.hasNoUnsignedSignedWrap(); })
    return {gep.hasNoUnsignedSignedWrap(), gep.hasNoUnsignedWrap()};
  else
    return {gep.isInBounds(), false};
}

} // namespace scevtrack::adapter
