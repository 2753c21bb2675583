#include "worker/adapter/Transcript.h"

#include "proto/answers/LlvmTerms.h"

#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>

using namespace llvm;

namespace scevtrack::adapter {

Transcript::Transcript(const Subject &subject) : subject(subject), identities(subject) {
  function.name = subject.function.hasName() ? subject.function.getName().str()
                                             : identities.symbolOf(subject.function).name.substr(1);
  if (std::string demangled = demangle(function.name); demangled != function.name)
    function.demangled = std::move(demangled);

  size_t values = subject.values.size();
  symbols.reserve(2 * values);
  valuesBySymbol.reserve(2 * values);
  dag().reserve(3 * values, 4 * values, values, 2 * values);
  function.loops.reserve(subject.loops.size());
  function.values.reserve(values);
  function.rangeWords.reserve(4 * values);
  // Headers come first, so a loop's symbol is also its index.
  for (const Loop *loop : subject.loops) {
    answers::Loop &record = function.loops.emplace_back();
    record.header = symbolOf(*loop);
    record.depth = loop->getLoopDepth();
    if (DebugLoc location = loop->getStartLoc()) {
      record.file = location->getFilename().str();
      record.line = location->getLine();
    }
  }
}

answers::NodeId Transcript::constant(const APInt &value) {
  return answers::addConstant(dag(), value);
}

answers::NodeId Transcript::opaque(const Value &value, unsigned width) {
  return dag().add(answers::Op::Symbol, width, {}, 0, symbolOf(value));
}

answers::NodeId Transcript::comparison(CmpInst::Predicate predicate, answers::NodeId left,
                                       answers::NodeId right) {
  return answers::addComparison(dag(), predicate, left, right);
}

SmallVector<BasicBlock *> Transcript::severalExits(const Loop &loop) {
  SmallVector<BasicBlock *> exiting;
  loop.getExitingBlocks(exiting);
  if (exiting.size() == 1)
    exiting.clear();
  return exiting;
}

void Transcript::addValue(const Instruction &value, answers::NodeId expression,
                          const ConstantRange &unsignedRange, const ConstantRange &signedRange) {
  const Loop *around = subject.loopInfo.getLoopFor(value.getParent());
  function.values.push_back({symbolOf(value), expression,
                             around ? symbolOf(*around) : answers::noLoop,
                             static_cast<uint32_t>(function.rangeWords.size())});
  for (const ConstantRange *range : {&unsignedRange, &signedRange}) {
    assert(range->getBitWidth() == dag()[expression].width);
    answers::appendWords(function.rangeWords, range->getLower());
    answers::appendWords(function.rangeWords, range->getUpper());
  }
}

answers::SymbolId Transcript::symbolOf(const Value &value) {
  auto [entry, isNew] = symbols.try_emplace(&value);
  if (isNew) {
    entry->second = dag().addSymbol(identities.symbolOf(value));
    valuesBySymbol.push_back(&value);
  }
  return entry->second;
}

} // namespace scevtrack::adapter
