// The neutral expression form: what every engine's answers become before they are printed, hashed,
// compared or stored.
//
// A Dag is an array of nodes in which operands come before their users, so any property of all
// nodes is one forward pass. Expressions can be exponentially larger as trees, and a million
// levels deep: never recurse over one.
#pragma once

#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace scevtrack::answers {

using NodeId = uint32_t;
using SymbolId = uint32_t;

/// Stands for an unknown answer.
inline constexpr NodeId noNode = std::numeric_limits<NodeId>::max();

/// An integer as 64-bit words, least significant first, sign-extended to fill the last.
using Words = std::span<const int64_t>;

constexpr uint32_t wordCount(uint32_t width) { return (width + 63) / 64; }

/// These numbers are stored and hashed: add at the end.
enum class Op : uint8_t {
  Constant,
  Symbol,
  VScale,
  Trunc,
  ZExt,
  SExt,
  PtrToInt,
  Add,
  Mul,
  UDiv,
  AddRec,
  UMax,
  SMax,
  UMin,
  SMin,
  UMinSeq,
  // Conditions, one bit wide.
  Eq,
  Ne,
  Ugt,
  Uge,
  Ult,
  Ule,
  Sgt,
  Sge,
  Slt,
  Sle,
  Nusw,
  Nssw,
  // Operators that LLVM lacks.
  Select,
  SDiv,
  URem,
  SRem,
  And,
  Or,
  Xor,
  LShr,
  AShr,
  Ctpop,
  Ctlz,
  Cttz,
  ULog,
  Pow,
  MulRec,
};
inline constexpr unsigned opCount = static_cast<unsigned>(Op::MulRec) + 1;

/// No-wrap flags, as a bit set. NUW and NSW on a recurrence imply NW, which is then left out.
enum Flag : uint8_t { NW = 1, NUW = 2, NSW = 4 };

enum class Syntax : uint8_t { Leaf, Cast, Infix, Recurrence, Call, Condition };

struct OpInfo {
  std::string_view spelling;
  Syntax syntax;
  /// The number of operands, or `variadic` for two or more.
  int arity;
  bool commutative = false;

  static constexpr int variadic = -1;
};

const OpInfo &infoOf(Op op);

struct Node {
  Op op;
  uint8_t flags;
  /// In bits. A pointer is as wide as its index type.
  uint32_t width;
  /// The symbol of a Symbol, the loop header's symbol of a recurrence, the address space of a
  /// PtrToInt, or where a Constant's words start.
  uint32_t detail;
  uint32_t firstOperand;
  uint32_t operandCount;

  bool isRecurrence() const { return op == Op::AddRec || op == Op::MulRec; }
  bool hasSymbol() const { return op == Op::Symbol || isRecurrence(); }
  bool operator==(const Node &) const = default;
};

/// A value or a loop header of the IR.
struct Symbol {
  /// "%" and the unquoted name or slot number for what is local to the function. Anything else,
  /// such as "@g" or "null", is as LLVM prints it.
  std::string name;
  /// Identifies the thing by its structure, never by its name.
  uint64_t key;

  bool isLocal() const { return name.starts_with('%'); }
  std::string_view localName() const { return std::string_view(name).substr(isLocal() ? 1 : 0); }
  bool operator==(const Symbol &) const = default;
};

class Dag {
public:
  /// Requires operands that are already in this Dag. Nodes are not uniqued.
  NodeId add(Op op, uint32_t width, std::span<const NodeId> operands = {}, uint8_t flags = 0,
             uint32_t detail = 0);
  NodeId addConstant(uint32_t width, Words value);
  SymbolId addSymbol(Symbol symbol);
  void reserve(size_t nodeCount, size_t operands, size_t words, size_t symbolCount);

  NodeId size() const { return static_cast<NodeId>(nodes.size()); }
  const Node &operator[](NodeId id) const { return nodes[id]; }
  std::span<const NodeId> operandsOf(NodeId id) const {
    return std::span(operandPool).subspan(nodes[id].firstOperand, nodes[id].operandCount);
  }
  /// Requires a Constant.
  Words valueOf(NodeId id) const {
    return std::span(wordPool).subspan(nodes[id].detail, wordCount(nodes[id].width));
  }
  const std::vector<Symbol> &symbols() const { return symbolTable; }
  bool operator==(const Dag &) const = default;

private:
  std::vector<Node> nodes;
  std::vector<NodeId> operandPool;
  std::vector<int64_t> wordPool;
  std::vector<Symbol> symbolTable;
};

} // namespace scevtrack::answers
