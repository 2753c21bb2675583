#include "worker/adapter/Abridging.h"

#include "worker/adapter/Names.h"
#include "worker/adapter/Trimming.h"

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

struct LoopStart {
  /// Where Loop::getStartLoc looks if the loop's metadata says nothing.
  Instruction *terminator;
  StringRef file;
  unsigned line;
};

void addStarts(const LoopInfo &loops, std::vector<LoopStart> &starts) {
  for (const Loop *loop : loops.getLoopsInPreorder())
    if (DebugLoc start = loop->getStartLoc()) {
      BasicBlock *block = loop->getLoopPreheader() ? loop->getLoopPreheader() : loop->getHeader();
      starts.push_back({block->getTerminator(), start->getFilename(), start->getLine()});
    }
}

/// Debug info can be most of a module.
void reduceDebugInfoTo(Module &module, ArrayRef<LoopStart> starts) {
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

/// What only alias analysis, profiles and code generation read.
void dropHints(Function &function) {
  for (Instruction &instruction : instructions(function))
    for (unsigned kind : {LLVMContext::MD_tbaa, LLVMContext::MD_tbaa_struct, LLVMContext::MD_prof,
                          LLVMContext::MD_alias_scope, LLVMContext::MD_noalias})
      instruction.setMetadata(kind, nullptr);
  for (Attribute attribute : function.getAttributes().getFnAttrs())
    if (attribute.isStringAttribute() && !attribute.getKindAsString().contains("no-builtin"))
      function.removeFnAttr(attribute.getKindAsString());
}

void eraseAllButNamedBy(Module &module, ArrayRef<Function *> kept) {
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
}

} // namespace

void hollowOut(Function &function) {
  GlobalValue::LinkageTypes linkage = function.getLinkage();
  function.deleteBody();
  function.setLinkage(linkage);
  new UnreachableInst(function.getContext(),
                      BasicBlock::Create(function.getContext(), "", &function));
}

std::string abridge(Module &module, ArrayRef<Function *> kept, const std::set<size_t> &whole) {
  DenseSet<const Function *> isKept(kept.begin(), kept.end());
  for (Function &function : module)
    if (!function.isDeclaration() && !isKept.contains(&function))
      hollowOut(function);
  std::vector<LoopStart> starts;
  for (size_t i = 0; i < kept.size(); ++i) {
    DominatorTree dominators(*kept[i]);
    LoopInfo loops(dominators);
    addStarts(loops, starts);
    stripDebugInfo(*kept[i]);
    if (canTrim(*kept[i], dominators) && !whole.contains(i))
      trim(*kept[i], loops);
    else
      noteNames(*kept[i], [](const Value &) { return true; });
  }
  reduceDebugInfoTo(module, starts);
  eraseAllButNamedBy(module, kept);
  for_each(module, dropHints);

  SmallVector<char, 0> bitcode;
  BitcodeWriter writer(bitcode);
  // The order of a block's predecessors, and of a value's users, can decide LLVM's answers.
  writer.writeModule(module, /*ShouldPreserveUseListOrder=*/!whole.empty());
  writer.writeStrtab();
  return {bitcode.begin(), bitcode.end()};
}

} // namespace scevtrack::adapter
