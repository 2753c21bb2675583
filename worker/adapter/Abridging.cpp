#include "worker/adapter/Abridging.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/DIBuilder.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

DenseSet<const Constant *> constantsNamedBy(const Module &module, ArrayRef<Function *> functions) {
  DenseSet<const Constant *> named(functions.begin(), functions.end());
  SmallVector<const User *> work(functions.begin(), functions.end());
  for (Function *function : functions)
    append_range(work, make_pointer_range(instructions(*function)));
  // These go by their numbers, which must not change.
  for (const GlobalValue &global : module.global_values())
    if (!global.hasName() && named.insert(&global).second)
      work.push_back(&global);
  while (!work.empty())
    for (const Value *operand : work.pop_back_val()->operands())
      if (const auto *constant = dyn_cast_or_null<Constant>(operand);
          constant && !isa<ConstantData>(constant) && named.insert(constant).second)
        work.push_back(constant);
  return named;
}

/// Debug info can be most of a module. What is left of it makes Loop::getStartLoc say what it did.
void keepOnlyLoopLocations(Module &module, ArrayRef<Function *> functions) {
  std::vector<std::tuple<Instruction *, StringRef, unsigned>> starts;
  for (Function *function : functions) {
    if (!function->getSubprogram())
      continue;
    DominatorTree dominators(*function);
    LoopInfo loops(dominators);
    for (const Loop *loop : loops.getLoopsInPreorder())
      if (DebugLoc start = loop->getStartLoc())
        starts.emplace_back(
            (loop->getLoopPreheader() ? loop->getLoopPreheader() : loop->getHeader())
                ->getTerminator(),
            start->getFilename(), start->getLine());
  }
  StripDebugInfo(module);
  if (starts.empty())
    return;

  DIBuilder builder(module);
  DICompileUnit *unit = builder.createCompileUnit(
      dwarf::DW_LANG_C, builder.createFile("abridged", ""), "", true, "", 0);
  DISubprogram *scope =
      builder.createFunction(unit, "", "", unit->getFile(), 0, builder.createSubroutineType({}), 0,
                             DINode::FlagZero, DISubprogram::SPFlagDefinition);
  for (auto [terminator, file, line] : starts)
    terminator->setDebugLoc(
        DILocation::get(module.getContext(), line, 0,
                        builder.createLexicalBlockFile(scope, builder.createFile(file, ""))));
  builder.finalize();
}

} // namespace

void hollowOut(Function &function) {
  GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  new UnreachableInst(function.getContext(),
                      BasicBlock::Create(function.getContext(), "", &function));
}

std::string abridge(Module &module, ArrayRef<Function *> kept) {
  DenseSet<const Function *> isKept(kept.begin(), kept.end());
  for (Function &function : module)
    if (!function.isDeclaration() && !isKept.contains(&function))
      hollowOut(function);
  keepOnlyLoopLocations(module, kept);

  DenseSet<const Constant *> named = constantsNamedBy(module, kept);
  std::vector<GlobalValue *> unused;
  for (GlobalValue &global : module.global_values())
    if (!named.contains(&global))
      unused.push_back(&global);
  for (GlobalValue *global : unused)
    if (auto *variable = dyn_cast<GlobalVariable>(global))
      variable->dropAllReferences();
    else if (!isa<Function>(global))
      global->dropAllReferences();
  for (GlobalValue *global : unused) {
    global->removeDeadConstantUsers();
    global->eraseFromParent();
  }

  std::string bitcode;
  raw_string_ostream out(bitcode);
  // The order of a block's predecessors, and of a value's users, can decide LLVM's answers.
  WriteBitcodeToFile(module, out, /*ShouldPreserveUseListOrder=*/true);
  return bitcode;
}

} // namespace scevtrack::adapter
