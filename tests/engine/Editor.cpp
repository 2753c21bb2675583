// The edits that leave the control flow alone.
#include "tests/engine/Editor.h"

#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Local.h>

using namespace llvm;

namespace scevtrack::harness {
namespace {

bool isPlain(const Instruction &instruction) {
  return !instruction.isTerminator() && !instruction.isEHPad() && !isa<AllocaInst>(instruction) &&
         (instruction.getType()->isIntOrPtrTy() || instruction.getType()->isVoidTy());
}

bool canPrecede(const Instruction &place) { return !isa<PHINode>(place) && !place.isEHPad(); }

} // namespace

std::string Editor::edit() {
  struct Kind {
    const char *name;
    bool (Editor::*apply)();
    double weight;
  };
  static constexpr auto kinds = std::to_array<Kind>({
      {"replacing an operand", &Editor::replaceOperand, 5},
      {"changing flags", &Editor::changeFlags, 4},
      {"changing a declaration", &Editor::changeDeclaration, 1},
      {"replacing all uses", &Editor::replaceAllUses, 2},
      {"deleting an instruction", &Editor::deleteInstruction, 2},
      {"moving an instruction", &Editor::moveInstruction, 2},
      {"adding an effect", &Editor::addEffect, 2},
      {"changing a test", &Editor::changeTest, 4},
      {"swapping successors", &Editor::swapSuccessors, 1},
      {"redirecting an edge", &Editor::redirectEdge, 0.5},
      {"adding or removing an edge", &Editor::addOrRemoveEdge, 1},
      {"splitting or merging a block", &Editor::splitOrMergeBlock, 2},
      {"deleting a loop", &Editor::deleteLoop, 0.5},
  });
  auto weights = map_range(kinds, [](const Kind &kind) { return kind.weight; });
  std::discrete_distribution<size_t> choose(weights.begin(), weights.end());
  headed.clear();
  for (Loop *loop : loops.getLoopsInPreorder())
    headed[loop->getHeader()] = loop;
  for (;;)
    if (const Kind &kind = kinds[choose(random)]; (this->*kind.apply)())
      return kind.name;
}

Instruction *Editor::anyInstruction(function_ref<bool(Instruction &)> accepts) {
  std::vector<Instruction *> candidates;
  for (Instruction &instruction : instructions(function))
    if (dominators.isReachableFromEntry(instruction.getParent()) && accepts(instruction))
      candidates.push_back(&instruction);
  return pick(candidates);
}

Value *Editor::anyValue(Type *type, const Instruction &place) {
  std::vector<Value *> candidates;
  for (Argument &argument : function.args())
    if (argument.getType() == type)
      candidates.push_back(&argument);
  for (Instruction &instruction : instructions(function))
    if (instruction.getType() == type && &instruction != &place &&
        dominators.dominates(&instruction, &place))
      candidates.push_back(&instruction);
  if (!candidates.empty() && chance(65))
    return pick(candidates);
  if (!type->isIntegerTy() || chance(3))
    return chance(50) ? UndefValue::get(type) : Constant::getNullValue(type);
  return ConstantInt::get(type,
                          APInt(64, random() % 12 - 3).sextOrTrunc(type->getIntegerBitWidth()));
}

Value *Editor::newTest(Instruction &place) {
  Instruction *subject = anyInstruction([&](Instruction &candidate) {
    return candidate.getType()->isIntOrPtrTy() && dominators.dominates(&candidate, &place);
  });
  Type *type = subject ? subject->getType() : Type::getInt1Ty(function.getContext());
  Value *left = subject && chance(70) ? subject : anyValue(type, place);
  auto predicate = static_cast<CmpInst::Predicate>(CmpInst::FIRST_ICMP_PREDICATE + random() % 10);
  return new ICmpInst(place.getIterator(), predicate, left, anyValue(type, place));
}

bool Editor::replaceOperand() {
  Instruction *user = anyInstruction([](Instruction &each) { return each.getNumOperands() > 0; });
  if (!user)
    return false;
  Use &use = user->getOperandUse(random() % user->getNumOperands());
  const auto *call = dyn_cast<CallBase>(user);
  if (!use->getType()->isIntOrPtrTy() || user->isEHPad() || (call && !call->isArgOperand(&use)) ||
      !canReplaceOperandWithVariable(user, use.getOperandNo()) ||
      (call && isa<IntrinsicInst>(call) && use->getType()->isPointerTy()))
    return false;
  if (auto *phi = dyn_cast<PHINode>(user)) {
    BasicBlock *from = phi->getIncomingBlock(use);
    phi->setIncomingValueForBlock(from, anyValue(use->getType(), *from->getTerminator()));
  } else {
    use.set(anyValue(use->getType(), *user));
  }
  evolution.forget({user});
  return true;
}

bool Editor::changeFlags() {
  Instruction *target = anyInstruction([](Instruction &each) {
    return isa<OverflowingBinaryOperator, TruncInst, ZExtInst, PossiblyDisjointInst,
               GetElementPtrInst, ICmpInst, LoadInst, StoreInst>(each);
  });
  if (!target)
    return false;
  // Notice may come first.
  evolution.forget({target});
  if (target->hasPoisonGeneratingAnnotations() && chance(60)) {
    target->dropPoisonGeneratingAnnotations();
  } else if (isa<OverflowingBinaryOperator, TruncInst>(target)) {
    chance(50) ? target->setHasNoSignedWrap() : target->setHasNoUnsignedWrap();
  } else if (isa<ZExtInst>(target)) {
    target->setNonNeg();
  } else if (auto *disjoint = dyn_cast<PossiblyDisjointInst>(target)) {
    disjoint->setIsDisjoint(true);
  } else if (auto *gep = dyn_cast<GetElementPtrInst>(target)) {
    gep->setNoWrapFlags(chance(50) ? GEPNoWrapFlags::inBounds() : GEPNoWrapFlags::all());
  } else if (auto *test = dyn_cast<ICmpInst>(target)) {
    test->setSameSign();
  } else if (auto *store = dyn_cast<StoreInst>(target)) {
    store->setVolatile(!store->isVolatile());
  } else if (auto *type = dyn_cast<IntegerType>(target->getType()); type && chance(60)) {
    unsigned width = type->getBitWidth();
    target->setMetadata(
        LLVMContext::MD_range,
        MDBuilder(function.getContext())
            .createRange(APInt::getZero(width), APInt::getOneBitSet(width, random() % width)));
  } else {
    cast<LoadInst>(target)->setVolatile(!target->isVolatile());
  }
  return true;
}

bool Editor::changeDeclaration() {
  LLVMContext &context = function.getContext();
  if (Argument *argument = pick(to_vector(make_pointer_range(function.args())));
      argument && chance(50)) {
    if (argument->hasAttribute(Attribute::NoUndef))
      argument->removeAttr(Attribute::NoUndef);
    else
      argument->addAttr(Attribute::NoUndef);
    evolution.forget({argument});
  } else if (Instruction *latch = anyInstruction([&](Instruction &each) {
               const Loop *loop = loops.getLoopFor(each.getParent());
               return each.isTerminator() && loop && loop->isLoopLatch(each.getParent());
             })) {
    MDNode *promise = MDNode::getDistinct(
        context, {nullptr, MDNode::get(context, MDString::get(context, "llvm.loop.mustprogress"))});
    promise->replaceOperandWith(0, promise);
    latch->setMetadata(LLVMContext::MD_loop,
                       latch->hasMetadata(LLVMContext::MD_loop) ? nullptr : promise);
    evolution.forget({latch});
  } else {
    function.setMustProgress();
    evolution.forget({&function});
  }
  return true;
}

bool Editor::replaceAllUses() {
  Instruction *old =
      anyInstruction([](Instruction &each) { return isPlain(each) && !each.use_empty(); });
  if (old)
    old->replaceAllUsesWith(anyValue(old->getType(), *old));
  return old;
}

bool Editor::deleteInstruction() {
  Instruction *old = anyInstruction(isPlain);
  if (!old)
    return false;
  if (!old->use_empty())
    old->replaceAllUsesWith(anyValue(old->getType(), *old));
  old->eraseFromParent();
  return true;
}

bool Editor::moveInstruction() {
  Instruction *moved =
      anyInstruction([](Instruction &each) { return isPlain(each) && canPrecede(each); });
  Instruction *place = !moved ? nullptr : anyInstruction([&](Instruction &candidate) {
    auto isBefore = [&](const Value *operand) { return dominators.dominates(operand, &candidate); };
    auto isAfter = [&](const Use &use) {
      const auto *phi = dyn_cast<PHINode>(use.getUser());
      const Instruction *user =
          phi ? phi->getIncomingBlock(use)->getTerminator() : cast<Instruction>(use.getUser());
      return user->getParent() == candidate.getParent()
                 ? !user->comesBefore(&candidate)
                 : dominators.dominates(candidate.getParent(), user->getParent());
    };
    return &candidate != moved && canPrecede(candidate) &&
           all_of(moved->operand_values(), isBefore) && all_of(moved->uses(), isAfter);
  });
  if (!place)
    return false;
  moved->moveBefore(place->getIterator());
  evolution.forget({moved});
  return true;
}

bool Editor::addEffect() {
  Instruction *place = anyInstruction(canPrecede);
  IRBuilder<> builder(place);
  Instruction *effect = nullptr;
  if (chance(50))
    effect = builder.CreateAssumption(newTest(*place));
  else if (chance(50))
    effect = builder.CreateCall(
        function.getParent()->getOrInsertFunction("may.not.return", builder.getVoidTy()));
  else
    effect = builder.CreateStore(builder.getInt8(0), anyValue(builder.getPtrTy(), *place),
                                 /*isVolatile=*/chance(30));
  evolution.forget({effect});
  return true;
}

bool Editor::changeTest() {
  BranchInst *branch = anyBranch(/*mustBeConditional=*/true);
  if (!branch)
    return false;
  if (auto *test = dyn_cast<ICmpInst>(branch->getCondition()); test && chance(60)) {
    test->setPredicate(
        static_cast<CmpInst::Predicate>(CmpInst::FIRST_ICMP_PREDICATE + random() % 10));
    evolution.forget({test});
  } else {
    branch->setCondition(chance(75) ? newTest(*branch)
                                    : anyValue(branch->getCondition()->getType(), *branch));
    evolution.forget({branch});
  }
  return true;
}

} // namespace scevtrack::harness
