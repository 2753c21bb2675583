// Reads a compile_commands.json, and turns its commands into ones that emit bitcode.
#pragma once

#include "worker/host/Process.h"

namespace scevtrack::cli {

struct Compilation {
  /// Absolute.
  std::filesystem::path source;
  host::Command command;
};

/// In the file's order. Throws if it is not such a database.
std::vector<Compilation> readCompileCommands(const std::filesystem::path &file);

/// The entry's own compiler if that is a clang.
std::optional<std::string> clangOf(const Compilation &compilation);

/// The entry's options, without the compiler, the source, and those that name an output, write
/// other files, or stand in the way of plain bitcode.
std::vector<std::string> portableOptionsOf(const Compilation &compilation);

} // namespace scevtrack::cli
