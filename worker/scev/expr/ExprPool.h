// Owns and uniques expressions. It simplifies nothing; Algebra does.
#pragma once

#include "worker/scev/expr/Expr.h"

#include <llvm/Support/Allocator.h>

namespace scevtrack::scev {

class ExprPool {
public:
  explicit ExprPool(const llvm::DominatorTree &dominators);

  Ref constant(const llvm::APInt &value);
  /// `value` is sign-extended or truncated to the width.
  Ref constant(unsigned width, int64_t value) {
    return constant(llvm::APInt(width, value, /*isSigned=*/true, /*implicitTrunc=*/true));
  }
  Ref vscale(unsigned width) { return intern(Kind::VScale, width, {}, nullptr); }
  Ref opaque(const llvm::Value &value, unsigned width) {
    return intern(Kind::Opaque, width, {}, &value);
  }
  /// As `opaque`, without the look-up. For a caller that asks just once for each value, and never
  /// through `opaque`.
  Ref leaf(const llvm::Value &value, unsigned width);

  /// Sorts the operands of a commutative operator, by structure and by order of definition.
  void sort(llvm::MutableArrayRef<Ref> operands) const;

protected:
  /// `detail` is the value of an Opaque or the loop of a Recurrence.
  Ref intern(Kind kind, unsigned width, llvm::ArrayRef<Ref> operands, const void *detail = nullptr,
             Predicate predicate = {});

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

  const llvm::DominatorTree &dominators;
  llvm::BumpPtrAllocatorImpl<llvm::MallocAllocator, 8192> nodes;
  llvm::SpecificBumpPtrAllocator<llvm::APInt> integers;
  /// For constants, and users that found no room on a list. Open addressing, at most half full.
  std::vector<Slot> table;
  size_t used = 0;
  uint32_t made = 0;
};

} // namespace scevtrack::scev
