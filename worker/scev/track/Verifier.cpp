// Asks a fresh instance for every result that a used one keeps.
#include "worker/scev/track/Verifier.h"

using namespace llvm;

namespace scevtrack::scev {

class Verifier {
public:
  Verifier(Core &used, raw_ostream &faults)
      : used(used), fresh(used.function, used.dominators, used.loops, /*isTracking=*/false),
        faults(faults), loops(from_range, used.loops.getLoopsInPreorder()),
        blocks(from_range, make_pointer_range(used.function)) {}

  bool run() {
    using V = const Value *;
    using L = const Loop *;
    check("facts", used.valueFacts, [&](V value) { return fresh.factsOf(*value); });
    check("leaf", used.standIns, [&](V value) { return fresh.leafOf(*value); });
    check("conditions", used.conditions,
          [&](Core::Edge edge) { return fresh.conditionsOf(*edge.first, edge.second); });
    check("guards", used.guards, [&](const Viewpoint &view) { return fresh.guardsOf(view); });
    check("behaviour", used.behaviours, [&](L loop) { return fresh.behaviourOf(*loop); });
    check("counts alone", used.countsAlone,
          [&](L loop) { return fresh.countsOf(*loop, Counting::Alone); });
    check("merged range", used.mergedRanges,
          [&](const PHINode *phi) { return fresh.mergedRangeOf(*phi); });
    check("counts", used.countsInNest,
          [&](L loop) { return fresh.countsOf(*loop, Counting::InNest); });
    check("travel", used.recurrenceFacts,
          [&](Ref key) { return fresh.factsOfRecurrence(fresh.adopt(key)); });
    check("widened form", used.refinements,
          [&](Ref key) { return fresh.refined(fresh.adopt(key)); });
    check("predicated count", used.predicatedCounts,
          [&](L loop) { return fresh.predicatedCountOf(*loop); });
    check("description", used.descriptions, [&](V value) { return fresh.describe(*value); });

    if (!Dependencies::areLinksSound(used.inputs.allNodes(), results))
      complain() << "the dependency links do not agree\n";
    return isSound;
  }

private:
  template <class Key, class Result, class Ask>
  void check(StringRef query, const Memo<Key, Result> &memo, Ask ask) {
    for (const auto &[key, entry] : memo.allEntries()) {
      results.push_back(entry);
      if (!entry->isKept() || isOfLiteral(key, *entry))
        continue;
      if (!exists(key)) {
        complain() << "the " << query << " of something that is gone is kept\n";
      } else if (!same(entry->result, ask(key))) {
        complain() << "stale " << query << " of ";
        name(key);
      }
    }
  }

  raw_ostream &complain() {
    isSound = false;
    return faults << '@' << used.function.getName() << ": ";
  }

  /// Nothing watches an integer constant, since it is never deleted.
  template <class Key, class Entry> bool isOfLiteral(const Key &, const Entry &entry) {
    if constexpr (std::is_same_v<decltype(entry.result), ValueFacts>)
      return !entry.hasSources() && entry.result.expr->constant();
    return false;
  }

  // Whether a key can be looked at, and can be asked about.
  bool exists(const Value *value) {
    const auto *instruction = isAlive(value) ? dyn_cast<Instruction>(value) : nullptr;
    return instruction ? blocks.contains(instruction->getParent()) : isAlive(value);
  }
  bool isAlive(const Value *value) {
    return !used.graph.isTracking || used.inputs.isWatched(value);
  }
  bool exists(const BasicBlock *block) {
    return !block || (blocks.contains(block) && used.dominators.isReachableFromEntry(block));
  }
  bool exists(const Loop *loop) { return loops.contains(loop); }
  bool exists(Ref a) {
    if (a->is(Kind::Opaque))
      return exists(&a->value());
    return (!a->is(Kind::Recurrence) ||
            (exists(a->loop()) && a->loop()->getHeader() == a->header().block)) &&
           all_of(a->operands(), [&](Ref operand) { return exists(operand); });
  }
  bool exists(const Core::Edge &edge) { return exists(edge.first) && exists(edge.second); }
  bool exists(const Viewpoint &view) {
    return std::apply([&](auto... each) { return (exists(each) && ...); }, view);
  }

  void name(const Value *value) {
    value->printAsOperand(faults, /*PrintType=*/false);
    faults << '\n';
  }
  void name(const Loop *loop) { name(loop->getHeader()); }
  void name(const Core::Edge &edge) { name(edge.first); }
  void name(const Viewpoint &view) { name(std::get<0>(view)); }
  void name(Ref a) {
    faults << "an expression in ";
    name(a->place()->block);
  }

  // A result that is the same as a fresh one names nothing that is gone.
  static bool same(Ref a, Ref b) { return areAlike(a, b); }
  static bool same(const ConstantRange &a, const ConstantRange &b) {
    return a.getBitWidth() == b.getBitWidth() && a == b;
  }
  static bool same(const Bounds &a, const Bounds &b) {
    return same(a.range, b.range) && a.zeros == b.zeros;
  }
  static bool same(const ValueFacts &a, const ValueFacts &b) {
    return same(a.expr, b.expr) && same(a.bounds, b.bounds) && a.linear == b.linear &&
           a.noWrap == b.noWrap && a.followsLoop == b.followsLoop && a.wasCut == b.wasCut;
  }
  static bool same(const RefinedFacts &a, const RefinedFacts &b) {
    return same(a.expr, b.expr) && same(a.bounds, b.bounds) && a.noWrap == b.noWrap;
  }
  static bool same(const Guard::Side &a, const Guard::Side &b) {
    return same(a.expr, b.expr) && same(a.core, b.core) &&
           (a.bounds && b.bounds ? same(*a.bounds, *b.bounds) : a.bounds == b.bounds);
  }
  static bool same(const Guard &a, const Guard &b) {
    return a.predicate == b.predicate && a.divides == b.divides && same(a.left, b.left) &&
           same(a.right, b.right);
  }
  static bool same(const Guard *a, const Guard *b) { return same(*a, *b); }
  static bool same(const LoopBehaviour &a, const LoopBehaviour &b) {
    return a.completesIterations == b.completesIterations && a.isFinite == b.isFinite;
  }
  static bool same(const RecurrenceFacts &a, const RecurrenceFacts &b) {
    return same(a.range, b.range) && a.noWrap == b.noWrap;
  }
  static bool same(const Sweep &a, const Sweep &b) {
    return same(a.recurrence, b.recurrence) && same(a.range, b.range);
  }
  static bool same(const LoopCounts::Exit &a, const LoopCounts::Exit &b) {
    return a.block == b.block && areAlike(a.count, b.count) && a.count.never == b.count.never &&
           same<Sweep>(a.count.sweeps, b.count.sweeps);
  }
  static bool same(const LoopCounts &a, const LoopCounts &b) {
    return areAlike(a, b) && same<LoopCounts::Exit>(a.exits, b.exits);
  }
  static bool same(const PredicatedCount &a, const PredicatedCount &b) { return areAlike(a, b); }
  template <class Item> static bool same(ArrayRef<Item> a, ArrayRef<Item> b) {
    return std::ranges::equal(a, b, [](const Item &x, const Item &y) { return same(x, y); });
  }

  Core &used;
  Core fresh;
  raw_ostream &faults;
  DenseSet<const Loop *> loops;
  DenseSet<const BasicBlock *> blocks;
  std::vector<const Dependencies::Node *> results;
  bool isSound = true;
};

bool verifyResults(Core &core, raw_ostream &faults) { return Verifier(core, faults).run(); }

} // namespace scevtrack::scev
