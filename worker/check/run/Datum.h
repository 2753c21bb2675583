// A value during execution.
#pragma once

#include <llvm/ADT/APInt.h>

#include <optional>

namespace llvm {
class GlobalVariable;
}

namespace scevtrack::check {

/// An integer, a pointer as its address, or a floating-point number as its bits. The result of an
/// overflow intrinsic is one bit wider than its sum, with the overflow on top.
struct Datum {
  llvm::APInt bits;
  bool poison = false;
  /// It comes from something that is not modelled, such as a vector. Nothing may rest on it.
  bool unknown = false;

  /// For a pointer, where its object starts.
  uint64_t object = 0;
  /// If none, it is as large as an object can be: half the address space, or up to its end.
  std::optional<uint64_t> size = std::nullopt;
  /// Set if the object is a constant whose contents are known.
  const llvm::GlobalVariable *contents = nullptr;

  static Datum poisoned(unsigned width) { return {llvm::APInt::getZero(width), true}; }
  static Datum unmodelled(unsigned width) { return {llvm::APInt::getZero(width), false, true}; }
  static Datum null(unsigned width) { return {llvm::APInt::getZero(width), false, false, 0, 0}; }

  bool isNumber() const { return !poison && !unknown; }

  /// For a pointer: whether so many bytes from it are in its object.
  bool isInBounds(uint64_t bytes = 0) const {
    llvm::APInt start(bits.getBitWidth(), object);
    llvm::APInt offset = bits - start;
    return bits.uge(start) && !offset.isNegative() &&
           (!size || (bytes <= *size && offset.ule(*size - bytes)));
  }

  /// Whatever the objects. What is unknown equals nothing.
  bool operator==(const Datum &other) const {
    return !unknown && !other.unknown && poison == other.poison && (poison || bits == other.bits);
  }
};

/// The low bits of `value`, or `value` with its sign extended.
inline llvm::APInt bitsOf(unsigned width, uint64_t value) {
  return llvm::APInt(64, value).sextOrTrunc(width);
}

} // namespace scevtrack::check
