// Copies an engine's expressions into the neutral form, each node once and without recursion.
#pragma once

#include "proto/answers/Dag.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallVector.h>

namespace scevtrack::adapter {

/// `Node` is an engine's uniqued node, with `operands()`.
template <class Node> class DagBuilder {
public:
  explicit DagBuilder(size_t expectedNodes) : ids(expectedNodes) {}

  /// `build(node, operandIds)` adds one node and returns its id.
  template <class Build> answers::NodeId copy(const Node *root, Build build) {
    llvm::SmallVector<const Node *, 16> work{root};
    while (!work.empty()) {
      const Node *top = work.back();
      size_t waiting = work.size();
      if (!ids.count(top)) {
        for (const Node *operand : llvm::reverse(top->operands()))
          if (!ids.count(operand))
            work.push_back(operand);
        if (work.size() > waiting)
          continue;
        llvm::SmallVector<answers::NodeId, 4> operands;
        for (const Node *operand : top->operands())
          operands.push_back(ids.lookup(operand));
        answers::NodeId id = build(*top, operands);
        ids[top] = id;
      }
      work.pop_back();
    }
    return ids.lookup(root);
  }

private:
  llvm::DenseMap<const Node *, answers::NodeId> ids;
};

} // namespace scevtrack::adapter
