// A value during execution.
#pragma once

#include <llvm/ADT/APInt.h>

#include <optional>

namespace scevtrack::check {

/// An integer, or a pointer as its address. The result of an overflow intrinsic is one bit wider
/// than its sum, with the overflow on top.
struct Datum {
  llvm::APInt bits;
  bool poison = false;
  /// For a pointer, where its object starts.
  uint64_t object = 0;
  /// If none, it is as large as an object can be: half the address space, or up to its end.
  std::optional<uint64_t> size = std::nullopt;

  /// For a pointer: whether so many bytes from it are in its object.
  bool isInBounds(uint64_t bytes = 0) const {
    llvm::APInt start(bits.getBitWidth(), object);
    llvm::APInt offset = bits - start;
    return bits.uge(start) && !offset.isNegative() &&
           (!size || (bytes <= *size && offset.ule(*size - bytes)));
  }

  static Datum poisoned(unsigned width) { return {llvm::APInt::getZero(width), true}; }

  /// Whatever the objects.
  bool operator==(const Datum &other) const {
    return poison == other.poison && (poison || bits == other.bits);
  }
};

} // namespace scevtrack::check
