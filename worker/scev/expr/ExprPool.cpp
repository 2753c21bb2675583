#include "worker/scev/expr/ExprPool.h"

#include <llvm/ADT/DenseSet.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr unsigned mostListedUsers = 6;

// These hashes place nodes in the table and order nothing, so addresses may go into them.
uint64_t combine(uint64_t hash, uint64_t word) {
  hash = (hash ^ word) * 0x9e3779b97f4a7c15;
  return hash ^ (hash >> 32);
}

uint64_t combine(uint64_t hash, const void *address) {
  return combine(hash, reinterpret_cast<uintptr_t>(address));
}

std::string spell(const Value &constant) {
  std::string text;
  raw_string_ostream out(text);
  constant.printAsOperand(out);
  return text;
}

/// Requires distinct values of one level.
bool isDefinedFirst(const Value &a, const Value &b) {
  const auto *first = dyn_cast<Instruction>(&a);
  const auto *second = dyn_cast<Instruction>(&b);
  if (first && second)
    return first->getParent() == second->getParent() && first->comesBefore(second);
  if (a.getValueID() != b.getValueID())
    return a.getValueID() < b.getValueID();
  if (const auto *argument = dyn_cast<Argument>(&a))
    return argument->getArgNo() < cast<Argument>(b).getArgNo();
  return a.hasName() && b.hasName() ? a.getName() < b.getName() : spell(a) < spell(b);
}

} // namespace

ExprPool::ExprPool(Places &places) : places(places), table(128) {}

template <class Matches> ExprPool::Slot &ExprPool::find(uint64_t hash, Matches matches) {
  if (2 * used >= table.size())
    grow();
  for (uint64_t index = hash;; ++index) {
    Slot &slot = table[index & (table.size() - 1)];
    if (!slot.expr) {
      ++used;
      slot.hash = hash;
      return slot;
    }
    if (slot.hash == hash && matches(*slot.expr))
      return slot;
  }
}

void ExprPool::grow() {
  std::vector<Slot> old = std::exchange(table, std::vector<Slot>(4 * table.size()));
  used = 0;
  for (const Slot &slot : old)
    if (slot.expr)
      find(slot.hash, [](const Expr &) { return false; }).expr = slot.expr;
}

Ref ExprPool::constant(const APInt &value) {
  uint64_t hash = value.getBitWidth();
  for (uint64_t word : ArrayRef(value.getRawData(), value.getNumWords()))
    hash = combine(hash << 32 | hash >> 32, word);
  Slot &slot = find(hash, [&](const Expr &other) {
    return other.is(Kind::Constant) && other.width() == value.getBitWidth() &&
           *other.constant() == value;
  });
  if (!slot.expr) {
    Expr &node = allocate(Kind::Constant, value.getBitWidth(), {});
    node.detail = new (integers.Allocate()) APInt(value);
    slot.expr = &node;
  }
  return slot.expr;
}

Ref ExprPool::intern(Kind kind, unsigned width, ArrayRef<Ref> operands, const void *detail,
                     Predicate predicate) {
  auto matches = [&](const Expr &other) {
    return other.is(kind) && other.width() == width && other.detail == detail &&
           other.predicate() == predicate && std::ranges::equal(other.operands(), operands);
  };
  // What was made last is likely still in the cache, which a slot of a large table is not.
  Ref youngest = nullptr;
  for (Ref operand : operands)
    if (!youngest || operand->serial > youngest->serial)
      youngest = operand;
  if (youngest) {
    for (Ref user = youngest->firstUser; user; user = user->nextUser)
      if (matches(*user))
        return user;
    if (youngest->listedUsers < mostListedUsers) {
      Expr &node = make(kind, width, operands, detail, predicate);
      ++youngest->listedUsers;
      node.nextUser = std::exchange(youngest->firstUser, &node);
      return &node;
    }
  }

  uint64_t hash = combine((uint64_t{width} << 8 | static_cast<uint8_t>(kind)) << 48, detail);
  for (Ref operand : operands)
    hash = combine(hash, operand);
  Slot &slot = find(hash, matches);
  if (!slot.expr)
    slot.expr = &make(kind, width, operands, detail, predicate);
  return slot.expr;
}

Expr &ExprPool::make(Kind kind, unsigned width, ArrayRef<Ref> operands, const void *detail,
                     Predicate predicate) {
  Expr &node = allocate(kind, width, operands);
  node.detail = detail;
  node.selectPredicate = predicate;
  if (kind == Kind::Recurrence) {
    node.traits |= Expr::HasRecurrence;
    node.home = static_cast<const Place *>(detail);
  } else if (kind == Kind::PtrToInt) {
    node.traits &= ~Expr::Pointer;
  } else if (kind == Kind::ZExt || kind == Kind::SExt || kind == Kind::UDiv) {
    if (node.operand(0)->hasRecurrence())
      node.traits |= Expr::HasBlockedRecurrence;
    if (kind == Kind::UDiv && !node.operand(1)->constant())
      node.traits |= Expr::HasVariableDivisor;
  }
  return node;
}

Ref ExprPool::leaf(const Value &value, unsigned width) {
  Expr &node = allocate(Kind::Opaque, width, {});
  node.detail = &value;
  node.traits = value.getType()->isPointerTy() ? Expr::Pointer : 0;
  if (const auto *instruction = dyn_cast<Instruction>(&value))
    node.home = &places.of(*instruction->getParent());
  return &node;
}

Expr &ExprPool::allocate(Kind kind, unsigned width, ArrayRef<Ref> operands) {
  void *memory = nodes.Allocate(sizeof(Expr) + operands.size() * sizeof(Ref), alignof(Expr));
  Expr &node = *new (memory) Expr;
  node.serial = ++made;
  node.ownKind = kind;
  node.bits = width;
  node.operandCount = operands.size();
  if (operands.empty())
    return node;
  Ref *stored = reinterpret_cast<Ref *>(&node + 1);
  unsigned size = 1;
  unsigned depth = 0;
  unsigned level = 0;
  for (Ref operand : operands) {
    *stored++ = operand;
    node.traits |= operand->traits;
    size += operand->treeSize;
    depth = std::max<unsigned>(depth, operand->treeDepth);
    if (operand->level() > level) {
      level = operand->level();
      node.home = operand->home;
    }
  }
  node.treeSize = std::min(size, Expr::mostNodes + 1);
  node.treeDepth = std::min(depth, Expr::mostLevels) + 1;
  return node;
}

void ExprPool::sort(MutableArrayRef<Ref> operands) const {
  std::ranges::sort(operands, [&](Ref a, Ref b) { return precedes(a, b); });
}

bool ExprPool::precedes(Ref a, Ref b) const {
  // Only the first operands that differ decide, so this descends and never comes back up.
  while (a != b) {
    if (a->kind() != b->kind())
      return a->kind() < b->kind();
    if (a->width() != b->width())
      return a->width() < b->width();
    if (a->constant())
      return a->constant()->ult(*b->constant());
    if (a->level() != b->level())
      return a->level() < b->level();
    if (a->is(Kind::Opaque))
      return isDefinedFirst(a->value(), b->value());
    auto [left, right] = std::ranges::mismatch(a->operands(), b->operands());
    if (left == a->operands().end() || right == b->operands().end())
      return std::pair(a->operandCount, a->selectPredicate) <
             std::pair(b->operandCount, b->selectPredicate);
    a = *left;
    b = *right;
  }
  return false;
}

bool areAlike(Ref a, Ref b) {
  if (!a || !b)
    return a == b;
  SmallDenseSet<std::pair<Ref, Ref>, 16> seen;
  for (SmallVector<std::pair<Ref, Ref>, 16> work{{a, b}}; !work.empty();) {
    auto [x, y] = work.pop_back_val();
    if (!seen.insert({x, y}).second)
      continue;
    if (x->kind() != y->kind() || x->width() != y->width() || x->predicate() != y->predicate() ||
        x->loop() != y->loop() || x->operands().size() != y->operands().size() ||
        (x->constant() && *x->constant() != *y->constant()) ||
        (x->is(Kind::Opaque) && &x->value() != &y->value()))
      return false;
    for (auto [left, right] : zip(x->operands(), y->operands()))
      work.emplace_back(left, right);
  }
  return true;
}

} // namespace scevtrack::scev
