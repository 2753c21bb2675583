// A value during execution.
#pragma once

#include <llvm/ADT/APInt.h>

namespace scevtrack::check {

/// An integer, or a pointer as its address. The result of an overflow intrinsic is one bit wider
/// than its sum, with the overflow on top.
struct Datum {
  llvm::APInt bits;
  bool poison = false;
  /// For a pointer, where its object starts. Each is as large as an object can be: half the address
  /// space, or up to its end.
  uint64_t object = 0;

  static Datum poisoned(unsigned width) { return {llvm::APInt::getZero(width), true}; }

  /// Whatever the objects.
  bool operator==(const Datum &other) const {
    return poison == other.poison && (poison || bits == other.bits);
  }
};

} // namespace scevtrack::check
