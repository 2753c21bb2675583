#include "worker/Inbox.h"

#include "proto/wire/Bytes.h"
#include "worker/Findings.h"

namespace scevtrack::worker {

std::string Inbox::abridgedKey(const v1::Task &task) const {
  return toHex(task.digest()) + '-' + hello.analyst().engine_build();
}

/// False if the server must send the content.
bool Inbox::supply(Job &job) {
  v1::Task &task = job.task;
  std::optional<std::string> content = task.recurs() ? cache.find(abridgedKey(task)) : std::nullopt;
  job.request.wantsAbridged = task.recurs() && !content;
  job.request.isVerified = job.request.isAbridged = content && !content->empty();
  if (!job.request.isAbridged && !task.lacks_content()) {
    if (hello.has_cache() && sha256(task.content()) == task.digest())
      cache.keep(toHex(task.digest()), task.content());
    return true;
  }
  if (!job.request.isAbridged)
    content = cache.find(toHex(task.digest()));
  if (content)
    task.set_content(std::move(*content));
  return content.has_value();
}

std::optional<Job> Inbox::next() {
  while (std::optional<v1::Task> task = link.nextTask()) {
    Job job{std::move(*task), {}};
    job.request.focus = focusOf(job.task);
    if (supply(job))
      return job;
    v1::WorkerMessage miss;
    miss.mutable_miss()->set_task(job.task.id());
    link.send(miss);
  }
  return std::nullopt;
}

} // namespace scevtrack::worker
