// What an engine says about a module, as plain data. docs/answers.md gives the meaning of each
// claim. Engine adapters are compiled against this header, so it needs the standard library alone.
#pragma once

#include "proto/answers/Dag.h"

namespace scevtrack::answers {

/// The version of the standard query set and of its order.
inline constexpr uint32_t querySetVersion = 1;

/// The pipeline that prepares the IR when the user names none.
inline constexpr std::string_view defaultPasses = "mem2reg";

/// Backedge-taken counts. `constantMax` is a Constant.
struct Counts {
  NodeId exact = noNode;
  NodeId constantMax = noNode;
  NodeId symbolicMax = noNode;

  bool operator==(const Counts &) const = default;
};

struct Exit {
  std::string block;
  Counts counts;

  bool operator==(const Exit &) const = default;
};

/// A loop's key is a hash of its shape, followed by its ordinal among the loops of that shape.
inline constexpr unsigned loopOrdinalBits = 24;

struct Loop {
  SymbolId header = 0;
  uint32_t depth = 1;
  std::string file;
  uint32_t line = 0;

  Counts counts;
  uint32_t tripMultiple = 1;
  /// Empty unless there are several.
  std::vector<Exit> exits;

  /// What found the exact count, if the engine says.
  std::string rule;

  // The rest is set only where there is no exact count.
  std::string reason;
  std::string blame;
  /// A sketch of the exit test that stands in the way, which alike loops share.
  std::string shape;
  /// In instructions.
  uint32_t size = 0;
  NodeId predicated = noNode;
  std::vector<NodeId> conditions;

  bool operator==(const Loop &) const = default;
};

/// [lower, upper), which may wrap. As in llvm::ConstantRange, equal bounds mean the empty set if
/// they are 0 and the full set otherwise.
struct Range {
  uint32_t width;
  Words lower;
  Words upper;
};

/// Only the checker asks about values outside loops. Their answers are never stored.
inline constexpr uint32_t noLoop = std::numeric_limits<uint32_t>::max();

struct Value {
  SymbolId symbol;
  NodeId expression;
  /// The index of the innermost loop around it, or noLoop.
  uint32_t loop;
  /// Where its bounds start in `Function::rangeWords`: unsigned lower and upper, then signed.
  uint32_t bounds;

  bool operator==(const Value &) const = default;
};

struct Function {
  std::string name;
  /// Empty unless the name is mangled.
  std::string demangled;
  Dag dag;
  /// In preorder.
  std::vector<Loop> loops;
  /// In function order.
  std::vector<Value> values;
  std::vector<int64_t> rangeWords;

  Range unsignedRange(const Value &value) const { return range(value, 0); }
  Range signedRange(const Value &value) const { return range(value, 2); }
  const Symbol &symbol(SymbolId id) const { return dag.symbols()[id]; }
  bool operator==(const Function &) const = default;

private:
  Range range(const Value &value, size_t firstBound) const {
    uint32_t width = dag[value.expression].width;
    size_t size = wordCount(width);
    Words words = std::span(rangeWords).subspan(value.bounds + firstBound * size);
    return {width, words.first(size), words.subspan(size, size)};
  }
};

/// The functions of a module that have loops.
using Module = std::vector<Function>;

} // namespace scevtrack::answers
