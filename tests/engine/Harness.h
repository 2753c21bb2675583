// Reads IR and sets up what an engine needs, for the engine's tests and tools.
#pragma once

#include "scevtrack/Evolution.h"
#include "worker/check/Oracle.h"

#include <llvm/ADT/STLFunctionalExtras.h>

namespace scevtrack::harness {

std::string readFile(const std::string &path);

/// A function of so many counted loops, one after the other, that share only a guard on their
/// bound. Loop k is %loopk, with the counter %ik, its increment %nextk and its test %morek.
std::string loopsInARow(unsigned count);

/// Visits each function with a loop. Returns why the module cannot be read, or "".
std::string forEachSubject(const std::string &content,
                           llvm::function_ref<void(adapter::Subject &)> visit);

/// The false claims, a line each, or "".
std::string findingsIn(const check::Verdict &verdict, const check::Claims &claims);

/// Stands for all that can be asked about one loop or one value.
using Question = llvm::PointerUnion<const llvm::Loop *, const llvm::Instruction *>;
std::vector<Question> allQuestions(const llvm::Function &function, const llvm::LoopInfo &loops);
bool agreeOn(Question question, scev::Queries &a, scev::Queries &b);
std::string nameOf(Question question);

/// Asks the native engine all questions backwards, shuffled, and each on an instance
/// of its own. Returns the first answer that differs from asking forwards, or "".
std::string findOrderDependence(const adapter::Subject &subject);

} // namespace scevtrack::harness
