// A value during execution.
#pragma once

#include <llvm/ADT/APInt.h>

namespace scevtrack::check {

/// An integer, or a pointer as its address. The result of an overflow intrinsic is one bit wider
/// than its sum, with the overflow on top.
struct Datum {
  llvm::APInt bits;
  bool poison = false;

  static Datum poisoned(unsigned width) { return {llvm::APInt::getZero(width), true}; }

  bool operator==(const Datum &other) const {
    return poison == other.poison && (poison || bits == other.bits);
  }
};

} // namespace scevtrack::check
