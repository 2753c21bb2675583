// The results of one kind of query. This is the only place where the engine keeps any.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/Support/Allocator.h>

namespace scevtrack::scev {

/// A result is stored once, when it is final, and never changes or moves. Nothing marks a query as
/// pending, so nothing can observe that it is; a query that needs itself is a bug.
///
/// Every read of a result passes through here, which is where a dependency can be recorded.
template <class Key, class Result> class Memo {
public:
  explicit Memo(unsigned expected = 0) : results(expected) {}

  /// Null if it has not been computed. This is for worklists: no answer may depend on it.
  const Result *find(Key key) const { return results.lookup(key); }

  const Result &store(Key key, Result &&result) {
    const Result *stored = std::construct_at(storage.Allocate(), std::move(result));
    [[maybe_unused]] bool isNew = results.try_emplace(key, stored).second;
    assert(isNew && "a query depends on itself");
    return *stored;
  }

  template <class Compute> const Result &get(Key key, Compute compute) {
    const Result *known = find(key);
    return known ? *known : store(key, compute());
  }

  /// For a query that needs others of its own kind, to any depth. `attempt(key, work)` either
  /// returns the result, or pushes the keys that it lacks onto `work` and is called again once they
  /// are known.
  template <class Attempt> const Result &solve(Key root, Attempt attempt) {
    if (const Result *known = find(root))
      return *known;
    llvm::SmallVector<Key, 16> work{root};
    for (bool isRoot = true;; isRoot = false) {
      Key key = work.back();
      if (!isRoot && find(key)) {
        work.pop_back();
      } else if (std::optional<Result> result = attempt(key, work)) {
        const Result &stored = store(key, std::move(*result));
        work.pop_back();
        if (work.empty())
          return stored;
      }
    }
  }

private:
  llvm::DenseMap<Key, const Result *> results;
  llvm::SpecificBumpPtrAllocator<Result> storage;
};

} // namespace scevtrack::scev
