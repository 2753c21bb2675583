// An expression: immutable, uniqued, and pure arithmetic modulo 2^width. It carries no flags and no
// ranges, since those hold only in some place.
//
// An opaque leaf is the current value of an IR value. The recurrence {a,+,b,+,c}<L> is
// a + b*C(k,1) + c*C(k,2), where k is L's current iteration, or its last once L has been left. Its
// operands are all defined before L.
//
// A value whose expression would be oversized becomes an opaque leaf instead. So code may recurse
// over an expression, as a tree, once it has checked that the root is not oversized.
#pragma once

#include <llvm/ADT/APInt.h>
#include <llvm/IR/InstrTypes.h>

namespace llvm {
class Loop;
}

namespace scevtrack::scev {

class Expr;
/// Equal expressions of one instance of the engine are equal pointers.
using Ref = const Expr *;
using Predicate = llvm::CmpInst::Predicate;

/// In the order in which the operands of a commutative operator are sorted.
enum class Kind : uint8_t {
  Constant,
  VScale,
  Trunc,
  ZExt,
  SExt,
  Add,
  Mul,
  UDiv,
  Recurrence,
  UMax,
  SMax,
  UMin,
  SMin,
  /// Stops at the first operand that is 0.
  UMinSeq,
  /// x, y, a, b: evaluates a if `x predicate y`, and otherwise b.
  Select,

  // Only counts have the kinds from here to SDiv. Each is as wide as its operands.
  Ctpop,
  /// These two give the width for 0.
  Ctlz,
  Cttz,
  /// 2 to the power of x, which is 0 once that does not fit.
  Pow2,
  /// x, base: the floor of the logarithm, or 0 for x = 0. The base is 2 or more.
  ULog,
  And,
  Or,
  Xor,
  /// An overlong shift saturates.
  LShr,
  AShr,
  /// By a positive constant.
  SDiv,

  PtrToInt,
  Opaque,
};

enum class Sign : uint8_t { Unsigned, Signed };

/// A block in which something is defined.
struct Place {
  const llvm::BasicBlock *block;
  /// The innermost around it, or null.
  const llvm::Loop *loop;
  /// Its depth in the dominator tree.
  unsigned level;
};

class Expr {
public:
  Kind kind() const { return ownKind; }
  bool is(Kind other) const { return ownKind == other; }
  /// A pointer is as wide as its index type.
  unsigned width() const { return bits; }
  llvm::ArrayRef<Ref> operands() const {
    return {reinterpret_cast<const Ref *>(this + 1), operandCount};
  }
  Ref operand(size_t index) const { return operands()[index]; }

  /// Null unless this is a Constant.
  const llvm::APInt *constant() const {
    return is(Kind::Constant) ? static_cast<const llvm::APInt *>(detail) : nullptr;
  }
  bool isZero() const { return is(Kind::Constant) && constant()->isZero(); }
  bool isOne() const { return is(Kind::Constant) && constant()->isOne(); }
  bool isExtension() const { return is(Kind::ZExt) || is(Kind::SExt); }
  bool isExtreme() const { return kind() >= Kind::UMax && kind() <= Kind::UMinSeq; }
  bool isBitwise() const { return kind() >= Kind::Ctpop && kind() <= Kind::SDiv; }
  /// How a cast reads its operand.
  Sign castSign() const { return is(Kind::SExt) ? Sign::Signed : Sign::Unsigned; }
  /// Requires an Opaque.
  const llvm::Value &value() const { return *static_cast<const llvm::Value *>(detail); }
  /// Requires a Select.
  Predicate predicate() const { return static_cast<Predicate>(selectPredicate); }

  /// Null unless this is a Recurrence.
  const llvm::Loop *loop() const { return is(Kind::Recurrence) ? home->loop : nullptr; }
  /// Whether this is {start,+,step}.
  bool isAffine() const { return is(Kind::Recurrence) && operandCount == 2; }
  Ref start() const { return operand(0); }
  Ref step() const { return operand(1); }

  /// A pointer is an opaque base, plus integers, perhaps as the start of a recurrence.
  bool isPointer() const { return traits & Pointer; }
  bool hasRecurrence() const { return traits & HasRecurrence; }
  /// Whether an extension or a division stands over a recurrence, where knowing that the recurrence
  /// does not wrap could simplify it.
  bool hasBlockedRecurrence() const { return traits & HasBlockedRecurrence; }
  bool hasVariableDivisor() const { return traits & HasVariableDivisor; }

  static constexpr unsigned mostNodes = 256;
  static constexpr unsigned mostLevels = 24;
  /// The number of nodes as a tree, which saturates once that is oversized.
  unsigned size() const { return treeSize; }
  bool isOversized() const { return treeSize > mostNodes || treeDepth > mostLevels; }

  /// The block of the last definition that this needs. Null if it needs none.
  const Place *place() const { return home; }
  /// One more than the level of that place, or 0.
  ///
  /// All that is in use at one point is defined along one path of the dominator tree. So two such
  /// things are ordered by their level, and no walk is needed to see whether one is defined before
  /// the other.
  unsigned level() const { return home ? home->level + 1 : 0; }
  /// Whether this has one value throughout the loop with this header, and is known on entry.
  /// Requires that it is in use inside the loop, or together with one of the loop's recurrences.
  bool isDefinedBefore(const Place &header) const { return level() <= header.level; }
  /// Requires a Recurrence.
  const Place &header() const { return *home; }

private:
  friend class ExprPool;
  enum Trait : uint8_t {
    Pointer = 1,
    HasRecurrence = 2,
    HasBlockedRecurrence = 4,
    HasVariableDivisor = 8,
  };

  Expr() = default;

  Kind ownKind = Kind::Constant;
  uint8_t traits = 0;
  uint8_t selectPredicate = 0;
  uint8_t treeDepth = 1;
  uint16_t treeSize = 1;
  uint32_t bits = 0;
  uint32_t operandCount = 0;
  const void *detail = nullptr;
  const Place *home = nullptr;

  // ExprPool finds most nodes through their youngest operand, which lists its first few such users.
  uint32_t serial = 0;
  mutable uint8_t listedUsers = 0;
  mutable Ref firstUser = nullptr;
  Ref nextUser = nullptr;
  // The operands follow.
};

/// Whether two expressions, perhaps of different instances and perhaps null, are the same.
bool areAlike(Ref a, Ref b);

} // namespace scevtrack::scev
