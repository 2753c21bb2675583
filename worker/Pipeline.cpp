#include "worker/Pipeline.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "proto/wire/Packing.h"

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

namespace scevtrack::worker {
namespace {

/// What Linux gives `opt` by default. Every analysing thread has the same, so that whether LLVM
/// overflows its stack depends neither on the thread nor on `ulimit -s`.
constexpr size_t stackBytes = 8 * limits::mebibyte;

struct Analysed {
  uint32_t task = 0;
  Outcome outcome;
};

v1::Status statusOf(InputFault::Kind kind) {
  switch (kind) {
  case InputFault::Invalid:
    return v1::INVALID;
  case InputFault::TooNew:
    return v1::TOO_NEW;
  case InputFault::NoBitcode:
    return v1::NO_BITCODE;
  case InputFault::Unreadable:
    break;
  }
  return v1::UNREADABLE;
}

v1::WorkerMessage resultMessage(const Analysed &analysed) {
  const Outcome &outcome = analysed.outcome;
  v1::WorkerMessage message;
  v1::TaskResult &result = *message.mutable_result();
  result.set_id(analysed.task);
  if (outcome.fault) {
    result.set_status(statusOf(outcome.fault->kind));
    result.set_error(toUtf8(outcome.fault->message));
  } else {
    result.set_status(v1::OK);
    result.set_answers(pack(outcome.answers));
    result.mutable_costs()->mutable_functions()->Add(outcome.costs.begin(), outcome.costs.end());
  }
  return message;
}

void runOnThreadWithStack(size_t bytes, const std::function<void()> &work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  std::thread(work).join();
}

} // namespace

void runPipeline(Link &link, const Engine &engine, Watchdog &watchdog, unsigned jobs) {
  // Receiving blocks, but only a thread with nothing else to do receives: the later stages are
  // parallel, so a thread carries its module through all of them.
  auto receive = [&](tbb::flow_control &flow) {
    v1::ServerMessage message;
    if (!link.receive(message) || !message.has_task())
      flow.stop();
    return std::move(*message.mutable_task());
  };
  auto analyse = [&](const v1::Task &task) {
    Watchdog::Watch watch(watchdog, task.id(), task.content().size());
    return Analysed{task.id(), engine.analyze(task.content(), watch)};
  };
  auto send = [&](const Analysed &analysed) { link.send(resultMessage(analysed)); };

  tbb::global_control stacks(tbb::global_control::thread_stack_size, stackBytes);
  tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
  runOnThreadWithStack(stackBytes, [&] {
    tbb::task_arena(static_cast<int>(jobs)).execute([&] {
      using tbb::filter_mode;
      tbb::parallel_pipeline(
          jobs, tbb::make_filter<void, v1::Task>(filter_mode::serial_in_order, receive) &
                    tbb::make_filter<v1::Task, Analysed>(filter_mode::parallel, analyse) &
                    tbb::make_filter<Analysed, void>(filter_mode::parallel, send));
    });
  });
}

} // namespace scevtrack::worker
