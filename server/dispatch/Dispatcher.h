// Brings batches and workers together.
//
// A worker that dials in goes to the batch that has the fewest. While batches compete, workers are
// moved until each has about as many, and where there are too few to go round, they take turns.
#pragma once

#include "proto/wire/Channel.h"
#include "server/dispatch/Batch.h"

#include <list>
#include <thread>

namespace scevtrack::server {

struct PostingTerms {
  /// The batch gets a worker of the server's own at once, on the cores of the calling thread, and
  /// no other.
  bool isPrivate = false;
  /// Who began the work, if this continues it.
  std::optional<v1::Analyst> analyst = {};
};

/// Thread-safe.
class Dispatcher {
  using Clock = std::chrono::steady_clock;
  struct Listing {
    std::shared_ptr<Batch> batch;
    uint32_t run = 0;
    /// When a worker that dials in last joined.
    Clock::time_point served = {};
  };
  struct Visitor {
    v1::Hello hello;
    /// Null while it waits.
    std::shared_ptr<Batch> batch = {};
    uint64_t batchId = 0;
    Batch::WorkerId id = 0;
    Clock::time_point joined = {};
    bool isMoving = false;
  };

public:
  /// Keeps a batch open to workers. Destroying it aborts the batch, if that is not over.
  class Posting {
  public:
    /// Throws if the server has too many batches, is stopping, or has no prospect of a worker with
    /// the engine.
    Posting(Dispatcher &dispatcher, v1::Options options, PostingTerms terms = {});
    Posting(const Posting &) = delete;
    Posting &operator=(const Posting &) = delete;
    ~Posting();

    Batch &batch() const { return *posted; }
    /// Opens it to the workers that ask for this run.
    void setRun(uint32_t runId);

  private:
    Dispatcher &dispatcher;
    std::shared_ptr<Batch> posted;
    uint64_t id = 0;
    std::jthread supervisor;
  };

  /// A worker's stream, from its Hello to its end.
  class Visit {
  public:
    /// Waits for a batch that takes the worker, until there will be none or `stillWanted` is false.
    /// Throws if the server stops.
    Visit(Dispatcher &dispatcher, const v1::Hello &hello, const std::function<bool()> &stillWanted);
    Visit(const Visit &) = delete;
    Visit &operator=(const Visit &) = delete;
    ~Visit();

    /// Null if there was none.
    Batch *batch() const { return visitor->batch.get(); }
    Batch::WorkerId worker() const { return visitor->id; }
    const v1::Hello &hello() const { return visitor->hello; }

    // As in Batch, and counted.
    void finish(v1::TaskResult result);
    void leave(const std::optional<v1::LastWords> &lastWords);

  private:
    Dispatcher &dispatcher;
    std::list<Visitor>::iterator visitor;
  };

  /// The server's own workers dial `home`, and do up to `localJobs`. Others can come only if it
  /// `isShared`.
  Dispatcher(Endpoint home, unsigned localJobs, bool isShared);

  bool isShared() const { return balancer.joinable(); }
  void describe(v1::Activity &activity);
  /// Aborts all batches and refuses new ones.
  void stop();

private:
  bool hasOwnWorkerFor(const v1::Options &options);
  void supervise(Batch &batch, uint64_t id, bool isPrivate);
  /// These three require the lock. The first gives the batches that would take the worker, the
  /// neediest first.
  std::vector<uint64_t> choicesFor(const v1::Hello &hello) const;
  bool isAwaited(const v1::Hello &hello) const;
  void rebalance();

  const Endpoint home;
  const unsigned localJobs;
  std::mutex mutex;
  std::condition_variable_any changed;
  std::map<uint64_t, Listing> batches;
  std::list<Visitor> visitors;
  uint64_t lastId = 0;
  unsigned localWorkers = 0;
  bool stopping = false;
  std::map<v1::Status, uint64_t> outcomes;
  uint64_t workersLost = 0;
  std::jthread balancer;
};

} // namespace scevtrack::server
