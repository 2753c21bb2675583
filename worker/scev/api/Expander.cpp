#include "scevtrack/Expander.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/IRBuilder.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The last instruction that is sure to run before each entry into a recurrence's loop.
Instruction &entryOf(Ref recurrence, const DominatorTree &dominators) {
  return *dominators.getNode(recurrence->header().block)->getIDom()->getBlock()->getTerminator();
}

} // namespace

class Expander::Emitter {
public:
  Emitter(Expander &expander, Instruction &place)
      : builder(&place), expander(expander), place(place) {}

  /// Earlier code that dominates this place has run since its leaves last did, as they dominate it.
  Value *emit(Ref a) {
    if (Value *known = expander.expanded.lookup(a);
        known && expander.dominators.dominates(known, &place))
      return known;
    Value *value = emitAfresh(a);
    return expander.expanded[a] = value;
  }

  IRBuilder<> builder;

private:
  Value *emitAfresh(Ref a) {
    IntegerType *type = builder.getIntNTy(a->width());
    switch (a->kind()) {
    case Kind::Constant:
      return builder.getInt(*a->constant());
    case Kind::Opaque:
      return const_cast<Value *>(&a->value());
    case Kind::VScale:
      return builder.CreateVScale(type);
    case Kind::PtrToInt:
      return builder.CreatePtrToInt(emit(a->operand(0)), type);
    case Kind::Trunc:
    case Kind::ZExt:
    case Kind::SExt:
      return builder.CreateIntCast(emit(a->operand(0)), type, a->is(Kind::SExt));
    case Kind::Add:
      return emitSum(a);
    case Kind::Mul:
      return fold(a, [&](Value *x, Value *y) { return builder.CreateMul(x, y); });
    case Kind::UDiv:
      return fold(a, [&](Value *x, Value *y) { return builder.CreateUDiv(x, safeDivisor(y)); });
    case Kind::UMax:
      return foldWith(a, Intrinsic::umax);
    case Kind::SMax:
      return foldWith(a, Intrinsic::smax);
    case Kind::UMin:
      return foldWith(a, Intrinsic::umin);
    case Kind::SMin:
      return foldWith(a, Intrinsic::smin);
    case Kind::UMinSeq:
      return fold(a, [&](Value *x, Value *y) {
        Value *stops = builder.CreateIsNull(x);
        return builder.CreateSelect(stops, x, builder.CreateBinaryIntrinsic(Intrinsic::umin, x, y));
      });
    case Kind::Select:
      return emitSelect(a);
    case Kind::Recurrence:
      return emitRecurrence(a);
    default:
      Value *first = emit(a->operand(0));
      return emitBitwise(a->kind(), first, emit(a->operands().back()));
    }
  }

  Value *emitBitwise(Kind kind, Value *a, Value *b) {
    auto number = [&](uint64_t value) { return ConstantInt::get(a->getType(), value); };
    Value *longestShift = number(a->getType()->getIntegerBitWidth() - 1);
    auto unlessOverlong = [&](Value *shifted) {
      return builder.CreateSelect(builder.CreateICmpULE(b, longestShift), shifted, number(0));
    };
    switch (kind) {
    case Kind::Ctpop:
      return builder.CreateUnaryIntrinsic(Intrinsic::ctpop, a);
    case Kind::Ctlz:
    case Kind::Cttz:
      return builder.CreateBinaryIntrinsic(kind == Kind::Ctlz ? Intrinsic::ctlz : Intrinsic::cttz,
                                           a,
                                           /*zero is poison=*/builder.getFalse());
    case Kind::Pow2:
      return unlessOverlong(builder.CreateShl(number(1), a));
    case Kind::ULog:
      return emitLogarithm(a, b);
    case Kind::And:
      return builder.CreateAnd(a, b);
    case Kind::Or:
      return builder.CreateOr(a, b);
    case Kind::Xor:
      return builder.CreateXor(a, b);
    case Kind::LShr:
      return unlessOverlong(builder.CreateLShr(a, b));
    case Kind::AShr:
      return builder.CreateAShr(a, builder.CreateBinaryIntrinsic(Intrinsic::umin, b, longestShift));
    default:
      return builder.CreateSDiv(a, b);
    }
  }

  /// Divides by base^(2^j) wherever that goes, from the largest j down. 0 stands for a power that
  /// does not fit.
  Value *emitLogarithm(Value *a, Value *base) {
    unsigned width = a->getType()->getIntegerBitWidth();
    auto number = [&](uint64_t value) { return ConstantInt::get(a->getType(), value); };
    APInt root = APInt::getMaxValue(width).sqrt();
    bool overflows = false;
    (void)root.umul_ov(root, overflows);
    SmallVector<Value *> powers{base};
    while (uint64_t{1} << powers.size() < width) {
      Value *fits = builder.CreateICmpULE(powers.back(), builder.getInt(root - overflows));
      Value *square =
          builder.CreateSelect(fits, builder.CreateMul(powers.back(), powers.back()), number(0));
      if (square == number(0))
        break;
      powers.push_back(square);
    }
    Value *sum = number(0);
    for (size_t j = powers.size(); j-- > 0;) {
      Value *goes = builder.CreateICmpULT(builder.CreateSub(powers[j], number(1)), a);
      sum = builder.CreateAdd(builder.CreateSelect(goes, number(uint64_t{1} << j), number(0)), sum);
      if (j > 0)
        a = builder.CreateSelect(goes, builder.CreateUDiv(a, safeDivisor(powers[j])), a);
    }
    return sum;
  }

  Value *fold(Ref a, function_ref<Value *(Value *, Value *)> combine) {
    Value *result = emit(a->operand(0));
    for (Ref operand : a->operands().drop_front())
      result = combine(result, emit(operand));
    return result;
  }

  Value *foldWith(Ref a, Intrinsic::ID intrinsic) {
    return fold(a,
                [&](Value *x, Value *y) { return builder.CreateBinaryIntrinsic(intrinsic, x, y); });
  }

  /// The code may run where the expression's guards do not hold, and both arms of a choice do.
  Value *safeDivisor(Value *divisor) {
    if (const auto *literal = dyn_cast<ConstantInt>(divisor); literal && !literal->isZero())
      return divisor;
    return builder.CreateBinaryIntrinsic(Intrinsic::umax, builder.CreateFreeze(divisor),
                                         ConstantInt::get(divisor->getType(), 1));
  }

  Value *add(Value *a, Value *b) {
    return a->getType()->isPointerTy() ? builder.CreatePtrAdd(a, b) : builder.CreateAdd(a, b);
  }

  /// Backwards, which puts the constant last, and the terms that are subtracted after the others.
  Value *emitSum(Ref a) {
    Value *sum = nullptr;
    Value *pointer = nullptr;
    for (Ref term : reverse(a->operands())) {
      bool isNegation = term->is(Kind::Mul) && term->operands().size() == 2 &&
                        term->operand(0)->constant() && term->operand(0)->constant()->isAllOnes();
      if (term->isPointer())
        pointer = emit(term);
      else if (sum && isNegation)
        sum = builder.CreateSub(sum, emit(term->operand(1)));
      else
        sum = sum ? add(sum, emit(term)) : emit(term);
    }
    return pointer ? add(pointer, sum) : sum;
  }

  Value *emitSelect(Ref a) {
    std::array<Value *, 4> parts{};
    for (auto [part, operand] : zip(parts, a->operands()))
      part = emit(operand);
    return builder.CreateSelect(builder.CreateICmp(a->predicate(), parts[0], parts[1]), parts[2],
                                parts[3]);
  }

  /// A phi for each operand but the last. So a step that is poison does not spoil iteration 0.
  Value *emitRecurrence(Ref a) {
    const Loop &loop = *a->loop();
    BasicBlock &header = *loop.getHeader();
    Emitter before(expander, entryOf(a, expander.dominators));
    Value *step = before.emit(a->operands().back());
    for (Ref operand : reverse(a->operands().drop_back())) {
      Value *start = before.emit(operand);
      PHINode *phi = PHINode::Create(start->getType(), 2, "scev.iv", header.begin());
      // A block that has two edges to the header must bring one value along both.
      SmallDenseMap<BasicBlock *, Value *> incoming;
      for (BasicBlock *from : predecessors(&header)) {
        auto [entry, isNew] = incoming.try_emplace(from, start);
        if (isNew && loop.contains(from))
          entry->second = Emitter(expander, *from->getTerminator()).add(phi, step);
        phi->addIncoming(entry->second, from);
      }
      step = phi;
    }
    return step;
  }

  Expander &expander;
  Instruction &place;
};

bool Expander::isAvailable(ArrayRef<Ref> roots, const Instruction &place) const {
  SmallSetVector<std::pair<Ref, const Instruction *>, 16> uses;
  for (Ref root : roots)
    uses.insert({root, &place});
  for (size_t next = 0; next < uses.size(); ++next) {
    auto [a, user] = uses[next];
    // Nothing can stand in front of a catchswitch.
    if (user->isEHPad() || !dominators.isReachableFromEntry(user->getParent()) ||
        (a->is(Kind::Opaque) && !dominators.dominates(&a->value(), user)))
      return false;
    if (const Loop *loop = a->loop()) {
      auto isPad = [](const BasicBlock *from) { return from->getTerminator()->isEHPad(); };
      if (!dominators.dominates(loop->getHeader(), user->getParent()) ||
          any_of(predecessors(loop->getHeader()), isPad))
        return false;
      user = &entryOf(a, dominators);
    }
    for (Ref operand : a->operands())
      uses.insert({operand, user});
  }
  return true;
}

Value *Expander::expand(Ref expr, Instruction &place) {
  return isAvailable(expr, place) ? Emitter(*this, place).emit(expr) : nullptr;
}

Value *Expander::expand(ArrayRef<Condition> comparisons, Instruction &place) {
  SmallVector<Ref> sides;
  for (const Condition &condition : comparisons) {
    assert(condition.isComparison() && "that a recurrence never wraps cannot be tested");
    sides.append({condition.left, condition.right});
  }
  if (!isAvailable(sides, place))
    return nullptr;
  Emitter emitter(*this, place);
  IRBuilder<> &builder = emitter.builder;
  Value *all = nullptr;
  for (const Condition &condition : comparisons) {
    Value *left = emitter.emit(condition.left);
    Value *holds = builder.CreateICmp(condition.predicate, left, emitter.emit(condition.right));
    all = all ? builder.CreateLogicalAnd(all, holds) : holds;
  }
  return all ? builder.CreateFreeze(all) : builder.getTrue();
}

} // namespace scevtrack::scev
