// A worker's stream to its server.
#pragma once

#include "proto/wire/Channel.h"
#include "scevtrack/v1/worker.grpc.pb.h"
#include "worker/host/ModuleCache.h"

#include <mutex>

namespace scevtrack::worker {

class Link {
public:
  /// `cacheFolder` may be empty.
  Link(Connection server, std::filesystem::path cacheFolder)
      : connection(std::move(server)), cache(std::move(cacheFolder)),
        context(connection.newContext()),
        stream(v1::Dispatch::NewStub(connection.channel())->Work(context.get())) {}

  /// One thread at a time. False once the stream has ended.
  bool receive(v1::ServerMessage &message) { return stream->Read(&message); }

  /// As `receive`, and false at anything but a task too. The task has its content.
  bool receiveTask(v1::Task &task) {
    for (v1::ServerMessage message; receive(message) && message.has_task();) {
      task = std::move(*message.mutable_task());
      if (!task.lacks_content()) {
        if (!task.digest().empty())
          cache.keep(task.content());
        return true;
      }
      if (std::optional<std::string> content = cache.find(task.digest())) {
        task.set_content(std::move(*content));
        return true;
      }
      v1::WorkerMessage miss;
      miss.mutable_miss()->set_task(task.id());
      send(miss);
    }
    return false;
  }

  /// Thread-safe. A broken stream shows in `receive`.
  void send(const v1::WorkerMessage &message) {
    std::scoped_lock lock(sending);
    stream->Write(message);
  }

  /// Call when there is no more to receive. Throws if the stream ended badly.
  void finish() {
    stream->WritesDone();
    connection.check(stream->Finish());
  }

private:
  Connection connection;
  host::ModuleCache cache;
  std::unique_ptr<grpc::ClientContext> context;
  std::unique_ptr<grpc::ClientReaderWriter<v1::WorkerMessage, v1::ServerMessage>> stream;
  std::mutex sending;
};

} // namespace scevtrack::worker
