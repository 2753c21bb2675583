// Gets each task its module: from the cache if that has it, and otherwise from the server.
#pragma once

#include "worker/Link.h"
#include "worker/adapter/Engine.h"
#include "worker/host/ModuleCache.h"

namespace scevtrack::worker {

struct Job {
  /// With its content.
  v1::Task task;
  Request request;
};

class Inbox {
public:
  /// All three must outlive it.
  Inbox(Link &link, host::ModuleCache &cache, const v1::Hello &hello)
      : link(link), cache(cache), hello(hello) {}

  /// One thread at a time. None once the server has no more.
  std::optional<Job> next();
  /// Thread-safe. An empty copy records that the module cannot be abridged.
  void keepAbridged(const v1::Task &task, std::string_view copy) {
    cache.keep(abridgedKey(task), copy);
  }

private:
  bool supply(Job &job);
  std::string abridgedKey(const v1::Task &task) const;

  Link &link;
  host::ModuleCache &cache;
  const v1::Hello &hello;
};

} // namespace scevtrack::worker
