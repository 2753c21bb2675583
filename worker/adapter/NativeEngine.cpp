// The entry point of the `native` engine.
#include "worker/adapter/Adapter.h"

#include <llvm/Config/llvm-config.h>

scevtrack::Engine *scevtrackEngine() {
  using namespace scevtrack::adapter;
  static Adapter engine("scevtrack " SCEVTRACK_VERSION " on LLVM " LLVM_VERSION_STRING,
                        analyseNatively);
  return &engine;
}
