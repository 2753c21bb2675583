// What a function's arguments, blocks and instructions are called: by name, or by slot number.
//
// In an abridged copy they have no names, which are slow to read, and their slots have moved. One
// note on the function says what they were called.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>
#include <llvm/IR/Function.h>

namespace scevtrack::adapter {

struct LocalName {
  /// Empty for a value that goes by its slot.
  llvm::StringRef text;
  unsigned slot = 0;

  std::string str() const { return text.empty() ? std::to_string(slot) : text.str(); }
};

/// Goes through the function once. A copy starts where the original stands.
class Namer {
public:
  Namer() = default;
  /// Requires a function of an abridged copy.
  explicit Namer(const llvm::Function &function);

  /// Call for each argument, block and instruction with a result, in their order.
  LocalName next(const llvm::Value &value);

private:
  /// What is left of it.
  llvm::StringRef note;
  unsigned slot = 0;
};

/// Moves the names into the note. The blocks and instructions that are not `kept` must then go.
void noteNames(llvm::Function &function, llvm::function_ref<bool(const llvm::Value &)> isKept);

} // namespace scevtrack::adapter
