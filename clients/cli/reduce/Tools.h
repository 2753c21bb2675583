// The programs of the LLVM behind an engine.
#pragma once

#include "worker/host/Process.h"

namespace scevtrack::cli {

struct Tools {
  std::filesystem::path folder;
  /// The major one.
  unsigned version = 0;

  /// For an engine that this machine lacks, those of the LLVM that scevtrack was built with.
  static Tools of(const std::string &engine);
  static Tools in(const std::filesystem::path &folder);

  /// Throws if the program is missing.
  host::Command command(const char *program, const std::vector<std::string> &arguments) const;
};

} // namespace scevtrack::cli
