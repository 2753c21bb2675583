#include "worker/scev/track/Outline.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/CFG.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

uint64_t digestOfSuccessors(const BasicBlock &block) {
  const Instruction *terminator = block.getTerminator();
  // A latch also carries its loop's promise of progress.
  hash_code digest = hash_value(terminator->getMetadata(LLVMContext::MD_loop));
  for (const BasicBlock *next : successors(terminator))
    digest = hash_combine(digest, next->getNumber());
  return digest;
}

} // namespace

Outline::Outline(const Function &function, const DominatorTree &dominators, const LoopInfo &loops,
                 Places &places, Dependencies &graph)
    : function(function), dominators(dominators), loops(loops), places(places), graph(graph) {
  survey();
}

bool Outline::isUnchanged(const BasicBlock &block) const {
  const Record *record =
      block.getNumber() < byNumber.size() ? byNumber[block.getNumber()] : nullptr;
  return record && record->loop == loops.getLoopFor(&block) &&
         record->shape.successors == digestOfSuccessors(block);
}

/// By block number.
std::vector<Outline::Shape> Outline::measure() const {
  std::vector<Shape> shapes(function.getMaxBlockNumber());
  auto shapeOf = [&](const BasicBlock *block) -> Shape & { return shapes[block->getNumber()]; };
  unsigned rank = 0;
  for (const BasicBlock *block : ReversePostOrderTraversal(&function)) {
    auto nestOf = [&](const Loop *loop) { return loop ? shapeOf(loop->getHeader()).nest : 1; };
    const Loop *loop = places.update(*block).loop;
    shapeOf(block).rank = ++rank;
    shapeOf(block).nest = loop && loop->getHeader() == block
                              ? size_t{hash_combine(loop, block, nestOf(loop->getParentLoop()))}
                              : nestOf(loop);
  }
  for (const BasicBlock &block : function) {
    Shape &shape = shapeOf(&block);
    shape.successors = digestOfSuccessors(block);
    if (const DomTreeNode *node = dominators.getNode(&block); node && node->getIDom())
      shape.neighbours += hash_value(node->getIDom()->getBlock()->getNumber());
    // These are sums, since predecessors come in no order.
    for (const BasicBlock *next : successors(&block)) {
      shape.neighbours += hash_combine(shapeOf(next).nest, next->getNumber(), 'o');
      shapeOf(next).neighbours += hash_combine(shape.nest, block.getNumber(), 'i');
    }
  }
  return shapes;
}

/// If the old ranks rise along each path of the new dominator tree, no two blocks have swapped.
bool Outline::keepsOrder() const {
  SmallVector<std::pair<const DomTreeNode *, unsigned>> work{{dominators.getRootNode(), 0}};
  while (!work.empty()) {
    auto [node, rankAbove] = work.pop_back_val();
    const Record *record = byNumber[node->getBlock()->getNumber()];
    unsigned rank = record ? record->shape.rank : 0;
    if (rank != 0 && rank < rankAbove)
      return false;
    for (const DomTreeNode *child : node->children())
      work.emplace_back(child, std::max(rank, rankAbove));
  }
  return true;
}

void Outline::dropShape(Record &record, SmallPtrSetImpl<Record *> &droppedBodies) {
  graph.dropUsersOf(record.edges);
  for (Record *around = &record; around && droppedBodies.insert(around).second;
       around = around->outer)
    graph.dropUsersOf(around->body);
}

void Outline::adopt(const BasicBlock &block, const Shape &shape) {
  Record &record = recordOf(block);
  record.shape = shape;
  record.loop = places.of(block).loop;
  const Loop *outer = record.loop && record.loop->getHeader() == &block
                          ? record.loop->getParentLoop()
                          : record.loop;
  record.outer = outer ? &recordOf(*outer->getHeader()) : nullptr;
}

Outline::Changes Outline::survey() {
  Changes changes;
  bool isFirst = records.empty();
  byNumber.resize(std::max<size_t>(byNumber.size(), function.getMaxBlockNumber()));
  changes.reordered = !isFirst && !keepsOrder();
  if (changes.reordered)
    return changes;

  // A block that joins a loop changes an edge of that loop, so the old nests are all that matter.
  std::vector<Shape> shapes = measure();
  SmallPtrSet<Record *, 16> droppedBodies;
  unreachable.clear();
  for (Record &record : records)
    record.exists = false;
  for (const BasicBlock &block : function) {
    Record *&record = byNumber[block.getNumber()];
    const Shape &shape = shapes[block.getNumber()];
    bool moved = !record || record->shape.nest != shape.nest;
    if (!record)
      record = &records.emplace_back();
    record->exists = true;
    if (shape.rank == 0) {
      unreachable.push_back(&block);
      places.update(block);
      graph.dropUsersOf(record->assumptions);
    }
    if (!isFirst && (moved || record->shape.successors != shape.successors ||
                     record->shape.neighbours != shape.neighbours)) {
      (moved ? changes.moved : changes.rewired).push_back(&block);
      dropShape(*record, droppedBodies);
    }
  }
  for (Record &record : records)
    if (!record.exists) {
      dropShape(record, droppedBodies);
      graph.dropUsersOf(record.assumptions);
      record.outer = nullptr;
    }
  existing = 0;
  for (const BasicBlock &block : function) {
    adopt(block, shapes[block.getNumber()]);
    ++existing;
  }
  return changes;
}

void Outline::listNodes(std::vector<const Dependencies::Node *> &nodes) const {
  for (const Record &record : records)
    nodes.insert(nodes.end(), {&record.edges, &record.assumptions, &record.accesses, &record.body,
                               &record.effects});
}

} // namespace scevtrack::scev
