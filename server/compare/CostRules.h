// When a change in cost earns a verdict. docs/cost.md gives these rules to users.
#pragma once

#include "scevtrack/v1/comparison.pb.h"
#include "server/compare/Statistics.h"

#include <optional>

namespace scevtrack::server {

/// How two costs were measured.
enum class Evidence : uint8_t {
  /// Both are the same run's.
  OneRun,
  /// Instructions on a repeatable heap.
  ExactCounts,
  /// Instructions, which move a little with the addresses that LLVM hashes.
  Counts,
  PairedTimes,
  SeparateTimes,
};

enum class Extent : uint8_t { Corpus, Project, Module };

/// What some modules cost in all, in instructions or seconds.
struct Tally {
  Sample total;
  /// The rounds of paired times; for counts, the steps between earlier runs.
  std::vector<Sample> samples;

  Tally &operator+=(const Tally &other);
};

struct Ruling {
  v1::Cost::Verdict verdict = v1::Cost::INCONCLUSIVE;
  std::string explanation;
  std::optional<Interval> interval = std::nullopt;
  /// The changes that would be neither REGRESSED nor IMPROVED.
  std::optional<Interval> band = std::nullopt;
};

/// `peers` is the number of parts of this extent that are judged at once. They share one risk.
Ruling rule(Evidence evidence, Extent extent, const Tally &tally, size_t peers = 1);

/// Beyond anything that noise, or an ordinary edit to a program, would do.
bool isGross(const Sample &cost, bool inInstructions);

/// For one function.
bool isBlowUp(const Sample &cost, bool inInstructions, bool edited);

} // namespace scevtrack::server
