#include "server/Presentation.h"

#include "proto/answers/Integers.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Packing.h"
#include "proto/wire/Parallel.h"
#include "proto/wire/Totals.h"

namespace scevtrack::server {

using answers::mix;
using answers::noNode;

namespace {

std::string hex(uint64_t hash) { return fmt::format("{:016x}", hash); }

uint64_t mixRange(uint64_t hash, const answers::Range &range) {
  for (size_t i = 0; i < range.lower.size(); ++i)
    hash = mix(mix(hash, range.lower[i]), range.upper[i]);
  return hash;
}

} // namespace

FunctionView::FunctionView(const answers::Function &function)
    : answers(function), hashes(hashNodes(function.dag)), valuesByLoop(function.loops.size()) {
  for (const answers::Value &value : function.values)
    valuesByLoop[value.loop].push_back(&value);
}

const answers::Printer &FunctionView::printer() const {
  return madePrinter ? *madePrinter : madePrinter.emplace(dag());
}

uint64_t FunctionView::predicatedHash(const answers::Loop &loop) const {
  uint64_t conditions = 0;
  for (answers::NodeId condition : loop.conditions)
    conditions += hashes[condition].shape;
  return mix(hashes[loop.predicated].shape, conditions);
}

std::string FunctionView::nameOf(answers::SymbolId symbol) const {
  return toUtf8(answers.symbol(symbol).localName());
}

template <class Message>
void FunctionView::presentCounts(const answers::Counts &counts, Message &out) const {
  if (counts.exact != noNode)
    out.set_exact(printer().typedExpression(counts.exact));
  if (counts.constantMax != noNode)
    out.set_constant_max(answers::asUnsigned(dag(), counts.constantMax).get_str());
  if (counts.symbolicMax != noNode)
    out.set_symbolic_max(printer().typedExpression(counts.symbolicMax));
}

v1::LoopResult FunctionView::presentLoop(size_t index) const {
  const answers::Loop &loop = answers.loops[index];
  v1::LoopResult out;
  out.set_header(nameOf(loop.header));
  out.set_id(hex(answers.symbol(loop.header).key));
  out.set_depth(loop.depth);
  if (!loop.file.empty())
    out.set_file(toUtf8(loop.file));
  if (loop.line != 0)
    out.set_line(loop.line);

  presentCounts(loop.counts, out);
  if (out.has_exact())
    out.set_exact_hash(hex(hashes[loop.counts.exact].shape));
  if (out.has_symbolic_max())
    out.set_symbolic_max_hash(hex(hashes[loop.counts.symbolicMax].shape));
  out.set_trip_multiple(loop.tripMultiple);
  if (!loop.reason.empty())
    out.set_reason(toUtf8(loop.reason));
  if (!loop.blame.empty())
    out.set_blame(toUtf8(loop.blame));
  if (!loop.shape.empty()) {
    out.set_shape(toUtf8(loop.shape));
    out.set_size(loop.size);
  }
  if (!loop.rule.empty())
    out.set_rule(toUtf8(loop.rule));

  if (loop.predicated != noNode) {
    v1::PredicatedCount &predicated = *out.mutable_predicated();
    predicated.set_count(printer().typedExpression(loop.predicated));
    predicated.set_hash(hex(predicatedHash(loop)));
    for (answers::NodeId condition : loop.conditions)
      predicated.add_conditions(printer().expression(condition));
  }
  for (const answers::Exit &exit : loop.exits) {
    v1::ExitResult &presented = *out.add_exits();
    presented.set_block(toUtf8(exit.block));
    presentCounts(exit.counts, presented);
  }
  digestValues(index, out);
  return out;
}

void FunctionView::digestValues(size_t loop, v1::LoopResult &out) const {
  uint64_t expressions = 0;
  uint64_t flags = 0;
  uint64_t ranges = 0;
  uint32_t recurrences = 0;
  for (const answers::Value *value : valuesIn(loop)) {
    uint64_t key = answers.symbol(value->symbol).key;
    expressions += mix(key, hashes[value->expression].shape);
    flags += mix(key, hashes[value->expression].flags);
    ranges += mixRange(mixRange(key, answers.unsignedRange(*value)), answers.signedRange(*value));
    recurrences += dag()[value->expression].isRecurrence();
  }
  out.set_value_count(static_cast<uint32_t>(valuesIn(loop).size()));
  out.set_recurrence_count(recurrences);
  out.set_expressions_digest(hex(expressions));
  out.set_flags_digest(hex(flags));
  out.set_ranges_digest(hex(ranges));
}

v1::ValueResult FunctionView::presentValue(const answers::Value &value) const {
  v1::ValueResult out;
  out.set_name(nameOf(value.symbol));
  out.set_expression(printer().expression(value.expression));
  out.set_unsigned_range(printRange(answers.unsignedRange(value)));
  out.set_signed_range(printRange(answers.signedRange(value)));
  out.set_hash(hex(hashes[value.expression].shape));
  out.set_flags_hash(hex(hashes[value.expression].flags));
  out.set_loop(nameOf(answers.loops[value.loop].header));
  return out;
}

void presentAnswers(std::string_view packedAnswers, const v1::PackedCosts &costs,
                    const v1::PipelineResult &pipeline, bool withValues, v1::ModuleResult &module) {
  answers::Module functions = unpack(packedAnswers);
  if (std::ssize(functions) != costs.nanoseconds_size() ||
      (!costs.instructions().empty() && costs.instructions_size() != costs.nanoseconds_size()))
    throw Error(Error::DataLoss, "a module's costs do not match its answers");
  setSpending(module, spendingOf(costs, pipeline));
  if (!pipeline.output_hash().empty())
    *module.mutable_pipeline() = pipeline;

  // Each answer is printed whole, so a long chain of them is quadratic as text.
  std::atomic<size_t> bytes = 0;
  auto fits = [&] { return bytes <= limits::moduleBytes; };
  while (module.functions_size() < std::ssize(functions))
    module.add_functions();
  forEachIndex(functions.size(), [&](size_t index) {
    const answers::Function &function = functions[index];
    FunctionView view(function);
    v1::FunctionResult &out = *module.mutable_functions(index);
    out.set_name(toUtf8(function.name));
    if (!function.demangled.empty())
      out.set_demangled(toUtf8(function.demangled));
    out.set_analysis_seconds(secondsOf(costs.nanoseconds(index)));
    if (!costs.instructions().empty())
      out.set_instructions(costs.instructions(index));
    for (size_t loop = 0; loop < function.loops.size() && fits(); ++loop)
      bytes += (*out.add_loops() = view.presentLoop(loop)).ByteSizeLong();
    for (size_t value = 0; withValues && value < function.values.size() && fits(); ++value)
      bytes += (*out.add_values() = view.presentValue(function.values[value])).ByteSizeLong();
  });
  if (!fits()) {
    module.clear_functions();
    module.set_status(v1::TOO_LARGE);
    module.set_error(fmt::format("the answers take more than {} MiB as text",
                                 limits::moduleBytes / limits::mebibyte));
  }
}

} // namespace scevtrack::server
