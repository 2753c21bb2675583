// A worker's stream to its server.
#pragma once

#include "proto/wire/Channel.h"
#include "scevtrack/v1/worker.grpc.pb.h"

#include <atomic>
#include <mutex>
#include <optional>

namespace scevtrack::worker {

class Link {
public:
  explicit Link(Connection server)
      : connection(std::move(server)), context(connection.newContext()),
        stream(v1::Dispatch::NewStub(connection.channel())->Work(context.get())) {}

  /// One thread at a time. False once the stream has ended.
  bool receive(v1::ServerMessage &message) { return stream->Read(&message); }
  /// As `receive`, after the Setup. Each task must be answered with `send`, by its result or by
  /// another message.
  std::optional<v1::Task> nextTask();

  /// Both are thread-safe. A broken stream shows in receiving. A result may wait for those of the
  /// tasks that came with its own.
  void send(const v1::WorkerMessage &message);
  void send(v1::TaskResult result);

  /// Call when there is no more to receive. Throws if the stream ended badly.
  void finish() {
    stream->WritesDone();
    connection.check(stream->Finish());
  }

private:
  void sendHeld();

  Connection connection;
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkerMessage, v1::ServerMessage>> stream;

  v1::ServerMessage received;
  /// How many of its tasks have not been taken.
  std::atomic<int> tasksLeft = 0;

  std::mutex sending;
  v1::WorkerMessage held;
  size_t heldBytes = 0;
};

} // namespace scevtrack::worker
