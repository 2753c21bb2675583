// The verdicts on each loop of one function, from its answers in two runs.
#pragma once

#include "server/Presentation.h"
#include "server/compare/Matching.h"
#include "server/compare/Verdicts.h"

#include <absl/container/flat_hash_map.h>

namespace scevtrack::server {

class FunctionDiff {
public:
  /// A side that lacks the function passes one without loops. `sameIr` says that both sides
  /// analysed the same instructions, so that their answers must agree. The functions must outlive
  /// this object.
  FunctionDiff(const answers::Function &baseFunction, const answers::Function &nextFunction,
               bool sameIr);

  /// The number of loops on either side.
  size_t size() const { return loops.size(); }
  bool isOnBothSides(size_t loop) const { return loops[loop].base && loops[loop].next; }
  const Match &match(size_t loop) const { return loops[loop]; }
  const FunctionView &baseView() const { return base; }
  const FunctionView &nextView() const { return next; }
  Verdicts judge(size_t loop);
  /// Fills in the function, the loop's two sides and its changed values.
  void describe(size_t loop, size_t maxValues, v1::Change &change);

private:
  struct ValueDiff {
    const answers::Value *base;
    const answers::Value *next;
    Verdicts verdicts;
  };
  struct Kinds {
    Verdict lost;
    Verdict gained;
    Verdict changed;
  };

  Verdicts judgeCounts(const answers::Loop &before, const answers::Loop &after);
  Verdicts judgeMaximum(answers::NodeId before, answers::NodeId after) const;
  Verdicts judgePredicated(const answers::Loop &before, const answers::Loop &after) const;
  Verdicts judgeAnswer(answers::NodeId before, answers::NodeId after, Kinds kinds);
  std::vector<ValueDiff> changedValues(const Match &loop);
  Verdicts judgeValue(const answers::Value &before, const answers::Value &after);
  Verdicts judgeFlags(answers::NodeId before, answers::NodeId after);

  FunctionView base;
  FunctionView next;
  bool sameIr;
  std::vector<Match> loops;
  /// For pairs of nodes of one shape.
  absl::flat_hash_map<std::pair<answers::NodeId, answers::NodeId>, Verdicts> flagVerdicts;
};

} // namespace scevtrack::server
