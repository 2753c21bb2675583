#include "server/dispatch/DispatchService.h"

#include "proto/wire/Statuses.h"

namespace scevtrack::server {
namespace {

/// One worker's stream. A second thread writes, so that results are read while a task is on its
/// way.
class Session {
public:
  Session(grpc::ServerContext &context, DispatchService::Stream &stream,
          const Dispatcher::Assignment &assignment)
      : context(context), stream(stream), batch(*assignment.batch), worker(assignment.worker) {}

  void run(bool confine) {
    std::jthread feeder;
    if (setUp(confine)) {
      feeder = std::jthread([this] { feed(); });
      readResults();
    }
    batch.leave(worker, lastWords);
    // Frees the feeder, if the worker has stopped reading.
    if (!sentDone)
      context.TryCancel();
  }

private:
  bool setUp(bool confine) {
    const v1::Options &options = batch.options();
    v1::ServerMessage setup;
    *setup.mutable_setup()->mutable_options() = options;
    setup.mutable_setup()->set_confine(confine);
    v1::WorkerMessage reply;
    if (!stream.Write(setup) || !stream.Read(&reply))
      return false;
    if (reply.has_last_words())
      batch.abort(Error(Error::InvalidArgument, "the worker cannot start with these options: {}",
                        reply.last_words().error()));
    else if (reply.ready().has_error())
      batch.abort(Error(Error::InvalidArgument, "{}", reply.ready().error()));
    return reply.has_ready() && !reply.ready().has_error();
  }

  void feed() {
    try {
      v1::ServerMessage message;
      while (std::optional<Batch::Task> task = batch.take(worker)) {
        message.mutable_task()->set_id(task->id);
        message.mutable_task()->set_content(task->load());
        message.mutable_task()->mutable_focus()->Assign(task->focus.begin(), task->focus.end());
        if (!stream.Write(message))
          return;
      }
      message.mutable_done();
      sentDone = batch.isOver();
      stream.Write(message);
    } catch (const std::exception &error) {
      batch.abort(Error(Error::Internal, "{}", error.what()));
      context.TryCancel();
    }
  }

  /// Returns at the end of the stream, or at anything that is not a result.
  void readResults() {
    v1::WorkerMessage message;
    while (stream.Read(&message)) {
      if (message.has_last_words() && blamesEngine(message.last_words().status()))
        lastWords = message.last_words();
      if (message.ready().has_error())
        batch.abort(Error(Error::Internal, "{}", message.ready().error()));
      v1::Status status = message.result().status();
      if (status != v1::OK && !blamesInput(status))
        return;
      batch.finish(worker, std::move(*message.mutable_result()));
    }
  }

  grpc::ServerContext &context;
  DispatchService::Stream &stream;
  Batch &batch;
  Batch::WorkerId worker;
  std::optional<v1::LastWords> lastWords;
  std::atomic<bool> sentDone = false;
};

} // namespace

grpc::Status DispatchService::Work(grpc::ServerContext *context, Stream *stream) {
  return gate.admit(*context, [&] {
    v1::WorkerMessage greeting;
    if (!stream->Read(&greeting) || !greeting.has_hello())
      throw Error(Error::InvalidArgument, "a worker must begin with Hello");
    if (auto assignment =
            dispatcher.assign(greeting.hello(), [&] { return !context->IsCancelled(); }))
      Session(*context, *stream, *assignment).run(shared);
  });
}

} // namespace scevtrack::server
