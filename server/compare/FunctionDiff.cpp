#include "server/compare/FunctionDiff.h"

#include "proto/answers/Integers.h"
#include "proto/wire/Bytes.h"

#include <absl/container/inlined_vector.h>

namespace scevtrack::server {

using answers::NodeId;
using answers::noNode;
using v1::Summary;

namespace {

/// Whether one side's constant count breaks a claim of the other side.
bool contradicts(const FunctionView &view, const answers::Loop &loop, const FunctionView &otherView,
                 const answers::Loop &other) {
  auto constant = [](const FunctionView &side, NodeId id) -> std::optional<mpz_class> {
    if (id == noNode || side.dag()[id].op != answers::Op::Constant)
      return std::nullopt;
    return asUnsigned(side.dag(), id);
  };
  std::optional<mpz_class> count = constant(view, loop.counts.exact);
  if (!count)
    return false;
  std::optional<mpz_class> exact = constant(otherView, other.counts.exact);
  std::optional<mpz_class> maximum = constant(otherView, other.counts.constantMax);
  return (exact && *exact != *count) || (maximum && *maximum < *count) ||
         (*count + 1) % other.tripMultiple != 0;
}

Verdicts judgeOwnFlags(const answers::Node &before, const answers::Node &after) {
  auto implied = [](const answers::Node &node) {
    return node.isRecurrence() && node.flags != 0 ? node.flags | answers::NW : node.flags;
  };
  Verdicts verdicts;
  if (implied(before) & ~implied(after))
    verdicts.add(Summary::kFlagsLostFieldNumber);
  if (implied(after) & ~implied(before))
    verdicts.add(Summary::kFlagsGainedFieldNumber);
  return verdicts;
}

Verdicts judgeRange(const answers::Range &before, const answers::Range &after) {
  Verdicts verdicts;
  if (before.width != after.width || (std::ranges::equal(before.lower, after.lower) &&
                                      std::ranges::equal(before.upper, after.upper)))
    return verdicts;
  if (!contains(before, after))
    verdicts.add(Summary::kRangesLostFieldNumber);
  if (!contains(after, before))
    verdicts.add(Summary::kRangesGainedFieldNumber);
  return verdicts;
}

using Operands = absl::InlinedVector<NodeId, 4>;

/// In an order that is the same for all nodes of one shape.
Operands canonicalOperands(const FunctionView &view, NodeId id) {
  Operands operands(view.dag().operandsOf(id).begin(), view.dag().operandsOf(id).end());
  auto shapeOf = [&](NodeId operand) { return view.hashOf(operand).shape; };
  if (!infoOf(view.dag()[id].op).commutative || std::ranges::is_sorted(operands, {}, shapeOf))
    return operands;
  if (operands.size() == 2)
    std::swap(operands[0], operands[1]);
  else
    std::ranges::stable_sort(operands, {}, shapeOf);
  return operands;
}

} // namespace

FunctionDiff::FunctionDiff(const answers::Function &baseFunction,
                           const answers::Function &nextFunction, bool sameIr)
    : base(baseFunction), next(nextFunction), sameIr(sameIr),
      loops(matchLoops(baseFunction, nextFunction)) {}

Verdicts FunctionDiff::judge(size_t loop) {
  const Match &match = loops[loop];
  if (!match.base || !match.next)
    return {match.next ? Summary::kLoopsAddedFieldNumber : Summary::kLoopsRemovedFieldNumber};

  Verdicts verdicts =
      judgeCounts(base.function().loops[*match.base], next.function().loops[*match.next]);
  for (const ValueDiff &value : changedValues(match))
    verdicts |= value.verdicts;

  // Ranges are derived from flags, so they may move with them.
  Verdicts flags{Summary::kFlagsLostFieldNumber, Summary::kFlagsGainedFieldNumber};
  Verdicts ranges{Summary::kRangesLostFieldNumber, Summary::kRangesGainedFieldNumber};
  if ((verdicts & flags).any() && !verdicts.without(flags).without(ranges).any())
    verdicts.add(Summary::kFlagsOnlyFieldNumber);
  return verdicts;
}

void FunctionDiff::describe(size_t loop, size_t maxValues, v1::Change &change) {
  const Match &match = loops[loop];
  const answers::Function &function = match.next ? next.function() : base.function();
  change.set_function(toUtf8(function.name));
  if (!function.demangled.empty())
    change.set_demangled(toUtf8(function.demangled));
  if (match.base)
    *change.mutable_base() = base.presentLoop(*match.base);
  if (match.next)
    *change.mutable_new_() = next.presentLoop(*match.next);

  std::vector<ValueDiff> values = changedValues(match);
  change.set_changed_values(static_cast<uint32_t>(values.size()));
  std::ranges::stable_sort(values, {},
                           [](const ValueDiff &value) { return value.verdicts.rank(); });
  for (const ValueDiff &value : std::span(values).first(std::min(maxValues, values.size()))) {
    v1::ValueChange &described = *change.add_values();
    if (value.base)
      *described.mutable_base() = base.presentValue(*value.base);
    if (value.next)
      *described.mutable_new_() = next.presentValue(*value.next);
    value.verdicts.appendNames(*described.mutable_verdicts());
  }
}

Verdicts FunctionDiff::judgeCounts(const answers::Loop &before, const answers::Loop &after) {
  Verdicts verdicts = judgeAnswer(before.counts.exact, after.counts.exact,
                                  {Summary::kExactLostFieldNumber, Summary::kExactGainedFieldNumber,
                                   Summary::kExactChangedFieldNumber});
  verdicts |= judgeMaximum(before.counts.constantMax, after.counts.constantMax);
  verdicts |=
      judgeAnswer(before.counts.symbolicMax, after.counts.symbolicMax,
                  {Summary::kSymbolicMaxLostFieldNumber, Summary::kSymbolicMaxGainedFieldNumber,
                   Summary::kSymbolicMaxChangedFieldNumber});
  if (before.tripMultiple != after.tripMultiple)
    verdicts.add(after.tripMultiple < before.tripMultiple ? Summary::kMultipleLostFieldNumber
                                                          : Summary::kMultipleGainedFieldNumber);
  verdicts |= judgePredicated(before, after);

  if (before.exits.size() != after.exits.size())
    verdicts.add(Summary::kExitCountChangedFieldNumber);
  else
    for (size_t i = 0; i < before.exits.size(); ++i)
      verdicts |=
          judgeAnswer(before.exits[i].counts.exact, after.exits[i].counts.exact,
                      {Summary::kExitCountLostFieldNumber, Summary::kExitCountGainedFieldNumber,
                       Summary::kExitCountChangedFieldNumber});

  // One engine's answers can contradict each other too, in a loop that is never entered. That is
  // no change.
  if (sameIr && verdicts.any() &&
      (contradicts(base, before, next, after) || contradicts(next, after, base, before)))
    verdicts.add(Summary::kConflictFieldNumber);
  return verdicts;
}

Verdicts FunctionDiff::judgeMaximum(NodeId before, NodeId after) const {
  int growth = before == noNode || after == noNode
                   ? (after == noNode) - (before == noNode)
                   : cmp(asUnsigned(next.dag(), after), asUnsigned(base.dag(), before));
  if (growth == 0)
    return {};
  return {growth > 0 ? Summary::kMaxLooserFieldNumber : Summary::kMaxTighterFieldNumber};
}

Verdicts FunctionDiff::judgePredicated(const answers::Loop &before,
                                       const answers::Loop &after) const {
  bool had = before.predicated != noNode;
  bool has = after.predicated != noNode;
  if (had && has && base.predicatedHash(before) != next.predicatedHash(after))
    return {Summary::kPredicatedChangedFieldNumber};
  if (had && !has && after.counts.exact == noNode)
    return {Summary::kPredicatedLostFieldNumber};
  if (has && !had && before.counts.exact == noNode)
    return {Summary::kPredicatedGainedFieldNumber};
  return {};
}

Verdicts FunctionDiff::judgeAnswer(NodeId before, NodeId after, Kinds kinds) {
  if (before == noNode && after == noNode)
    return {};
  if (before == noNode || after == noNode)
    return {after == noNode ? kinds.lost : kinds.gained};
  if (base.hashOf(before).shape != next.hashOf(after).shape)
    return {kinds.changed};
  return judgeFlags(before, after);
}

std::vector<FunctionDiff::ValueDiff> FunctionDiff::changedValues(const Match &loop) {
  if (!loop.base || !loop.next)
    return {};
  std::span before = base.valuesIn(*loop.base);
  std::span after = next.valuesIn(*loop.next);
  auto keys = [](const FunctionView &view, std::span<const answers::Value *const> values) {
    std::vector<uint64_t> all;
    all.reserve(values.size());
    for (const answers::Value *value : values)
      all.push_back(view.function().symbol(value->symbol).key);
    return all;
  };
  std::vector<ValueDiff> changed;
  changed.reserve(after.size());
  for (const Match &match : matchKeys(keys(base, before), keys(next, after))) {
    ValueDiff value{match.base ? before[*match.base] : nullptr,
                    match.next ? after[*match.next] : nullptr,
                    {Summary::kValuesChangedFieldNumber}};
    if (value.base && value.next)
      value.verdicts = judgeValue(*value.base, *value.next);
    if (value.verdicts.any())
      changed.push_back(value);
  }
  return changed;
}

Verdicts FunctionDiff::judgeValue(const answers::Value &before, const answers::Value &after) {
  Verdicts verdicts =
      judgeRange(base.function().unsignedRange(before), next.function().unsignedRange(after));
  verdicts |= judgeRange(base.function().signedRange(before), next.function().signedRange(after));

  const answers::Node &was = base.dag()[before.expression];
  const answers::Node &is = next.dag()[after.expression];
  if (base.hashOf(before.expression).shape == next.hashOf(after.expression).shape) {
    verdicts |= judgeFlags(before.expression, after.expression);
  } else if (was.isRecurrence() != is.isRecurrence()) {
    verdicts.add(is.isRecurrence() ? Summary::kRecurrencesGainedFieldNumber
                                   : Summary::kRecurrencesLostFieldNumber);
  } else {
    verdicts.add(Summary::kValuesChangedFieldNumber);
    if (is.isRecurrence())
      verdicts |= judgeOwnFlags(was, is);
  }
  return verdicts;
}

/// Requires expressions of one shape. Walks them in step.
Verdicts FunctionDiff::judgeFlags(NodeId before, NodeId after) {
  auto agree = [&](NodeId a, NodeId b) { return base.hashOf(a).flags == next.hashOf(b).flags; };
  if (agree(before, after))
    return {};
  if (auto known = flagVerdicts.find({before, after}); known != flagVerdicts.end())
    return known->second;
  absl::InlinedVector<std::pair<NodeId, NodeId>, 16> work{std::pair(before, after)};
  while (!work.empty()) {
    auto pair = work.back();
    size_t waiting = work.size();
    Verdicts verdicts = judgeOwnFlags(base.dag()[pair.first], next.dag()[pair.second]);
    Operands left = canonicalOperands(base, pair.first);
    Operands right = canonicalOperands(next, pair.second);
    for (size_t i = 0; i < std::min(left.size(), right.size()); ++i) {
      if (auto known = flagVerdicts.find({left[i], right[i]}); known != flagVerdicts.end())
        verdicts |= known->second;
      else if (!agree(left[i], right[i]))
        work.emplace_back(left[i], right[i]);
    }
    if (work.size() == waiting) {
      flagVerdicts[pair] = verdicts;
      work.pop_back();
    }
  }
  return flagVerdicts[{before, after}];
}

} // namespace scevtrack::server
