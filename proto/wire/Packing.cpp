#include "proto/wire/Packing.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Parallel.h"
#include "scevtrack/v1/packed.pb.h"

#include <absl/strings/str_join.h>

namespace scevtrack {

using namespace answers;

namespace {

constexpr unsigned flagBits = 3;

// noNode wraps to 0.
uint32_t reference(NodeId id) { return id + 1; }

bool storesDetail(const Node &node) { return node.hasSymbol() || node.op == Op::PtrToInt; }

void packCounts(const Counts &counts, v1::PackedCounts &out) {
  out.set_exact(reference(counts.exact));
  out.set_constant_max(reference(counts.constantMax));
  out.set_symbolic_max(reference(counts.symbolicMax));
}

void packLoop(const Loop &loop, v1::PackedLoop &out) {
  out.set_header_symbol(loop.header);
  out.set_depth(loop.depth);
  out.set_file(loop.file);
  out.set_line(loop.line);
  packCounts(loop.counts, *out.mutable_counts());
  out.set_trip_multiple(loop.tripMultiple);
  out.set_reason(loop.reason);
  out.set_blame(loop.blame);
  out.set_rule(loop.rule);
  out.set_shape(loop.shape);
  out.set_size(loop.size);
  out.set_predicated(reference(loop.predicated));
  for (NodeId condition : loop.conditions)
    out.add_conditions(reference(condition));
  for (const Exit &exit : loop.exits) {
    v1::PackedExit &packed = *out.add_exits();
    packed.set_block(exit.block);
    packCounts(exit.counts, *packed.mutable_counts());
  }
}

void packDag(const Dag &dag, v1::PackedFunction &out) {
  for (const Symbol &symbol : dag.symbols()) {
    out.mutable_symbol_names()->append(symbol.name);
    out.add_symbol_name_sizes(static_cast<uint32_t>(symbol.name.size()));
    out.add_symbol_keys(symbol.key);
  }
  for (NodeId id = 0; id < dag.size(); ++id) {
    const Node &node = dag[id];
    out.add_node_kinds(static_cast<uint32_t>(node.op) << flagBits | node.flags);
    out.add_node_widths(node.width);
    out.add_node_operand_counts(node.operandCount);
    for (NodeId operand : dag.operandsOf(id))
      out.add_operand_distances(id - operand);
    if (storesDetail(node))
      out.add_node_details(node.detail);
    if (node.op == Op::Constant)
      out.mutable_constant_words()->Add(dag.valueOf(id).begin(), dag.valueOf(id).end());
  }
}

void packFunction(const Function &function, v1::PackedFunction &out) {
  out.set_name(function.name);
  out.set_demangled(function.demangled);
  packDag(function.dag, out);
  for (const Loop &loop : function.loops)
    packLoop(loop, *out.add_loops());
  Value previous{};
  for (const Value &value : function.values) {
    out.add_value_symbols(static_cast<int32_t>(value.symbol - previous.symbol));
    out.add_value_nodes(static_cast<int32_t>(value.expression - previous.expression));
    out.add_value_loops(value.loop);
    previous = value;
  }
  out.mutable_range_words()->Add(function.rangeWords.begin(), function.rangeWords.end());
}

[[noreturn]] void refuse() { throw Error(Error::DataLoss, "a module's answers are damaged"); }

void require(bool condition) {
  if (!condition)
    refuse();
}

/// Reads a column from front to back, never past its end.
template <class T> class Column {
public:
  template <class Source>
  explicit Column(const Source &source) : rest(source.data(), source.size()) {}

  std::span<const T> take(size_t count) {
    require(count <= rest.size());
    std::span taken = rest.first(count);
    rest = rest.subspan(count);
    return taken;
  }
  T next() { return take(1)[0]; }

private:
  std::span<const T> rest;
};

void unpackSymbols(const v1::PackedFunction &in, Dag &dag) {
  Column<char> names(in.symbol_names());
  Column<uint64_t> keys(in.symbol_keys());
  for (uint32_t size : in.symbol_name_sizes()) {
    std::span name = names.take(size);
    dag.addSymbol({std::string(name.begin(), name.end()), keys.next()});
  }
}

void unpackNodes(const v1::PackedFunction &in, Dag &dag) {
  Column<uint32_t> widths(in.node_widths());
  Column<uint32_t> operandCounts(in.node_operand_counts());
  Column<uint32_t> distances(in.operand_distances());
  Column<uint32_t> details(in.node_details());
  Column<int64_t> words(in.constant_words());
  std::vector<NodeId> operands;
  for (uint32_t kind : in.node_kinds()) {
    require(kind >> flagBits < opCount);
    Node node{};
    node.op = static_cast<Op>(kind >> flagBits);
    node.width = widths.next();
    require(wordCount(node.width) > 0);
    operands.clear();
    for (uint32_t distance : distances.take(operandCounts.next())) {
      require(distance >= 1 && distance <= dag.size());
      operands.push_back(dag.size() - distance);
    }
    int arity = infoOf(node.op).arity;
    require(arity == OpInfo::variadic ? operands.size() >= 2 : std::ssize(operands) == arity);
    node.detail = storesDetail(node) ? details.next() : 0;
    require(!node.hasSymbol() || node.detail < dag.symbols().size());
    if (node.op == Op::Constant)
      dag.addConstant(node.width, words.take(wordCount(node.width)));
    else
      dag.add(node.op, node.width, operands, kind % (1 << flagBits), node.detail);
  }
}

NodeId unpackReference(uint32_t reference, const Dag &dag) {
  require(reference <= dag.size());
  return reference - 1;
}

Counts unpackCounts(const v1::PackedCounts &in, const Dag &dag) {
  Counts counts{unpackReference(in.exact(), dag), unpackReference(in.constant_max(), dag),
                unpackReference(in.symbolic_max(), dag)};
  require(counts.constantMax == noNode || dag[counts.constantMax].op == Op::Constant);
  return counts;
}

Loop unpackLoop(const v1::PackedLoop &in, const Dag &dag) {
  require(in.header_symbol() < dag.symbols().size() && in.trip_multiple() > 0);
  Loop loop;
  loop.header = in.header_symbol();
  loop.depth = in.depth();
  loop.file = in.file();
  loop.line = in.line();
  loop.counts = unpackCounts(in.counts(), dag);
  loop.tripMultiple = in.trip_multiple();
  loop.reason = in.reason();
  loop.blame = in.blame();
  loop.rule = in.rule();
  loop.shape = in.shape();
  loop.size = in.size();
  loop.predicated = unpackReference(in.predicated(), dag);
  for (uint32_t condition : in.conditions()) {
    require(condition != 0);
    loop.conditions.push_back(unpackReference(condition, dag));
  }
  for (const v1::PackedExit &exit : in.exits())
    loop.exits.push_back({exit.block(), unpackCounts(exit.counts(), dag)});
  return loop;
}

Function unpackFunction(const v1::PackedFunction &in) {
  Function function;
  function.name = in.name();
  function.demangled = in.demangled();
  Dag &dag = function.dag;
  dag.reserve(in.node_kinds_size(), in.operand_distances_size(), in.constant_words_size(),
              in.symbol_keys_size());
  function.loops.reserve(in.loops_size());
  function.values.reserve(in.value_loops_size());
  unpackSymbols(in, dag);
  unpackNodes(in, dag);
  for (const v1::PackedLoop &loop : in.loops())
    function.loops.push_back(unpackLoop(loop, dag));

  function.rangeWords.assign(in.range_words().begin(), in.range_words().end());
  Column<int32_t> symbols(in.value_symbols());
  Column<int32_t> nodes(in.value_nodes());
  Value value{};
  for (uint32_t loop : in.value_loops()) {
    value.symbol += symbols.next();
    value.expression += nodes.next();
    value.loop = loop;
    require(value.symbol < dag.symbols().size() && value.expression < dag.size() &&
            loop < function.loops.size());
    function.values.push_back(value);
    value.bounds += 4 * wordCount(dag[value.expression].width);
    require(value.bounds <= function.rangeWords.size());
  }
  return function;
}

} // namespace

std::vector<std::string> packFunctions(const Module &module) {
  std::vector<std::string> pieces;
  pieces.reserve(module.size());
  // Clearing it keeps its buffers.
  v1::PackedModule alone;
  for (const Function &function : module) {
    alone.Clear();
    packFunction(function, *alone.add_functions());
    pieces.push_back(alone.SerializeAsString());
  }
  return pieces;
}

// Messages that are laid end to end read as one, with their lists joined.
std::string pack(const std::vector<std::string> &pieces) {
  return compress(absl::StrJoin(pieces, ""));
}

std::string pack(const Module &module) { return pack(packFunctions(module)); }

Module unpack(std::string_view bytes) {
  google::protobuf::Arena arena;
  auto &packed = *google::protobuf::Arena::CreateMessage<v1::PackedModule>(&arena);
  require(packed.ParseFromString(decompress(bytes)));
  Module module(packed.functions_size());
  forEachIndex(module.size(), [&](size_t i) { module[i] = unpackFunction(packed.functions(i)); });
  return module;
}

} // namespace scevtrack
