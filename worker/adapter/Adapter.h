// Makes an Engine of an Analyser: reads a module, prepares it, and meters each function.
#pragma once

#include "worker/adapter/Analysis.h"
#include "worker/adapter/Engine.h"

namespace scevtrack::adapter {

class Adapter final : public Engine {
public:
  Adapter(std::string engineVersion, Analyser analyser)
      : engineVersion(std::move(engineVersion)), analyser(analyser) {}

  std::string version() const override { return engineVersion; }
  std::optional<std::string> configure(const EngineSettings &wanted) override;
  Outcome analyze(const std::string &content, const Request &request,
                  Observer &observer) const override;

private:
  /// Returns the functions that have loops.
  std::vector<llvm::Function *> analyzeModule(llvm::Module &module, const Request &request,
                                              Observer &observer, Outcome &outcome) const;
  bool needsPassManager() const;

  std::string engineVersion;
  Analyser analyser;
  EngineSettings settings;
};

} // namespace scevtrack::adapter
