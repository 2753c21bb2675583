// for (x = 1; table[x] != 0; x = x * 3 % 7)
//
// Where an exit depends on nothing but constants, constant memory and phis that start from
// constants, the first iterations are simply run.
#include "worker/scev/counts/rules/Rules.h"
#include "worker/scev/values/Syntax.h"

#include <llvm/Analysis/ConstantFolding.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

constexpr unsigned mostIterations = 256;
constexpr unsigned mostInstructions = 64;

/// Folding would pick a convenient value for undef, and ignores that poison spreads.
bool isDefinite(const Constant *constant) {
  return constant && !isa<UndefValue>(constant) && !constant->containsUndefOrPoisonElement();
}

class Simulator {
public:
  Simulator(Core &core, const Loop &loop) : core(core), loop(loop) {}

  /// Whether `root` can be simulated. Notes the phis that it needs, with their first values.
  bool admit(const Value &root) {
    SmallVector<const Value *, 8> work{&root};
    SmallPtrSet<const Value *, 16> seen;
    while (!work.empty()) {
      const Value *value = work.pop_back_val();
      if (!seen.insert(value).second)
        continue;
      core.inputs.read(*value);
      if (isa<Constant>(value))
        continue;
      const auto *instruction = dyn_cast<Instruction>(value);
      if (!instruction || !core.contains(loop, instruction->getParent()) ||
          seen.size() > mostInstructions)
        return false;
      if (const auto *phi = dyn_cast<PHINode>(instruction)) {
        const auto *start = phi->getParent() == loop.getHeader()
                                ? dyn_cast_or_null<Constant>(startOf(*phi, loop))
                                : nullptr;
        const Value *next = isDefinite(start) ? nextOf(core.inputs, *phi, loop) : nullptr;
        if (!next)
          return false;
        phis.emplace_back(phi, next);
        current[phi] = const_cast<Constant *>(start);
        work.push_back(next);
      } else if (isFoldable(*instruction)) {
        append_range(work, reverse(instruction->operand_values()));
      } else {
        return false;
      }
    }
    return true;
  }

  /// In the current iteration. Null if it is not a definite constant.
  Constant *evaluate(const Value &value) {
    if (const auto *constant = dyn_cast<Constant>(&value))
      return isDefinite(constant) ? const_cast<Constant *>(constant) : nullptr;
    if (auto known = current.find(&value); known != current.end())
      return known->second;
    const auto &instruction = cast<Instruction>(value);
    SmallVector<Constant *, 4> operands;
    for (const Value *operand : instruction.operands())
      if (!operands.emplace_back(evaluate(*operand)))
        return nullptr;
    Constant *result = ConstantFoldInstOperands(&instruction, operands, core.layout, nullptr,
                                                /*AllowNonDeterministic=*/false);
    // An expression that does not fold away would grow with each iteration.
    bool isUsable =
        isDefinite(result) && (!isa<ConstantExpr>(result) || result->getType()->isPointerTy());
    return current[&value] = isUsable ? result : nullptr;
  }

  /// False if no later iteration can be told, or can differ from this one.
  bool advance() {
    decltype(current) following;
    bool changes = false;
    for (auto [phi, next] : phis) {
      Constant *value = evaluate(*next);
      if (!value)
        return false;
      changes |= value != current[phi];
      following[phi] = value;
    }
    current = std::move(following);
    return changes;
  }

private:
  static bool isFoldable(const Instruction &instruction) {
    if (const auto *load = dyn_cast<LoadInst>(&instruction))
      return load->isSimple();
    return isa<BinaryOperator, UnaryOperator, CastInst, CmpInst, SelectInst, GetElementPtrInst,
               ExtractValueInst>(instruction) ||
           (isa<IntrinsicInst>(instruction) && !instruction.mayReadOrWriteMemory());
  }

  Core &core;
  const Loop &loop;
  SmallVector<std::pair<const PHINode *, const Value *>, 4> phis;
  SmallDenseMap<const Value *, Constant *, 16> current;
};

} // namespace

std::optional<uint64_t> simulate(const Exit &exit, const Value &condition, Stays stays) {
  Simulator simulator(exit.counted.core, exit.counted.loop);
  if (!simulator.admit(condition))
    return std::nullopt;
  for (unsigned iteration = 0; iteration < mostIterations; ++iteration) {
    const auto *outcome = dyn_cast_or_null<ConstantInt>(simulator.evaluate(condition));
    if (outcome && !stays(*outcome))
      return iteration;
    if (!outcome || !simulator.advance())
      break;
  }
  return std::nullopt;
}

} // namespace scevtrack::scev
