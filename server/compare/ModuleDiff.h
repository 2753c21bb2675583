// One path in two runs.
#pragma once

#include "proto/wire/Statuses.h"
#include "server/AnswerReader.h"
#include "server/compare/FunctionDiff.h"

namespace scevtrack::server {

/// A side that lacks the module keeps its default, which is PENDING. No complete run has that
/// status.
struct ModulePair {
  storage::StoredResult base;
  storage::StoredResult next;
  /// Which function is which, once the two sides' answers have been found to differ.
  std::vector<Match> functions;

  bool inBase() const { return base.module.status() != v1::PENDING; }
  bool inNext() const { return next.module.status() != v1::PENDING; }
  const std::string &path() const { return (inNext() ? next : base).module.path(); }
  bool analysedInBoth() const {
    return base.module.status() == v1::OK && next.module.status() == v1::OK;
  }
  bool edited() const { return base.moduleId != next.moduleId; }

  /// The verdicts on the module as a whole.
  Verdicts judge() const {
    using v1::Summary;
    if (!inBase() || !inNext())
      return {inNext() ? Summary::kModulesAddedFieldNumber : Summary::kModulesRemovedFieldNumber};
    v1::Status before = base.module.status();
    v1::Status after = next.module.status();
    if (blamesInput(before) != blamesInput(after))
      return {Summary::kModulesUnreadableFieldNumber};
    if (blamesEngine(before) != blamesEngine(after))
      return {blamesEngine(after) ? Summary::kModulesNewlyFailingFieldNumber
                                  : Summary::kModulesFixedFieldNumber};
    if (analysedInBoth() && base.pipeline().output_hash() != next.pipeline().output_hash())
      return {Summary::kOutputChangedFieldNumber};
    return {};
  }
};

/// Whether equal modules were still equal after each run's passes.
inline bool preparedAlike(const v1::Run &base, const v1::Run &next) {
  const std::string &passes = base.options().passes();
  return passes == next.options().passes() && (passes.empty() || passes == answers::defaultPasses);
}

/// The answers of a module that both runs analysed, function by function.
class ModuleDiff {
public:
  ModuleDiff(SharedModule baseAnswers, SharedModule nextAnswers, bool sameIr)
      : base(std::move(baseAnswers)), next(std::move(nextAnswers)), sameIr(sameIr),
        functions(matchFunctions(*base, *next)) {}

  /// The number of functions on either side.
  size_t size() const { return functions.size(); }
  const std::vector<Match> &matches() const { return functions; }
  /// The result must not outlive this object.
  FunctionDiff function(size_t index) const {
    const Match &match = functions[index];
    return {match.base ? (*base)[*match.base] : absent, match.next ? (*next)[*match.next] : absent,
            sameIr};
  }

private:
  SharedModule base;
  SharedModule next;
  answers::Function absent;
  bool sameIr;
  std::vector<Match> functions;
};

} // namespace scevtrack::server
