// The exit status that a set of modules earns.
#pragma once

#include "clients/cli/Arguments.h"
#include "clients/cli/output/Answers.h"
#include "proto/wire/Error.h"
#include "proto/wire/Statuses.h"

namespace scevtrack::cli {

inline Error noModulesError() {
  return {Error::NotFound, "no modules found; in a folder, scevtrack reads bitcode and files named "
                           ".ll, .bc, .o, .a and .rlib, also with .gz or .zst"};
}

class Tally {
public:
  void add(v1::Status status, size_t modules = 1) {
    (status == v1::SKIPPED ? skipped : found) += modules;
    inputFault |= blamesInput(status);
    engineFault |= blamesEngine(status);
  }

  /// Mentions skipped files, and throws if there was nothing else.
  ExitStatus conclude(ExitStatus onEngineFault) const {
    noteSkipped(skipped);
    if (found == 0)
      throw noModulesError();
    if (inputFault)
      return BadInput;
    return engineFault ? onEngineFault : Success;
  }

private:
  size_t found = 0;
  size_t skipped = 0;
  bool inputFault = false;
  bool engineFault = false;
};

} // namespace scevtrack::cli
