#include "worker/adapter/Names.h"

#include <llvm/IR/Metadata.h>

using namespace llvm;

namespace scevtrack::adapter {
namespace {

constexpr const char *noteKind = "scevtrack.names";

// The note has one of these for each value, but for a named one that is gone.
constexpr StringLiteral slotKept = "+";
constexpr StringLiteral slotGone = "-";
/// The name follows, and then a NUL, which LLVM allows in none.
constexpr StringLiteral named = "%";

} // namespace

Namer::Namer(const Function &function) {
  if (const MDNode *node = function.getMetadata(noteKind))
    note = cast<MDString>(node->getOperand(0))->getString();
}

LocalName Namer::next(const Value &value) {
  if (note.empty())
    return value.hasName() ? LocalName{value.getName()} : LocalName{{}, slot++};
  while (note.consume_front(slotGone))
    ++slot;
  if (!note.consume_front(named)) {
    note.consume_front(slotKept);
    return {{}, slot++};
  }
  StringRef text;
  std::tie(text, note) = note.split('\0');
  return {text};
}

void noteNames(Function &function, function_ref<bool(const Value &)> isKept) {
  std::string note;
  auto move = [&](Value &value) {
    if (value.getType()->isVoidTy())
      return;
    bool stays = isa<Argument>(value) || isKept(value);
    if (!value.hasName())
      note += stays ? slotKept : slotGone;
    else if (stays)
      note += (named + value.getName()).str() + '\0';
    value.setName("");
  };
  for_each(function.args(), move);
  for (BasicBlock &block : function) {
    move(block);
    for_each(block, move);
  }
  LLVMContext &context = function.getContext();
  function.setMetadata(noteKind, MDNode::get(context, MDString::get(context, note)));
}

} // namespace scevtrack::adapter
