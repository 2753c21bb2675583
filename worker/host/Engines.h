// The engines of this machine: those that come with scevtrack, and those that the user added.
// Safe to use from several threads and processes.
#pragma once

#include "scevtrack/v1/engine.pb.h"

#include <filesystem>

namespace scevtrack::host {

inline constexpr const char *defaultEngine = "native";

/// Builds an engine as `wanted` says, in place of any other of that name that is not frozen.
/// Changes nothing if it throws. An empty `compiler` means $CXX, or else c++.
v1::Engine addEngine(v1::Engine wanted, std::string compiler);
/// Adds a copy of an added engine, with its own copy of LLVM as that is now.
v1::Engine freezeEngine(const std::string &name, const std::string &snapshot);
void removeEngine(const std::string &name);
/// The built-in ones first.
v1::Engines listEngines();

bool isAdded(const std::string &name);

struct EngineFiles {
  std::filesystem::path library;
  /// An added engine's folder, as EngineBuild.h describes it. Empty for a built-in one.
  std::filesystem::path folder;
};

/// First rebuilds the engine if its LLVM has changed. Throws if that fails, or if there is no such
/// engine. `name` may come from a client.
EngineFiles readyEngine(const std::string &name);

/// The Analyst.engine_build of the engine with this library.
std::string buildOf(const std::filesystem::path &library);

} // namespace scevtrack::host
