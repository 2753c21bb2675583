// What an LLVM build says about itself.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace scevtrack::host {

struct LlvmBuild {
  /// See Engine.description.
  std::string description;
  std::vector<std::string> compileFlags;
  std::filesystem::path libraryFolder;
  /// Those that the adapter needs, in link order.
  std::vector<std::filesystem::path> libraries;
  std::vector<std::string> systemLibraries;
};

/// Throws if `llvmConfig` fails, or describes an LLVM that cannot become an engine.
LlvmBuild askLlvmConfig(const std::string &llvmConfig, bool linkStatic);

} // namespace scevtrack::host
