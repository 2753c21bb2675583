#include "proto/answers/Hash.h"

namespace scevtrack::answers {
namespace {

uint64_t hashWithoutOperands(const Dag &dag, NodeId id) {
  const Node &node = dag[id];
  uint64_t hash = mix(static_cast<uint64_t>(node.op), node.width);
  if (node.hasSymbol())
    return mix(hash, dag.symbols()[node.detail].key);
  if (node.op == Op::Constant)
    for (int64_t word : dag.valueOf(id))
      hash = mix(hash, word);
  return hash;
}

} // namespace

std::vector<NodeHash> hashNodes(const Dag &dag) {
  std::vector<NodeHash> hashes(dag.size());
  for (NodeId id = 0; id < dag.size(); ++id) {
    // Operands are summed, so their order counts only through the position mixed into each.
    uint64_t stride = infoOf(dag[id].op).commutative ? 0 : 1;
    uint64_t position = 0;
    NodeHash operands;
    for (NodeId operand : dag.operandsOf(id)) {
      uint64_t placed = mix(position += stride, hashes[operand].shape);
      operands.shape += placed;
      if (hashes[operand].flags != 0)
        operands.flags += mix(placed, hashes[operand].flags);
    }
    hashes[id].shape = mix(hashWithoutOperands(dag, id), operands.shape);
    if (dag[id].flags != 0 || operands.flags != 0)
      hashes[id].flags = mix(dag[id].flags, operands.flags);
  }
  return hashes;
}

} // namespace scevtrack::answers
