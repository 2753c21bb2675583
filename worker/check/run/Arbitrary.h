// Values for what an execution does not compute: arguments, loads and the results of calls.
#pragma once

#include "worker/check/run/Datum.h"

#include <llvm/IR/ConstantRange.h>
#include <llvm/IR/DataLayout.h>

namespace scevtrack::check {

/// SplitMix64. It costs nothing to seed, so each value can have a stream of its own, and changing
/// one leaves the others as they were.
class Random {
public:
  explicit Random(uint64_t seed) : state(seed) {}

  uint64_t next() {
    uint64_t z = state += 0x9e3779b97f4a7c15;
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9;
    z = (z ^ (z >> 27)) * 0x94d049bb133111eb;
    return z ^ (z >> 31);
  }
  uint64_t below(uint64_t limit) { return next() % limit; }
  bool chance(unsigned percent) { return below(100) < percent; }

private:
  uint64_t state;
};

/// Mostly numbers at which something happens: near 0, near the ends, and powers of two.
llvm::APInt arbitrary(Random &random, unsigned width);

/// What the attributes and metadata of one value allow it to be.
class Domain {
public:
  Domain(const llvm::Value &value, unsigned width, const llvm::DataLayout &layout);

  /// Tame values are small numbers and ordinary addresses, on which real code gets far.
  Datum draw(Random &random, bool isTame) const;
  /// The nearest that is allowed to `wanted`, which for a pointer is its address.
  Datum admit(llvm::APInt wanted) const;

private:
  llvm::APInt drawFloat(Random &random) const;

  llvm::Type *type;
  unsigned width;
  bool mayBePoison = false;
  /// Empty if any number will do.
  llvm::SmallVector<llvm::ConstantRange, 1> ranges;
  bool mayBeNull = true;
  uint64_t alignment = 1;
  uint64_t dereferenceable = 0;
};

} // namespace scevtrack::check
