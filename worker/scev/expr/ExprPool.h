// Owns and uniques expressions. It simplifies nothing; Algebra does.
#pragma once

#include "worker/scev/expr/Places.h"

#include <llvm/IR/Constants.h>

namespace scevtrack::scev {

class ExprPool {
public:
  explicit ExprPool(Places &places);

  Ref constant(const llvm::APInt &value);
  /// `value` is sign-extended or truncated to the width.
  Ref constant(unsigned width, int64_t value) {
    return constant(llvm::APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true));
  }
  Ref vscale(unsigned width) { return intern(Kind::VScale, width, {}, nullptr); }
  /// A new node each time, so that a value which has been edited, or another at its address, shares
  /// nothing with the past. Core::leafOf sees to it that each value has one at a time.
  Ref leaf(const llvm::Value &value, unsigned width);

  /// Sorts the operands of a commutative operator, by structure and by order of definition.
  void sort(llvm::MutableArrayRef<Ref> operands) const;

protected:
  /// `detail` is the Place of the header of a Recurrence.
  Ref intern(Kind kind, unsigned width, llvm::ArrayRef<Ref> operands, const void *detail = nullptr,
             Predicate predicate = {});

  Places &places;

private:
  struct Slot {
    uint64_t hash = 0;
    Ref expr = nullptr;
  };

  template <class Matches> Slot &find(uint64_t hash, Matches matches);
  void grow();
  Expr &make(Kind kind, unsigned width, llvm::ArrayRef<Ref> operands, const void *detail,
             Predicate predicate);
  Expr &allocate(Kind kind, unsigned width, llvm::ArrayRef<Ref> operands);
  bool precedes(Ref a, Ref b) const;

  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 8192> nodes;
  llvm::SpecificBumpPtrAllocator<llvm::APInt> integers;
  /// For constants, and users that found no room on a list. Open addressing, at most half full.
  std::vector<Slot> table;
  size_t used = 0;
  uint32_t made = 0;
};

} // namespace scevtrack::scev
