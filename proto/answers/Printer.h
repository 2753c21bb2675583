// The one printer of expressions and ranges, in the grammar of docs/answers.md.
#pragma once

#include "proto/answers/Answers.h"

#include <unordered_map>

namespace scevtrack::answers {

/// Prints expressions of one Dag, which must outlive it. The text, and the time to produce it, are
/// linear in the size of the expression as a DAG.
class Printer {
public:
  /// An expression with more nodes than this, as a tree, names its shared parts.
  static constexpr uint32_t largestTree = 500;

  explicit Printer(const Dag &dag);

  /// For the expression of a value, whose own type gives the width.
  std::string expression(NodeId root) const;
  /// For a count: the type comes first where the operands do not show it.
  std::string typedExpression(NodeId root) const;

private:
  struct Facts {
    /// Saturates just above `largestTree`.
    uint32_t treeSize;
    bool showsWidth;
  };
  /// The number after "$" for each named node.
  using Names = std::unordered_map<NodeId, size_t>;

  std::string print(NodeId root, bool typed) const;
  std::vector<NodeId> sharedParts(NodeId root) const;
  void printTree(std::string &out, NodeId root, bool typed, const Names &names) const;
  void printOpening(std::string &out, NodeId id) const;
  void printClosing(std::string &out, NodeId id) const;

  const Dag &dag;
  std::vector<Facts> facts;
};

std::string printRange(const Range &range);

} // namespace scevtrack::answers
