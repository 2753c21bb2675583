#include "worker/Pipeline.h"

#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <oneapi/tbb/enumerable_thread_specific.h>
#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/parallel_pipeline.h>
#include <oneapi/tbb/task_arena.h>
#include <pthread.h>

namespace scevtrack::worker {
namespace {

/// What Linux gives `opt` by default. Every analysing thread has the same, so that whether LLVM
/// overflows its stack depends neither on the thread nor on `ulimit -s`.
constexpr size_t stackBytes = 8 * limits::mebibyte;

void runOnThreadWithStack(size_t bytes, const std::function<void()> &work) {
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, bytes);
  pthread_setattr_default_np(&attributes);
  pthread_attr_destroy(&attributes);
  std::thread(work).join();
}

} // namespace

void runPipeline(Link &link, const Workshop &shop, unsigned jobs) {
  // Receiving blocks, but only a thread with nothing else to do receives: the next stage is
  // parallel, so a thread carries its module on.
  auto receive = [&](tbb::flow_control &flow) {
    std::optional<Job> job = shop.inbox.next();
    if (!job)
      flow.stop();
    return std::move(job).value_or(Job());
  };
  tbb::enumerable_thread_specific<TaskRunner> runners(std::cref(shop));
  auto answer = [&](const Job &job) {
    try {
      link.send(runners.local().run(job));
    } catch (const Error &error) {
      v1::WorkerMessage message;
      message.mutable_ready()->set_error(error.what());
      link.send(message);
    }
  };

  tbb::global_control stacks(tbb::global_control::thread_stack_size, stackBytes);
  tbb::global_control threads(tbb::global_control::max_allowed_parallelism, jobs);
  runOnThreadWithStack(stackBytes, [&] {
    tbb::task_arena(static_cast<int>(jobs)).execute([&] {
      using tbb::filter_mode;
      tbb::parallel_pipeline(jobs,
                             tbb::make_filter<void, Job>(filter_mode::serial_in_order, receive) &
                                 tbb::make_filter<Job, void>(filter_mode::parallel, answer));
    });
  });
}

} // namespace scevtrack::worker
