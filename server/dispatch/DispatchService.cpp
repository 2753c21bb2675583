#include "server/dispatch/DispatchService.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Statuses.h"

#include <span>

namespace scevtrack::server {
namespace {

/// Results come back much as their tasks went. A worker must not run dry while the server waits for
/// the last of them.
constexpr int mostTasksInMessage = 16;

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

  void describe(const Batch::Task &task, v1::Task &out) const {
    out.set_id(task.id);
    out.mutable_focus()->Assign(task.focus.begin(), task.focus.end());
    out.set_recurs(!task.knownTo.empty() && task.knownTo == visit.hello().analyst().engine_build());
    out.set_digest(visit.hello().has_cache() || out.recurs() ? task.digest : "");
    out.set_lacks_content(!out.digest().empty() && !task.wasMissed);
    if (!out.lacks_content())
      out.set_content(task.load());
    out.set_stays_whole(task.staysWhole);
  }

  bool send(std::span<const Batch::Task> tasks) {
    v1::ServerMessage message;
    for (const Batch::Task &task : tasks) {
      describe(task, *message.mutable_tasks()->add_tasks());
      if (&task == &tasks.back() || message.tasks().tasks_size() == mostTasksInMessage)
        if (!stream.Write(std::exchange(message, {})))
          return false;
    }
    return true;
  }

  void feed() {
    try {
      while (std::optional<Batch::Task> first = batch.take(worker)) {
        std::vector<Batch::Task> tasks = batch.takeMore(worker);
        tasks.insert(tasks.begin(), std::move(*first));
        if (!send(tasks))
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
      if (!message.has_results())
        return;
      for (v1::TaskResult &result : *message.mutable_results()->mutable_results()) {
        if (result.status() != v1::OK && !blamesInput(result.status()))
          return;
        visit.finish(std::move(result));
      }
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
