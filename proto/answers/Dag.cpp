#include "proto/answers/Dag.h"

#include <algorithm>
#include <array>
#include <cassert>

namespace scevtrack::answers {

const OpInfo &infoOf(Op op) {
  using enum Syntax;
  constexpr int many = OpInfo::variadic;
  constexpr bool commutes = true;
  static constexpr auto table = std::to_array<OpInfo>({
      {"", Leaf, 0},
      {"", Leaf, 0},
      {"vscale", Leaf, 0},
      {"trunc", Cast, 1},
      {"zext", Cast, 1},
      {"sext", Cast, 1},
      {"ptrtoint", Cast, 1},
      {" + ", Infix, many, commutes},
      {" * ", Infix, many, commutes},
      {" /u ", Infix, 2},
      {",+,", Recurrence, many},
      {" umax ", Infix, many, commutes},
      {" smax ", Infix, many, commutes},
      {" umin ", Infix, many, commutes},
      {" smin ", Infix, many, commutes},
      {" umin_seq ", Infix, many},
      {"eq", Condition, 2, commutes},
      {"ne", Condition, 2, commutes},
      {"ugt", Condition, 2},
      {"uge", Condition, 2},
      {"ult", Condition, 2},
      {"ule", Condition, 2},
      {"sgt", Condition, 2},
      {"sge", Condition, 2},
      {"slt", Condition, 2},
      {"sle", Condition, 2},
      {"nusw", Condition, 1},
      {"nssw", Condition, 1},
      {"select", Call, 3},
      {" /s ", Infix, 2},
      {"urem", Call, 2},
      {"srem", Call, 2},
      {"and", Call, 2, commutes},
      {"or", Call, 2, commutes},
      {"xor", Call, 2, commutes},
      {"lshr", Call, 2},
      {"ashr", Call, 2},
      {"ctpop", Call, 1},
      {"ctlz", Call, 1},
      {"cttz", Call, 1},
      {"ulog", Call, 2},
      {"pow", Call, 2},
      {",*,", Recurrence, 2},
  });
  static_assert(table.size() == opCount);
  return table[static_cast<unsigned>(op)];
}

NodeId Dag::add(Op op, uint32_t width, std::span<const NodeId> operands, uint8_t flags,
                uint32_t detail) {
  if (flags & (NUW | NSW))
    flags &= ~NW;
  nodes.push_back({op, flags, width, detail, static_cast<uint32_t>(operandPool.size()),
                   static_cast<uint32_t>(operands.size())});
  std::ranges::copy(operands, std::back_inserter(operandPool));
  return size() - 1;
}

NodeId Dag::addConstant(uint32_t width, Words value) {
  assert(value.size() == wordCount(width));
  auto start = static_cast<uint32_t>(wordPool.size());
  wordPool.insert(wordPool.end(), value.begin(), value.end());
  return add(Op::Constant, width, {}, 0, start);
}

void Dag::reserve(size_t nodeCount, size_t operands, size_t words, size_t symbolCount) {
  nodes.reserve(nodeCount);
  operandPool.reserve(operands);
  wordPool.reserve(words);
  symbolTable.reserve(symbolCount);
}

SymbolId Dag::addSymbol(Symbol symbol) {
  symbolTable.push_back(std::move(symbol));
  return static_cast<SymbolId>(symbolTable.size() - 1);
}

} // namespace scevtrack::answers
