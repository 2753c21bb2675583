#include "worker/adapter/Listing.h"

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ModuleSlotTracker.h>

using namespace llvm;

namespace scevtrack::adapter {

std::string listLoop(const Loop &loop) {
  constexpr size_t longest = 64 * size_t{1024};
  const Function &function = *loop.getHeader()->getParent();
  ModuleSlotTracker names(function.getParent(), /*ShouldInitializeAllMetadata=*/false);
  names.incorporateFunction(function);
  std::string text;
  raw_string_ostream out(text);
  out << "define " << *function.getReturnType() << ' ';
  function.printAsOperand(out, /*PrintType=*/false, names);
  out << '(';
  interleaveComma(function.args(), out, [&](const Argument &argument) {
    argument.printAsOperand(out, /*PrintType=*/true, names);
  });
  out << ")\n";

  for (const BasicBlock &block : function) {
    if (!loop.contains(&block))
      continue;
    size_t label = text.size();
    block.printAsOperand(out, /*PrintType=*/false, names);
    text.erase(label, 1);
    out << ":\n";
    for (const Instruction &instruction : block) {
      if (text.size() > longest)
        return text + "  ...\n";
      if (isa<DbgInfoIntrinsic>(instruction))
        continue;
      size_t line = text.size();
      instruction.print(out, names);
      text.resize(std::min(text.size(), text.find(", !dbg ", line)));
      out << '\n';
    }
  }
  return text;
}

} // namespace scevtrack::adapter
