#include "worker/check/Referee.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

using namespace llvm;
using scevtrack::answers::NodeId;
using scevtrack::answers::noNode;

namespace scevtrack::check {
namespace {

bool contains(const answers::Range &range, const APInt &value) {
  return ConstantRange(toInteger(range.lower, range.width), toInteger(range.upper, range.width))
      .contains(value);
}

} // namespace

std::string spell(const Datum &datum) {
  if (!datum.isNumber())
    return datum.poison ? "poison" : "unknown";
  std::string text = toString(datum.bits, 10, false);
  return datum.bits.isNegative() && datum.bits.getBitWidth() > 1
             ? text + " (" + toString(datum.bits, 10, true) + ')'
             : text;
}

Referee::Referee(const Claims &claims, const Interpreter &machine)
    : entered(claims.answers.loops.size()), predicated(entered), claims(claims),
      answers(claims.answers), machine(machine), evaluator(answers.dag, claims.symbols, machine),
      valueAt(machine.program.slots.size()), looks(valueAt.size()), promises(entered.size()) {
  for (uint32_t index = 0; index < answers.values.size(); ++index)
    if (std::optional<unsigned> slot =
            machine.program.slotOf(*claims.symbols[answers.values[index].symbol]))
      valueAt[*slot] = index;
}

void Referee::reset() {
  refutations.clear();
  entered.reset();
  predicated.reset();
  std::ranges::fill(looks, 0);
}

void Referee::refute(Claim claim, uint32_t subject, NodeId expression, const Twine &event) {
  if (none_of(refutations, [&](const answers::Refutation &other) { return other.claim == claim; }))
    refutations.push_back({claim, subject, expression, event.str(), ""});
}

void Referee::computed(unsigned slot) {
  const Datum &actual = machine[slot];
  std::optional<uint32_t> index = valueAt[slot];
  if (!index || !actual.isNumber())
    return;
  // In a long loop, what goes wrong late stays wrong for a while. A narrow value comes round
  // sooner.
  constexpr uint32_t alwaysLookedAt = 24;
  uint32_t look = ++looks[slot];
  if (look > alwaysLookedAt && actual.bits.getBitWidth() > 16 && look % 16 != 0)
    return;
  const answers::Value &claim = answers.values[*index];
  Evaluator::Result claimed = evaluator.evaluate(claim.expression);
  if (claimed.fault)
    refute(claimed.isFlagFalse ? Claim::Flag : Claim::Expression, *index, claim.expression,
           Twine(claimed.fault) + " where the value is " + spell(actual));
  else if (!claimed.unknowable && claimed.datum != actual)
    refute(Claim::Expression, *index, claim.expression,
           "it is " + spell(claimed.datum) + ", but the value is " + spell(actual));
  if (!contains(answers.unsignedRange(claim), actual.bits) ||
      !contains(answers.signedRange(claim), actual.bits))
    refute(Claim::Range, *index, noNode, "the value is " + spell(actual));
}

bool Referee::conditionsHold(const answers::Loop &loop) {
  if (loop.predicated == noNode)
    return false;
  Evaluator::Result count = evaluator.evaluate(loop.predicated);
  return !count.unknowable && all_of(loop.conditions, [&](NodeId condition) {
    return evaluator.holds(condition, loop.header, count.datum);
  });
}

void Referee::entering(unsigned loop) {
  entered.set(loop);
  promises[loop].clear();
  auto promise = [&](Claim claim, NodeId count) {
    if (count == noNode)
      return;
    Evaluator::Result result = evaluator.evaluate(count);
    if (result.fault)
      refute(claim, loop, count, Twine(result.fault) + " on entry to the loop");
    else if (!result.unknowable)
      promises[loop].push_back({claim, count, result.datum});
  };
  const answers::Loop &own = answers.loops[loop];
  promise(Claim::Exact, own.counts.exact);
  promise(Claim::ConstantMax, own.counts.constantMax);
  if (own.counts.symbolicMax != own.counts.exact &&
      own.counts.symbolicMax != own.counts.constantMax)
    promise(Claim::SymbolicMax, own.counts.symbolicMax);
  if (conditionsHold(own)) {
    predicated.set(loop);
    promise(Claim::Predicated, own.predicated);
  }
}

void Referee::left(unsigned loop) {
  abandoned(loop, false);
  uint64_t taken = machine.iteration(loop);
  for (const auto &[claim, count, value] : promises[loop])
    if (claim <= Claim::Predicated && (value.poison || value.bits != taken))
      refute(claim, loop, count,
             "it is " + spell(value) + ", but the loop took " + Twine(taken) + " backedges");
  if (uint32_t multiple = answers.loops[loop].tripMultiple; (taken + 1) % multiple != 0)
    refute(Claim::TripMultiple, loop, noNode, "the loop made " + Twine(taken + 1) + " trips");
}

void Referee::abandoned(unsigned loop, bool isEndless) {
  uint64_t taken = machine.iteration(loop);
  for (const auto &[claim, count, value] : promises[loop])
    if (!value.poison && (isEndless || value.bits.ult(taken)))
      refute(claim, loop, count,
             "it is " + spell(value) + ", but the loop " +
                 (isEndless ? "is endless" : "took " + std::to_string(taken) + " backedges"));
}

void Referee::checkAvailability() {
  const adapter::Subject &subject = machine.program.subject;
  for (uint32_t loop = 0; loop < subject.loops.size(); ++loop) {
    const answers::Loop &own = answers.loops[loop];
    for (auto [claim, count] : {std::pair(Claim::Exact, own.counts.exact),
                                std::pair(Claim::SymbolicMax, own.counts.symbolicMax),
                                std::pair(Claim::Predicated, own.predicated)}) {
      SmallSetVector<NodeId, 16> parts;
      if (count != noNode)
        parts.insert(count);
      for (size_t next = 0; next < parts.size(); ++next) {
        std::span operands = answers.dag.operandsOf(parts[next]);
        parts.insert(operands.begin(), operands.end());
        const answers::Node &node = answers.dag[parts[next]];
        const Value *symbol = node.hasSymbol() ? claims.symbols[node.detail] : nullptr;
        const auto *block = isa_and_nonnull<Instruction>(symbol)
                                ? cast<Instruction>(symbol)->getParent()
                                : dyn_cast_or_null<BasicBlock>(symbol);
        if (block && !subject.dominators.properlyDominates(block, subject.loops[loop]->getHeader()))
          refute(claim, loop, count,
                 "it uses " + answers.symbol(node.detail).name +
                     ", which is not defined before the loop");
      }
    }
  }
}

} // namespace scevtrack::check
