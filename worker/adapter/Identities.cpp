#include "worker/adapter/Identities.h"

#include "proto/answers/Answers.h"
#include "proto/answers/Hash.h"

#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/Operator.h>

#include <array>

using namespace llvm;
using scevtrack::answers::mix;

// LLVM's own hashes, and the numbers of its opcodes and types, change between releases, so none of
// them goes into a key.
namespace scevtrack::adapter {
namespace {

constexpr uint64_t hashText(std::string_view text) {
  uint64_t hash = 0;
  for (char c : text)
    hash = mix(hash, static_cast<unsigned char>(c));
  return hash;
}

enum Tag : uint8_t {
  IntegerTag = 1,
  PointerTag,
  ArgumentTag,
  ExternalTag,
  InternalTag,
  UndefTag,
  PoisonTag,
  NullTag,
  OtherTag,
};

uint64_t hashType(const Type &type) {
  if (type.isIntegerTy())
    return mix(IntegerTag, type.getIntegerBitWidth());
  if (type.isPointerTy())
    return mix(PointerTag, type.getPointerAddressSpace());
  return mix(OtherTag, type.getScalarSizeInBits());
}

uint64_t hashOpcode(unsigned opcode) {
  static const auto hashes = [] {
    std::array<uint64_t, Instruction::OtherOpsEnd> byOpcode{};
    for (unsigned each = 0; each < byOpcode.size(); ++each)
      byOpcode[each] = hashText(Instruction::getOpcodeName(each));
    return byOpcode;
  }();
  return hashes[opcode];
}

/// Internal globals are renumbered by unrelated edits (".str.7"), so their names are left out.
uint64_t hashGlobal(const GlobalValue &global) {
  if (!global.hasLocalLinkage())
    return mix(ExternalTag, hashText(global.getName()));
  constexpr size_t sampleBytes = 64;
  if (const auto *variable = dyn_cast<GlobalVariable>(&global))
    if (const auto *data = dyn_cast<ConstantDataArray>(variable->getInitializer()))
      return mix(InternalTag, hashText(data->getRawDataValues().take_front(sampleBytes)));
  return mix(InternalTag, hashType(*global.getValueType()));
}

/// What `value` is, without regard to its operands.
uint64_t hashOwnTraits(const Value &value) {
  uint64_t hash = hashType(*value.getType());
  if (const auto *operation = dyn_cast<Operator>(&value)) {
    hash = mix(hash, hashOpcode(operation->getOpcode()));
    // Predicates have fixed numbers, as bitcode stores them.
    const auto *comparison = dyn_cast<CmpInst>(&value);
    return comparison ? mix(hash, comparison->getPredicate()) : hash;
  }
  if (const auto *integer = dyn_cast<ConstantInt>(&value)) {
    for (uint64_t word :
         ArrayRef(integer->getValue().getRawData(), integer->getValue().getNumWords()))
      hash = mix(hash, word);
    return hash;
  }
  if (const auto *argument = dyn_cast<Argument>(&value))
    return mix(mix(hash, ArgumentTag), argument->getArgNo());
  if (const auto *global = dyn_cast<GlobalValue>(&value))
    return hashGlobal(*global);
  if (isa<UndefValue>(value))
    return mix(hash, isa<PoisonValue>(value) ? PoisonTag : UndefTag);
  return mix(hash, isa<ConstantPointerNull>(value) ? NullTag : OtherTag);
}

template <class HashOperand> uint64_t hashOperands(const User &user, HashOperand hashOperand) {
  bool unordered = isa<PHINode>(user) ||
                   (isa<BinaryOperator>(user) && cast<BinaryOperator>(user).isCommutative());
  uint64_t sum = 0;
  for (const Use &operand : user.operands())
    sum += mix(unordered ? 0 : operand.getOperandNo(), hashOperand(*operand.get()));
  return sum;
}

/// A hash of the top `Depth` levels under `value`, at a bounded cost.
template <int Depth> uint64_t sketch(const Value &value) {
  constexpr unsigned mostOperands = 4;
  uint64_t hash = hashOwnTraits(value);
  if constexpr (Depth > 1)
    if (const auto *user = dyn_cast<Operator>(&value);
        user && user->getNumOperands() <= mostOperands)
      return mix(hash, hashOperands(*user, sketch<Depth - 1>));
  return hash;
}

} // namespace

Identities::Identities(const Subject &subject) : subject(subject) {
  // LLVM's maps are slow to grow.
  size_t expected = 2 * subject.values.size() + subject.function.size() + 16;
  entries.reserve(expected);
  likes.reserve(expected);
  keyLoops();
  enterWhatLoopsUse();
  keyValues(/*all=*/false);
}

answers::Symbol Identities::symbolOf(const Value &value) {
  if (isa<Constant>(value)) {
    std::string spelling;
    raw_string_ostream out(spelling);
    // Given the module, the printer first numbers everything in it. Only unnamed globals need that.
    bool unnamed = isa<GlobalValue>(value) && !value.hasName();
    value.printAsOperand(out, /*PrintType=*/false,
                         unnamed ? subject.function.getParent() : nullptr);
    return {spelling, keyOfOperand(value)};
  }
  const Entry &entry = entryOf(value);
  return {'%' + entry.name.str(), entry.key};
}

void Identities::keyLoops() {
  for (const Loop *loop : subject.loops) {
    SmallVector<BasicBlock *> exiting;
    loop->getExitingBlocks(exiting);
    uint64_t tests = 0;
    for (const BasicBlock *block : exiting)
      if (const Instruction *exit = block->getTerminator(); exit->getNumOperands() > 0)
        tests += sketch<4>(*exit->getOperand(0));
    uint64_t shape = mix(tests, loop->getLoopDepth()) << answers::loopOrdinalBits;
    entries[loop->getHeader()].key = shape + likes[shape]++;
  }
}

/// Only what stands outside them.
void Identities::enterWhatLoopsUse() {
  SmallVector<const Instruction *, 64> work;
  auto enterOperands = [&](const Instruction &user) {
    for (const Value *operand : user.operands())
      if (const auto *source = dyn_cast<Instruction>(operand);
          source && !subject.loopInfo.getLoopFor(source->getParent()) &&
          entries.try_emplace(source).second)
        work.push_back(source);
  };
  for (const Loop *loop : subject.loopInfo)
    for (const BasicBlock *block : loop->blocks())
      for (const Instruction &instruction : *block)
        if (!instruction.getType()->isVoidTy())
          enterOperands(instruction);
  while (!work.empty())
    enterOperands(*work.pop_back_val());
}

/// Without `all`, only those in loops and those that have been entered.
void Identities::keyValues(bool all) {
  Namer namer = subject.namer;
  for (const Argument &argument : subject.function.args())
    entries[&argument] = {hashOwnTraits(argument), namer.next(argument)};

  for (const BasicBlock &block : subject.function) {
    const Loop *loop = subject.loopInfo.getLoopFor(&block);
    uint64_t loopKey = loop ? entries[loop->getHeader()].key : 0;
    LocalName blockName = namer.next(block);
    if (loop)
      entries[&block].name = blockName;
    for (const Instruction &instruction : block) {
      if (instruction.getType()->isVoidTy())
        continue;
      LocalName name = namer.next(instruction);
      if (all ? entries.lookup(&instruction).key == 0 : loop || entries.count(&instruction)) {
        uint64_t key = distinguish(shapeOf(instruction, loopKey));
        entries[&instruction] = {key, name};
      }
    }
  }
}

const Identities::Entry &Identities::entryOf(const Value &value) {
  if (auto entry = entries.find(&value); entry != entries.end())
    return entry->second;
  // An answer can name a value that no loop uses, which it found in a guard. Such values are
  // numbered after all the others.
  keyValues(/*all=*/true);
  return entries[&value];
}

uint64_t Identities::shapeOf(const Instruction &instruction, uint64_t loopKey) {
  return mix(
      mix(hashOwnTraits(instruction), loopKey),
      hashOperands(instruction, [&](const Value &operand) { return keyOfOperand(operand); }));
}

uint64_t Identities::keyOfOperand(const Value &operand) {
  if (isa<Instruction>(operand)) {
    // One that comes later, as round a loop, has no key yet.
    uint64_t key = entries.lookup(&operand).key;
    return key != 0 ? key : sketch<2>(operand);
  }
  if (!isa<GlobalValue, ConstantExpr>(operand))
    return hashOwnTraits(operand);
  uint64_t &key = entries[&operand].key;
  if (key == 0)
    key = distinguish(sketch<4>(operand));
  return key;
}

uint64_t Identities::distinguish(uint64_t shape) {
  // The top bit is dropped because DenseMap may reserve the largest keys.
  return mix(shape, likes[shape >> 1]++);
}

} // namespace scevtrack::adapter
