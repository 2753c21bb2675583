#include "server/dispatch/DispatchService.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Statuses.h"

namespace scevtrack::server {
namespace {

/// Results come back in the bursts in which their tasks went. A worker must not run dry while the
/// server waits for one.
constexpr size_t longestBurst = 16;

/// One worker's stream. A second thread writes, so that results are read while a task is on its
/// way.
class Session {
public:
  Session(grpc::ServerContext &context, DispatchService::Stream &stream, Dispatcher::Visit &visit)
      : context(context), stream(stream), visit(visit), batch(*visit.batch()),
        worker(visit.worker()) {}

  void run(bool confine) {
    std::jthread feeder;
    if (setUp(confine)) {
      feeder = std::jthread([this] { feed(); });
      readResults();
    }
    hasLeft = true;
    visit.leave(lastWords);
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

  bool send(const Batch::Task &task, bool isFollowed) {
    v1::ServerMessage message;
    v1::Task &out = *message.mutable_task();
    out.set_id(task.id);
    out.mutable_focus()->Assign(task.focus.begin(), task.focus.end());
    out.set_recurs(!task.knownTo.empty() && task.knownTo == visit.hello().analyst().engine_build());
    out.set_digest(visit.hello().has_cache() || out.recurs() ? task.digest : "");
    out.set_lacks_content(!out.digest().empty() && !task.wasMissed);
    if (!out.lacks_content())
      out.set_content(task.load());
    out.set_is_followed(isFollowed);
    out.set_stays_whole(task.staysWhole);
    return stream.Write(message,
                        isFollowed ? grpc::WriteOptions().set_buffer_hint() : grpc::WriteOptions());
  }

  void feed() {
    try {
      while (std::optional<Batch::Task> first = batch.take(worker)) {
        std::vector<Batch::Task> tasks = batch.takeMore(worker);
        tasks.insert(tasks.begin(), std::move(*first));
        for (size_t sent = 1; sent <= tasks.size(); ++sent)
          if (!send(tasks[sent - 1], sent < tasks.size() && sent % longestBurst != 0))
            return;
      }
      v1::ServerMessage message;
      message.mutable_done();
      sentDone = !hasLeft;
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
      if (message.has_miss()) {
        batch.miss(worker, message.miss().task());
        continue;
      }
      if (message.has_last_words() && blamesEngine(message.last_words().status()))
        lastWords = message.last_words();
      if (message.ready().has_error())
        batch.abort(Error(Error::Internal, "{}", message.ready().error()));
      v1::Status status = message.result().status();
      if (status != v1::OK && !blamesInput(status))
        return;
      visit.finish(std::move(*message.mutable_result()));
    }
  }

  grpc::ServerContext &context;
  DispatchService::Stream &stream;
  Dispatcher::Visit &visit;
  Batch &batch;
  Batch::WorkerId worker;
  std::optional<v1::LastWords> lastWords;
  std::atomic<bool> hasLeft = false;
  std::atomic<bool> sentDone = false;
};

} // namespace

grpc::Status DispatchService::Work(grpc::ServerContext *context, Stream *stream) {
  return gate.serve([&] {
    v1::WorkerMessage greeting;
    if (!stream->Read(&greeting) || !greeting.has_hello() ||
        greeting.ByteSizeLong() > limits::labelBytes)
      throw Error(Error::InvalidArgument, "a worker must begin with a short Hello");
    Dispatcher::Visit visit(dispatcher, greeting.hello(), [&] { return !context->IsCancelled(); });
    // A shared server's batches come from other processes, whose options are not to be trusted.
    if (visit.batch())
      Session(*context, *stream, visit).run(/*confine=*/dispatcher.isShared());
  });
}

} // namespace scevtrack::server
