#include "scevtrack/Printer.h"

#include "proto/answers/Printer.h"
#include "worker/scev/api/Translator.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Function.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// The neutral form of one expression.
class Sheet {
public:
  explicit Sheet(ModuleSlotTracker &slots) : slots(slots) {}

  template <class... Arguments> std::string print(bool withType, const Arguments &...arguments) {
    answers::NodeId root = Translator(*this, 0).translate(arguments...);
    answers::Printer printer(nodes);
    return withType ? printer.typedExpression(root) : printer.expression(root);
  }

  answers::Dag &dag() { return nodes; }
  answers::NodeId opaque(const Value &value, unsigned width) {
    return nodes.add(answers::Op::Symbol, width, {}, 0, symbolOf(value));
  }
  answers::SymbolId symbolOf(const Loop &loop) { return symbolOf(*loop.getHeader()); }

private:
  answers::SymbolId symbolOf(const Value &value) {
    std::string name;
    raw_string_ostream out(name);
    if (value.hasName() && !isa<Constant>(value))
      out << '%' << value.getName();
    else
      value.printAsOperand(out, /*PrintType=*/false, slots);
    return nodes.addSymbol({std::move(name), 0});
  }

  ModuleSlotTracker &slots;
  answers::Dag nodes;
};

} // namespace

Printer::Printer(const Function &function)
    : slots(function.getParent(), /*ShouldInitializeAllMetadata=*/false) {
  slots.incorporateFunction(function);
}

std::string Printer::expression(Ref expr, Wraps noWrap) {
  return Sheet(slots).print(false, expr, noWrap);
}

std::string Printer::count(Ref expr) { return Sheet(slots).print(true, expr); }

std::string Printer::condition(const Condition &comparison) {
  return Sheet(slots).print(false, comparison);
}

} // namespace scevtrack::scev
