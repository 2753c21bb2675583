// The output of print<scevtrack>. Its words and spacing are those that tests of LLVM's own printer
// match, so that they carry over.
#include "scevtrack/Passes.h"
#include "scevtrack/Printer.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/InstIterator.h>

using namespace llvm;

namespace scevtrack::scev {
namespace {

/// Ordered from best to worst.
enum class Disposition : uint8_t { Invariant, Computable, Variant };

Disposition dispositionOf(Ref a, const Loop &loop) {
  if (a->loop() == &loop)
    return Disposition::Computable;
  if (a->loop() || a->is(Kind::Opaque))
    return a->place() && loop.contains(a->place()->block) ? Disposition::Variant
                                                          : Disposition::Invariant;
  Disposition worst = Disposition::Invariant;
  for (Ref operand : a->operands())
    worst = std::max(worst, dispositionOf(operand, loop));
  return worst;
}

class Listing {
public:
  Listing(Queries &queries, const Function &function, raw_ostream &out)
      : queries(queries), printer(function), out(out) {}

  void addHeading(StringRef words, const Function &function) {
    out << words << ": ";
    addName(function);
    out << '\n';
  }

  void addValue(const Instruction &value, const Loop *loop) {
    value.print(out, printer.slots);
    out << '\n';
    Description own = queries.describe(value);
    addExpression(own);
    if (Ref here = queries.valueAt(value, *value.getParent()); here != own.expr)
      addExpression({here, own.unsignedRange, own.signedRange});
    if (loop) {
      Ref last = queries.lastValue(value, *loop);
      out << "\t\tExits: " << (last ? printer.expression(last) : "<<Unknown>>");
      addDispositions(own.expr, *loop);
    }
    out << '\n';
  }

  void addLoop(const Loop &loop) {
    Counts counts = queries.counts(loop);
    SmallVector<BasicBlock *> exiting;
    loop.getExitingBlocks(exiting);
    DenseMap<const BasicBlock *, Counts> exits(from_range, queries.exitCounts(loop));
    auto addExits = [&](StringRef kind, Ref Counts::*count) {
      for (const BasicBlock *block :
           exiting.size() > 1 ? ArrayRef(exiting) : ArrayRef<BasicBlock *>()) {
        Ref own = exits.lookup(block).*count;
        out << "  " << kind << "exit count for " << block->getName() << ": "
            << (own ? printer.count(own) : "***COULDNOTCOMPUTE***") << '\n';
      }
    };

    begin(loop) << (exiting.size() == 1 ? "" : "<multiple exits> ");
    addCount("", counts.exact);
    addExits("", &Counts::exact);
    begin(loop);
    addCount("constant max ", counts.constantMax);
    begin(loop);
    addCount("symbolic max ", counts.symbolicMax);
    addExits("symbolic max ", &Counts::symbolicMax);
    if (counts.exact) {
      begin(loop) << "Trip multiple is " << counts.tripMultiple << '\n';
    } else if (PredicatedCount predicated = queries.predicatedCount(loop); predicated.exact) {
      begin(loop);
      addCount("Predicated ", predicated.exact);
      out << " Predicates:\n";
      for (const Condition &condition : predicated.conditions)
        out << "    " << printer.condition(condition) << '\n';
    }
  }

private:
  void addName(const Value &value) { value.printAsOperand(out, false, printer.slots); }

  void addExpression(const Description &value) {
    out << "  -->  " << printer.expression(value.expr, value.noWrap)
        << " U: " << value.unsignedRange << " S: " << value.signedRange;
  }

  void addDispositions(Ref expr, const Loop &own) {
    SmallVector<const Loop *> related;
    for (const Loop *around = &own; around; around = around->getParentLoop())
      related.push_back(around);
    append_range(related, drop_begin(own.getLoopsInPreorder()));
    out << "\t\tLoopDispositions: { ";
    interleaveComma(related, out, [&](const Loop *loop) {
      constexpr std::array names{"Invariant", "Computable", "Variant"};
      addName(*loop->getHeader());
      out << ": " << names[static_cast<size_t>(dispositionOf(expr, *loop))];
    });
    out << " }";
  }

  raw_ostream &begin(const Loop &loop) {
    out << "Loop ";
    addName(*loop.getHeader());
    return out << ": ";
  }

  void addCount(StringRef kind, Ref count) {
    if (count)
      out << kind << "backedge-taken count is " << printer.count(count) << '\n';
    else
      out << "Unpredictable " << kind << "backedge-taken count." << (kind.empty() ? "\n" : " \n");
  }

  Queries &queries;
  Printer printer;
  raw_ostream &out;
};

} // namespace

void printAnswers(Queries &queries, const Function &function, const LoopInfo &loops,
                  raw_ostream &out) {
  out << "Printing analysis 'Scalar Evolution Analysis' for function '" << function.getName()
      << "':\n";
  Listing listing(queries, function, out);
  listing.addHeading("Classifying expressions for", function);
  for (const Instruction &instruction : instructions(function))
    if (instruction.getType()->isIntOrPtrTy() && !isa<CmpInst>(instruction))
      listing.addValue(instruction, loops.getLoopFor(instruction.getParent()));

  listing.addHeading("Determining loop execution counts for", function);
  // Inner loops come first.
  for (const Loop *outermost : loops)
    for (const Loop *loop : post_order(outermost))
      listing.addLoop(*loop);
}

} // namespace scevtrack::scev
