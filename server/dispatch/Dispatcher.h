// Brings batches and workers together, and starts the server's own workers.
#pragma once

#include "server/dispatch/Batch.h"

#include <thread>

namespace scevtrack::server {

/// Thread-safe.
class Dispatcher {
public:
  /// Keeps a batch open to workers. Destroying it aborts the batch, if that is not over.
  class Posting {
  public:
    /// Throws if the server has too many batches, or is stopping. A private batch gets a worker of
    /// the server's own at once, on the cores of the calling thread, and no other.
    Posting(Dispatcher &dispatcher, v1::Options options, bool isPrivate = false);
    Posting(const Posting &) = delete;
    Posting &operator=(const Posting &) = delete;
    ~Posting();

    Batch &batch() const { return *posted; }

  private:
    Dispatcher &dispatcher;
    std::shared_ptr<Batch> posted;
    uint64_t id = 0;
    std::jthread supervisor;
  };

  struct Assignment {
    std::shared_ptr<Batch> batch;
    Batch::WorkerId worker;
  };

  /// With no `localJobs`, batches wait for workers that dial in.
  Dispatcher(std::string token, unsigned localJobs)
      : token(std::move(token)), localJobs(localJobs) {}

  /// Where its own workers find the server. Call before the first Posting.
  void setAddress(std::string serverAddress);

  /// Waits for a batch that takes the worker. Returns none if there will be none, or once
  /// `stillWanted` is false.
  std::optional<Assignment> assign(const v1::Hello &hello,
                                   const std::function<bool()> &stillWanted);

  /// Aborts all batches and refuses new ones.
  void stop();

private:
  void supervise(Batch &batch, uint64_t id);
  void staff(Batch &batch, uint64_t id);
  bool awaitTurn(const Batch &batch);

  const std::string token;
  const unsigned localJobs;
  std::mutex mutex;
  std::condition_variable changed;
  std::string address;
  std::map<uint64_t, std::shared_ptr<Batch>> batches;
  uint64_t lastId = 0;
  unsigned localWorkers = 0;
  bool stopping = false;
};

} // namespace scevtrack::server
