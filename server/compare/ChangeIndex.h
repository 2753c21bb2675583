// Every change between two complete runs, judged but not printed.
#pragma once

#include "server/compare/Cost.h"
#include "server/compare/ModuleDiff.h"

namespace scevtrack::server {

class ChangeIndex {
public:
  /// A change to a module as a whole, or to one loop of its ModuleDiff.
  struct Entry {
    uint32_t module = 0;
    uint32_t function = 0;
    uint32_t loop = 0;
    int rank = 0;
    Verdicts verdicts;
    /// The losses that no edit explains.
    Verdicts unexplained;
    /// The loop's key on each side; 0 where there is no loop.
    std::array<uint64_t, 2> keys{};
  };
  struct FunctionName {
    std::string name;
    std::string demangled;
  };

  /// Throws if the runs cannot be compared.
  ChangeIndex(AnswerReader &reader, const v1::Run &base, const v1::Run &next, Depths depths,
              Detail detail);

  /// The runs, the summary, the cost and the counts of loops.
  const v1::Comparison &overview() const { return whole; }
  Depths depths() const { return projectDepths; }
  /// The gravest first.
  std::span<const Entry> entries() const { return changes; }

  const std::string &pathOf(const Entry &entry) const { return modules[entry.module].pair.path(); }
  /// Empty for a module.
  const FunctionName &functionOf(const Entry &entry) const {
    return modules[entry.module].functions[entry.function];
  }

  /// Reads the answers of just these entries' modules.
  std::vector<v1::Change> describe(std::span<const Entry *const> page, size_t maxValues) const;

private:
  /// One that may differ.
  struct Module {
    ModulePair pair;
    /// Filled in only for those with a change.
    std::vector<FunctionName> functions;
  };
  struct Judgement {
    std::vector<Entry> changes;
    uint32_t compared = 0;
    uint32_t unchanged = 0;
  };

  ModuleDiff diffOf(const ModulePair &pair) const;
  Judgement judgeModule(uint32_t index);
  void judgeModules();
  void countLoops(uint32_t compared, uint32_t unchanged);
  void describeModule(const ModulePair &pair, std::span<const Entry *const> page,
                      std::span<const size_t> members, size_t maxValues,
                      std::span<v1::Change> described) const;

  AnswerReader &reader;
  bool samePreparation;
  Depths projectDepths;
  v1::Comparison whole;
  std::vector<Module> modules;
  std::vector<Entry> changes;
};

} // namespace scevtrack::server
