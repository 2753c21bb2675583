#include "worker/Link.h"

#include "proto/wire/Limits.h"

namespace scevtrack::worker {

std::optional<v1::Task> Link::nextTask() {
  if (tasksLeft == 0) {
    if (!receive(received) || received.tasks().tasks().empty())
      return std::nullopt;
    tasksLeft = received.tasks().tasks_size();
  }
  return std::move(
      *received.mutable_tasks()->mutable_tasks(received.tasks().tasks_size() - tasksLeft--));
}

void Link::send(const v1::WorkerMessage &message) {
  std::scoped_lock lock(sending);
  sendHeld();
  stream->Write(message);
}

void Link::send(v1::TaskResult result) {
  std::scoped_lock lock(sending);
  heldBytes += result.ByteSizeLong();
  *held.mutable_results()->add_results() = std::move(result);
  // Otherwise the answer to a task that is left will take this along.
  if (tasksLeft == 0 || heldBytes > limits::mebibyte)
    sendHeld();
}

void Link::sendHeld() {
  if (held.has_results())
    stream->Write(std::exchange(held, {}));
  heldBytes = 0;
}

} // namespace scevtrack::worker
