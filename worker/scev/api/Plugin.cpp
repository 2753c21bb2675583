// opt-22 -load-pass-plugin=scevtrack-opt.so
#include "scevtrack/Passes.h"

#include <llvm/Plugins/PassPlugin.h>

extern "C" [[gnu::visibility("default")]] llvm::PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "scevtrack", SCEVTRACK_VERSION, scevtrack::scev::registerPasses};
}
