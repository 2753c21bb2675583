// Writes answers by hand.
#pragma once

#include "proto/answers/Answers.h"

#include <array>

namespace scevtrack::answers {

struct Builder {
  Function function;
  Dag &dag = function.dag;

  NodeId constant(int64_t value, uint32_t width = 8) {
    return dag.addConstant(width, std::array{value});
  }
  NodeId symbol(std::string name, uint64_t key, uint32_t width = 8) {
    return dag.add(Op::Symbol, width, {}, 0, dag.addSymbol({std::move(name), key}));
  }
  /// As wide as its last operand.
  NodeId node(Op op, const std::vector<NodeId> &operands, uint8_t flags = 0, uint32_t detail = 0) {
    return dag.add(op, dag[operands.back()].width, operands, flags, detail);
  }
  Loop &loop(std::string header, uint64_t shape, uint64_t ordinal = 0) {
    function.loops.emplace_back().header =
        dag.addSymbol({std::move(header), (shape << loopOrdinalBits) + ordinal});
    return function.loops.back();
  }
  /// Adds a value to the first loop, with one range as both its unsigned and its signed range.
  void value(uint64_t key, NodeId expression, int64_t lower = -1, int64_t upper = -1) {
    function.values.push_back({dag.addSymbol({"%v", key}), expression, 0,
                               static_cast<uint32_t>(function.rangeWords.size())});
    function.rangeWords.insert(function.rangeWords.end(), {lower, upper, lower, upper});
  }
};

} // namespace scevtrack::answers
