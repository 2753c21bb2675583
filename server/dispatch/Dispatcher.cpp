#include "server/dispatch/Dispatcher.h"

#include "worker/host/WorkerProcess.h"

#include <spdlog/spdlog.h>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

constexpr size_t mostBatches = 256;
/// Batches beyond these wait their turn. More than one, so that a long run does not hold up a
/// quick question.
constexpr unsigned mostLocalWorkers = 4;
constexpr unsigned mostFailedStarts = 5;

Error stoppingError() { return {Error::Unavailable, "the server is stopping"}; }

/// Keeps one worker alive until the batch is over.
void keepWorkerAlive(Batch &batch, const host::WorkerSpec &spec) {
  Batch::Attendance now;
  unsigned failedStarts = 0;
  while (!now.over) {
    Batch::Attendance before = now;
    std::optional<int> status;
    std::string log;
    {
      host::WorkerProcess worker(spec);
      while (!now.over && now.left == before.left && !(status = worker.poll()))
        now = batch.attendance(now, 20ms, spec.seat);
      log = worker.valgrindLog();
    }
    // Its tasks must be back before the next worker asks for some.
    do
      now = batch.attendance(now, now.left < now.joined ? 20ms : 0ms, spec.seat);
    while (!now.over && now.left < now.joined);

    failedStarts = now.worked == before.worked ? failedStarts + 1 : 0;
    if (failedStarts == mostFailedStarts && !now.over)
      throw Error(Error::Internal, "the worker for engine '{}' does not start (exit status {}){}{}",
                  spec.engine, status.value_or(0), log.empty() ? "" : "\n", log);
    if (!now.over)
      spdlog::warn("batch {}: the worker is gone; starting another", spec.batch);
  }
}

} // namespace

Dispatcher::Posting::Posting(Dispatcher &dispatcher, v1::Options options, bool isPrivate)
    : dispatcher(dispatcher), posted(std::make_shared<Batch>(std::move(options), isPrivate)) {
  std::scoped_lock lock(dispatcher.mutex);
  if (dispatcher.stopping)
    throw stoppingError();
  if (dispatcher.batches.size() >= mostBatches)
    throw Error(Error::ResourceExhausted, "the server is already at work on {} requests",
                mostBatches);
  id = ++dispatcher.lastId;
  dispatcher.batches.emplace(id, posted);
  dispatcher.changed.notify_all();
  if (isPrivate)
    supervisor = std::jthread([this] { this->dispatcher.staff(*posted, id); });
  else if (dispatcher.localJobs > 0)
    supervisor = std::jthread([this] { this->dispatcher.supervise(*posted, id); });
}

Dispatcher::Posting::~Posting() {
  posted->abort(Error(Error::Cancelled, "cancelled"));
  std::scoped_lock lock(dispatcher.mutex);
  dispatcher.batches.erase(id);
  dispatcher.changed.notify_all();
}

void Dispatcher::setAddress(std::string serverAddress) {
  std::scoped_lock lock(mutex);
  address = std::move(serverAddress);
}

std::optional<Dispatcher::Assignment> Dispatcher::assign(const v1::Hello &hello,
                                                         const std::function<bool()> &stillWanted) {
  std::unique_lock lock(mutex);
  while (!stopping && stillWanted()) {
    for (const auto &[id, batch] : batches)
      if (hello.batch() == 0 || hello.batch() == id)
        if (std::optional<Batch::WorkerId> worker = batch->join(hello))
          return Assignment{batch, *worker};
    if (hello.batch() != 0)
      break;
    changed.wait_for(lock, 1s);
  }
  return std::nullopt;
}

void Dispatcher::stop() {
  std::scoped_lock lock(mutex);
  stopping = true;
  for (const auto &[id, batch] : batches)
    batch->abort(stoppingError());
  changed.notify_all();
}

bool Dispatcher::awaitTurn(const Batch &batch) {
  std::unique_lock lock(mutex);
  changed.wait(lock, [&] { return batch.isOver() || localWorkers < mostLocalWorkers; });
  if (batch.isOver())
    return false;
  ++localWorkers;
  return true;
}

void Dispatcher::staff(Batch &batch, uint64_t id) {
  const v1::Options &options = batch.options();
  host::WorkerSpec spec{address, token, options.engine(), options.meter(), options.jobs(), id};
  std::vector<std::jthread> keepers;
  // The first starts at once, and each further one only when there is work for it.
  for (; spec.seat < spec.processes() && (spec.seat == 0 || batch.awaitTasks(spec.seat));
       ++spec.seat)
    keepers.emplace_back([&batch, spec] {
      try {
        keepWorkerAlive(batch, spec);
      } catch (const std::exception &error) {
        batch.abort(Error(Error::Internal, "{}", error.what()));
      }
    });
}

void Dispatcher::supervise(Batch &batch, uint64_t id) {
  if (!awaitTurn(batch))
    return;
  staff(batch, id);
  std::scoped_lock lock(mutex);
  --localWorkers;
  changed.notify_all();
}

} // namespace scevtrack::server
