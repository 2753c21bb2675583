// The results of one kind of query. This is the only place where the engine keeps any.
#pragma once

#include "worker/scev/track/Dependencies.h"

#include <llvm/ADT/DenseMap.h>

namespace scevtrack::scev {

/// A result is stored when it is final, and neither changes nor moves until it is dropped. Nothing
/// marks a query as pending, so nothing can observe that it is; a query that needs itself is a bug.
///
/// The call that reads a result also records it as a source of the one that is being computed.
template <class Key, class Result> class Memo {
public:
  struct Entry : Dependencies::Node {
    Result result;
  };

  explicit Memo(Dependencies &graph, unsigned expected = 0) : graph(graph), entries(expected) {}

  /// Null if it is not kept. No answer may depend on which.
  const Result *find(Key key) {
    Entry *entry = entries.lookup(key);
    return entry && entry->isKept() ? &read(*entry) : nullptr;
  }

  template <class Compute> const Result &get(Key key, Compute compute) {
    const Result *known = find(key);
    return known ? *known : add(key, compute);
  }

  /// As `get`, for a key that is known to be missing.
  template <class Compute> const Result &add(Key key, Compute compute) {
    Entry *entry = nullptr;
    {
      Dependencies::Frame frame(graph);
      entry = &store(key, compute(), frame);
    }
    return read(*entry);
  }

  /// As `add`, for a query that needs others of its own kind, to any depth. `attempt(key, work)`
  /// either returns the result, or pushes the keys that it lacks onto `work` and is called again
  /// once they are known.
  template <class Attempt> const Result &solve(Key root, Attempt attempt) {
    Entry *entry = nullptr;
    for (llvm::SmallVector<Key, 16> work{root}; !work.empty();) {
      Key key = work.back();
      Dependencies::Frame frame(graph);
      if (key != root && find(key)) {
        work.pop_back();
      } else if (std::optional<Result> result = attempt(key, work)) {
        entry = &store(key, std::move(*result), frame);
        work.pop_back();
      }
    }
    return read(*entry);
  }

  /// The dropped ones too, whose keys may dangle.
  const llvm::DenseMap<Key, Entry *> &allEntries() const { return entries; }

private:
  const Result &read(Entry &entry) {
    graph.read(entry);
    return entry.result;
  }

  Entry &store(Key key, Result &&result, Dependencies::Frame &frame) {
    Entry *&entry = entries[key];
    assert(!(entry && entry->isKept()) && "a query depends on itself");
    if (entry)
      entry->result = std::move(result);
    else
      entry = new (storage.Allocate()) Entry{{}, std::move(result)};
    frame.keep(*entry);
    return *entry;
  }

  Dependencies &graph;
  llvm::DenseMap<Key, Entry *> entries;
  llvm::SpecificBumpPtrAllocator<Entry> storage;
};

} // namespace scevtrack::scev
