#include "proto/answers/Printer.h"

#include "proto/answers/Integers.h"

#include <algorithm>

namespace scevtrack::answers {
namespace {

std::string decimal(Words value) {
  return value.size() == 1 ? std::to_string(value[0]) : asSigned(value).get_str();
}

std::string integerType(uint32_t width) { return 'i' + std::to_string(width); }

bool isDigit(char c) { return c >= '0' && c <= '9'; }

bool isIdentifierCharacter(char c) {
  return isDigit(c) || (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '-' || c == '.' ||
         c == '_';
}

/// Quotes and escapes a local name where the IR's syntax needs it.
void printSymbol(std::string &out, const Symbol &symbol) {
  std::string_view name = symbol.localName();
  if (!symbol.isLocal() || std::ranges::all_of(name, isDigit) ||
      (!isDigit(name.front()) && std::ranges::all_of(name, isIdentifierCharacter))) {
    out += symbol.name;
    return;
  }
  constexpr std::string_view hexDigits = "0123456789ABCDEF";
  out += "%\"";
  for (char c : name) {
    auto byte = static_cast<unsigned char>(c);
    if (c == '\\')
      out += "\\\\";
    else if (c >= ' ' && c <= '~' && c != '"')
      out += c;
    else
      out += {'\\', hexDigits[byte / 16], hexDigits[byte % 16]};
  }
  out += '"';
}

void printFlags(std::string &out, uint8_t flags) {
  if (flags & NUW)
    out += "<nuw>";
  if (flags & NSW)
    out += "<nsw>";
  if (flags & NW)
    out += "<nw>";
}

} // namespace

Printer::Printer(const Dag &dag) : dag(dag), facts(dag.size()) {
  for (NodeId id = 0; id < dag.size(); ++id) {
    const Node &node = dag[id];
    Syntax syntax = infoOf(node.op).syntax;
    Facts &own = facts[id];
    own = {1, syntax == Syntax::Cast};
    if (node.op == Op::Symbol) {
      const Symbol &symbol = dag.symbols()[node.detail];
      own.showsWidth = symbol.isLocal() || symbol.name.starts_with('@');
    }
    for (NodeId operand : dag.operandsOf(id)) {
      own.treeSize = std::min(own.treeSize + facts[operand].treeSize, largestTree + 1);
      own.showsWidth |= facts[operand].showsWidth && syntax != Syntax::Condition;
    }
  }
}

std::string Printer::expression(NodeId root) const { return print(root, false); }

std::string Printer::typedExpression(NodeId root) const { return print(root, true); }

std::string Printer::print(NodeId root, bool typed) const {
  std::string out;
  Names names;
  if (facts[root].treeSize > largestTree) {
    for (NodeId part : sharedParts(root)) {
      size_t number = names.size() + 1;
      out += number == 1 ? "let $" : "$";
      out += std::to_string(number) + " = ";
      printTree(out, part, true, names);
      out += "; ";
      names.emplace(part, number);
    }
    if (!names.empty())
      out += "in ";
  }
  printTree(out, root, typed, names);
  return out;
}

/// The inner nodes with several uses under `root`, operands first.
std::vector<NodeId> Printer::sharedParts(NodeId root) const {
  std::unordered_map<NodeId, uint32_t> uses;
  std::vector<NodeId> shared;
  std::vector<NodeId> work{root};
  while (!work.empty()) {
    NodeId id = work.back();
    work.pop_back();
    for (NodeId operand : dag.operandsOf(id)) {
      // A condition is no expression of the grammar, so it cannot be named.
      bool nameable = infoOf(dag[operand].op).syntax != Syntax::Condition;
      uint32_t count = nameable ? ++uses[operand] : 1;
      if (count == 1)
        work.push_back(operand);
      else if (count == 2 && dag[operand].operandCount > 0)
        shared.push_back(operand);
    }
  }
  std::ranges::sort(shared);
  return shared;
}

void Printer::printTree(std::string &out, NodeId root, bool typed, const Names &names) const {
  struct Frame {
    NodeId id;
    uint32_t nextOperand;
  };
  std::vector<Frame> stack;
  auto enter = [&](NodeId id, bool withType) {
    if (auto name = names.find(id); name != names.end()) {
      out += '$' + std::to_string(name->second);
      return;
    }
    if (withType && !facts[id].showsWidth && infoOf(dag[id].op).syntax != Syntax::Condition)
      out += integerType(dag[id].width) + ' ';
    printOpening(out, id);
    stack.push_back({id, 0});
  };

  enter(root, typed);
  while (!stack.empty()) {
    auto [id, index] = stack.back();
    std::span operands = dag.operandsOf(id);
    if (index == operands.size()) {
      printClosing(out, id);
      stack.pop_back();
      continue;
    }
    ++stack.back().nextOperand;
    const OpInfo &info = infoOf(dag[id].op);
    if (index > 0)
      out += info.syntax == Syntax::Call || info.syntax == Syntax::Condition ? ", " : info.spelling;
    // The operands of a condition have a width of their own.
    enter(operands[index],
          info.syntax == Syntax::Condition && index == 0 && !facts[operands.back()].showsWidth);
  }
}

void Printer::printOpening(std::string &out, NodeId id) const {
  const Node &node = dag[id];
  const OpInfo &info = infoOf(node.op);
  switch (info.syntax) {
  case Syntax::Leaf:
    if (node.op == Op::Symbol)
      printSymbol(out, dag.symbols()[node.detail]);
    else if (node.op == Op::VScale)
      out += info.spelling;
    else if (node.width == 1)
      out += dag.valueOf(id)[0] != 0 ? "true" : "false";
    else
      out += decimal(dag.valueOf(id));
    break;
  case Syntax::Cast:
    out.append("(").append(info.spelling).append(" ");
    if (node.op != Op::PtrToInt)
      out += integerType(dag[dag.operandsOf(id)[0]].width);
    else
      out += node.detail == 0 ? "ptr" : "ptr addrspace(" + std::to_string(node.detail) + ')';
    out += ' ';
    break;
  case Syntax::Infix:
    out += '(';
    break;
  case Syntax::Recurrence:
    out += '{';
    break;
  case Syntax::Call:
  case Syntax::Condition:
    out.append(info.spelling).append("(");
    break;
  }
}

void Printer::printClosing(std::string &out, NodeId id) const {
  const Node &node = dag[id];
  switch (infoOf(node.op).syntax) {
  case Syntax::Leaf:
    break;
  case Syntax::Cast:
    out += " to " + integerType(node.width) + ')';
    break;
  case Syntax::Recurrence:
    out += '}';
    printFlags(out, node.flags);
    out += '<';
    printSymbol(out, dag.symbols()[node.detail]);
    out += '>';
    break;
  case Syntax::Infix:
  case Syntax::Call:
  case Syntax::Condition:
    out += ')';
    printFlags(out, node.flags);
    break;
  }
}

std::string printRange(const Range &range) {
  if (isFull(range))
    return "full-set";
  if (isEmpty(range))
    return "empty-set";
  return '[' + decimal(range.lower) + ',' + decimal(range.upper) + ')';
}

} // namespace scevtrack::answers
