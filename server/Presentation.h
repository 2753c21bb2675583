// Turns answers into the messages that clients see, with printed expressions and hashes.
#pragma once

#include "proto/answers/Hash.h"
#include "proto/answers/Printer.h"
#include "scevtrack/v1/packed.pb.h"
#include "scevtrack/v1/results.pb.h"

#include <optional>

namespace scevtrack::server {

/// A function's answers with what is derived from them. The function must outlive it. For one
/// thread.
class FunctionView {
public:
  explicit FunctionView(const answers::Function &function);

  const answers::Function &function() const { return answers; }
  const answers::Dag &dag() const { return answers.dag; }
  const answers::NodeHash &hashOf(answers::NodeId id) const { return hashes[id]; }
  /// The values whose innermost loop is the given one.
  std::span<const answers::Value *const> valuesIn(size_t loop) const { return valuesByLoop[loop]; }
  /// Covers the conditions too, in any order.
  uint64_t predicatedHash(const answers::Loop &loop) const;

  v1::LoopResult presentLoop(size_t index) const;
  v1::ValueResult presentValue(const answers::Value &value) const;

private:
  template <class Message> void presentCounts(const answers::Counts &counts, Message &out) const;
  void digestValues(size_t loop, v1::LoopResult &out) const;
  const answers::Printer &printer() const;
  std::string nameOf(answers::SymbolId symbol) const;

  const answers::Function &answers;
  std::vector<answers::NodeHash> hashes;
  /// Made on first use, since most functions are only compared.
  mutable std::optional<answers::Printer> madePrinter;
  std::vector<std::vector<const answers::Value *>> valuesByLoop;
};

/// Adds the functions, or what a pipeline did, and the costs to `module`. If their text would be
/// over the limit for a module, gives it the status TOO_LARGE instead.
void presentAnswers(std::string_view packedAnswers, const v1::PackedCosts &costs,
                    const v1::PipelineResult &pipeline, bool withValues, v1::ModuleResult &module);

} // namespace scevtrack::server
