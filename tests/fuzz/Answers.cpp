// A PackedModule, as a worker or an exported run could give it: printed, and compared with the last
// good one.
#include "proto/wire/Bytes.h"
#include "proto/wire/Packing.h"
#include "server/compare/ModuleDiff.h"
#include "tests/fuzz/Fuzz.h"

void scevtrack::fuzz::tryInput(const std::string &bytes) {
  static auto previous = std::make_shared<const answers::Module>();
  auto module = std::make_shared<const answers::Module>(unpack(compress(bytes)));
  for (const answers::Function &function : *module) {
    server::FunctionView view(function);
    for (size_t loop = 0; loop < function.loops.size(); ++loop)
      view.presentLoop(loop);
    for (const answers::Value &value : function.values)
      view.presentValue(value);
  }
  server::ModuleDiff diff(std::exchange(previous, module), module, /*sameIr=*/true);
  for (size_t index = 0; index < diff.size(); ++index) {
    server::FunctionDiff function = diff.function(index);
    for (size_t loop = 0; loop < function.size(); ++loop) {
      v1::Change change;
      function.judge(loop);
      function.describe(loop, /*maxValues=*/5, change);
    }
  }
}
