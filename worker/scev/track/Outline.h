// The control flow as it was last seen. An edit of one edge can change the dominators and loops of
// blocks far away, which a client could hardly name. So they are found by comparing.
#pragma once

#include "worker/scev/expr/Places.h"
#include "worker/scev/track/Dependencies.h"

#include <deque>

namespace scevtrack::scev {

class Outline {
public:
  /// What results can depend on in a block, besides single instructions.
  struct Block {
    /// Its successors, predecessors and immediate dominator, and the loops that they are in.
    Dependencies::Node edges;
    /// That it has no further assumes, and no further loads and stores.
    Dependencies::Node assumptions;
    Dependencies::Node accesses;
    /// Of a header: its loop's blocks and their edges, and that it has no further calls or other
    /// instructions with effects.
    Dependencies::Node body;
    Dependencies::Node effects;
  };

  /// What a survey found.
  struct Changes {
    /// Blocks that are new, or have changed their loops or their reachability.
    llvm::SmallVector<const llvm::BasicBlock *> moved;
    llvm::SmallVector<const llvm::BasicBlock *> rewired;
    /// A block may have come to dominate its former dominator. No expression survives that.
    bool reordered = false;
  };

  Outline(const llvm::Function &function, const llvm::DominatorTree &dominators,
          const llvm::LoopInfo &loops, Places &places, Dependencies &graph);

  Block &operator[](const llvm::BasicBlock &block) { return recordOf(block); }

  /// Whether the block has the successors and the loop that it had. This is quick; a survey is not.
  bool isUnchanged(const llvm::BasicBlock &block) const;
  /// Looks at every block, and drops the users of the nodes above where they have changed.
  Changes survey();

  /// As of the last survey.
  llvm::ArrayRef<const llvm::BasicBlock *> unreachableBlocks() const { return unreachable; }
  size_t liveBlocks() const { return existing; }
  size_t deadBlocks() const { return records.size() - existing; }
  void listNodes(std::vector<const Dependencies::Node *> &nodes) const;

private:
  /// As digests, which only need to tell one state from another.
  struct Shape {
    /// The loops around it; 0 if it is unreachable.
    uint64_t nest = 0;
    uint64_t successors = 0;
    uint64_t neighbours = 0;
    /// In reverse postorder, from 1, so dominators come first; 0 if it is new or unreachable.
    unsigned rank = 0;
  };
  struct Record : Block {
    Shape shape;
    const llvm::Loop *loop = nullptr;
    /// Of the header of the nearest loop around it, leaving aside one that it heads.
    Record *outer = nullptr;
    bool exists = false;
  };

  Record &recordOf(const llvm::BasicBlock &block) { return *byNumber[block.getNumber()]; }
  std::vector<Shape> measure() const;
  bool keepsOrder() const;
  void adopt(const llvm::BasicBlock &block, const Shape &shape);
  void dropShape(Record &record, llvm::SmallPtrSetImpl<Record *> &droppedBodies);

  const llvm::Function &function;
  const llvm::DominatorTree &dominators;
  const llvm::LoopInfo &loops;
  Places &places;
  Dependencies &graph;

  std::deque<Record> records;
  std::vector<Record *> byNumber;
  std::vector<const llvm::BasicBlock *> unreachable;
  size_t existing = 0;
};

} // namespace scevtrack::scev
