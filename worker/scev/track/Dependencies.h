// Which results were computed from which. A node is a result, or a part of the IR that was read.
#pragma once

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/Allocator.h>

namespace scevtrack::scev {

class Dependencies {
  struct Link;

public:
  /// Must not move while it has links.
  class Node {
  public:
    /// Whether this is a result that has been stored and not dropped since.
    bool isKept() const { return kept; }
    bool hasSources() const { return sources != nullptr; }

  private:
    friend class Dependencies;
    Link *users = nullptr;
    Link *sources = nullptr;
    bool kept = false;
  };

  /// One computation. What is read while it is the innermost becomes a source of its result.
  class Frame {
  public:
    explicit Frame(Dependencies &graph) : graph(graph), firstRead(graph.reads.size()) {
      graph.openFrames += graph.isTracking;
    }
    Frame(const Frame &) = delete;
    ~Frame() {
      graph.openFrames -= graph.isTracking;
      graph.reads.truncate(firstRead);
    }

    void keep(Node &result) {
      result.kept = true;
      ++graph.computed;
      if (graph.isTracking)
        graph.link(result, llvm::ArrayRef(graph.reads).drop_front(firstRead));
    }

  private:
    Dependencies &graph;
    size_t firstRead;
  };

  explicit Dependencies(bool isTracking) : isTracking(isTracking) {}

  bool isRecording() const { return openFrames != 0; }
  void read(Node &source) {
    if (isRecording())
      reads.push_back(&source);
  }

  /// Drops all that was computed from `input`, however indirectly. A result loses its links as it
  /// is dropped, so it is visited once, and the cost is that of the links that go.
  void dropUsersOf(Node &input);

  /// Whether each link is listed by both its ends, has a user that is kept, and has a source that
  /// is kept or is an input. The two lists must hold every node.
  static bool areLinksSound(llvm::ArrayRef<const Node *> inputs,
                            llvm::ArrayRef<const Node *> results);

  const bool isTracking;
  /// Counts of results.
  uint64_t computed = 0;
  uint64_t dropped = 0;

private:
  /// On its source's list of users, from which it can be cut at once, and on its user's of sources.
  struct Link {
    Node *user;
    Link *nextUser;
    Link **toThis;
    Link *nextSource;
  };

  void link(Node &user, llvm::ArrayRef<Node *> sources);
  void drop(Node &result);

  llvm::SmallVector<Node *, 32> reads;
  unsigned openFrames = 0;
  llvm::BumpPtrAllocator storage;
  /// Joined by `nextSource`.
  Link *spareLinks = nullptr;
};

} // namespace scevtrack::scev
