// The entry point of the `llvm` engine, and of every added one.
#include "worker/adapter/Adapter.h"

#include <llvm/Config/llvm-config.h>

scevtrack::Engine *scevtrackEngine() {
  using namespace scevtrack::adapter;
  static Adapter engine("LLVM " LLVM_VERSION_STRING, analyseWithLlvm);
  return &engine;
}
