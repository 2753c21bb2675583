#include "server/dispatch/Batch.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Meters.h"

namespace scevtrack::server {
namespace {

/// Enough to hide the round trip to the server behind a few small modules.
constexpr size_t tasksPerJob = 4;
/// A slot of that window can hold several small modules instead.
constexpr size_t bytesForEachSlot = 256 * size_t{1024};
constexpr size_t leastBytesOfTask = bytesForEachSlot / 8;
constexpr size_t mostUncollectedResults = 512;
constexpr size_t mostUncollectedBytes = 32 * limits::mebibyte;

/// A worker that dies without a word may have been killed for no fault of the module, so that
/// takes two deaths alone, after the first in company.
constexpr unsigned silentLossesToBlame = 3;

// A task of unknown size is neither.
bool isSmall(const Batch::Task &task) { return task.bytes && *task.bytes <= bytesForEachSlot; }
bool isLarge(const Batch::Task &task) { return task.bytes && *task.bytes > bytesForEachSlot; }

v1::TaskResult failedResult(uint32_t task, const std::optional<v1::LastWords> &lastWords) {
  v1::TaskResult result;
  result.set_id(task);
  result.set_status(lastWords ? lastWords->status() : v1::CRASHED);
  result.set_error(lastWords ? lastWords->error()
                             : "the worker died without a word each time that it had this module; "
                               "the kernel may have killed it for want of memory");
  return result;
}

} // namespace

void Batch::addAll(std::span<Task> tasks) {
  std::scoped_lock lock(mutex);
  for (Task &task : tasks)
    waiting.push_back({std::move(task)});
  added += tasks.size();
  unfinished += tasks.size();
  wakeAll();
}

void Batch::settle(v1::TaskResult result) {
  std::scoped_lock lock(mutex);
  ++unfinished;
  deliver(std::move(result));
}

void Batch::close() {
  std::scoped_lock lock(mutex);
  closed = true;
  wakeAll();
  resultsChanged.notify_all();
  attendanceChanged.notify_all();
}

std::vector<v1::TaskResult> Batch::collect(std::chrono::milliseconds linger) {
  std::unique_lock lock(mutex);
  resultsChanged.wait(lock, [&] { return over() || !results.empty(); });
  resultsChanged.wait_for(lock, linger,
                          [&] { return over() || results.size() >= mostUncollectedResults / 2; });
  if (failure && results.empty())
    throw Error(*failure);
  resultBytes = 0;
  wakeAll();
  return std::exchange(results, {});
}

void Batch::abort(const Error &error) {
  if (std::scoped_lock lock(mutex); !over())
    failure = error;
  close();
}

v1::Analyst Batch::analyst() const {
  std::scoped_lock lock(mutex);
  return firstAnalyst.value_or(v1::Analyst());
}

bool Batch::isOpenTo(const v1::Hello &hello) const {
  return !over() && hello.engine() == batchOptions.engine() && (!isPrivate || hello.batch() != 0);
}

bool Batch::wouldTake(const v1::Hello &hello) const {
  std::scoped_lock lock(mutex);
  return isOpenTo(hello) && !objectionTo(hello);
}

const char *Batch::objectionTo(const v1::Hello &hello) const {
  const std::string &meter = batchOptions.meter();
  if (!meter.empty() && std::ranges::count(hello.meters(), meter) == 0)
    return "the worker cannot use this meter";
  const v1::Analyst &analyst = hello.analyst();
  if (!batchOptions.engine_build().empty() && analyst.engine_build() != batchOptions.engine_build())
    return "the engine is not the build that was asked for";
  if (firstAnalyst && (analyst.engine_version() != firstAnalyst->engine_version() ||
                       analyst.engine_build() != firstAnalyst->engine_build() ||
                       analyst.hash_scheme() != firstAnalyst->hash_scheme() ||
                       analyst.query_set() != firstAnalyst->query_set()))
    return "the engine is no longer the build that the work began with";
  return nullptr;
}

std::optional<Batch::WorkerId> Batch::join(const v1::Hello &hello) {
  std::unique_lock lock(mutex);
  bool own = hello.batch() != 0;
  if (!isOpenTo(hello))
    return std::nullopt;
  if (const char *objection = objectionTo(hello)) {
    lock.unlock();
    if (own)
      abort(Error(Error::FailedPrecondition, "{}", objection));
    return std::nullopt;
  }
  if (!firstAnalyst)
    firstAnalyst = hello.analyst();
  if (firstAnalyst->host() != hello.analyst().host())
    firstAnalyst->clear_host();

  Worker &worker = workers[nextWorker];
  worker.jobs = std::clamp(hello.jobs(), 1U, limits::jobs);
  // Beside valgrind a round trip is nothing, and the largest modules must not all go to one worker.
  worker.window = (batchOptions.meter() == meters::callgrind ? 1 : tasksPerJob) * worker.jobs;
  if (own) {
    worker.seat = hello.seat();
    ++seats[hello.seat()].joined;
  }
  return nextWorker++;
}

bool Batch::backlogged() const {
  return results.size() >= mostUncollectedResults || resultBytes >= mostUncollectedBytes;
}

/// Null if the worker must wait.
std::deque<Batch::Entry> *Batch::queueFor(const Worker &worker) {
  bool holdsSuspect = !worker.held.empty() && worker.held.begin()->second.losses > 0;
  if (holdsSuspect || worker.isDismissed || backlogged() ||
      worker.held.size() >= std::max(worker.window, worker.lowWater))
    return nullptr;
  if (!suspects.empty())
    return worker.held.empty() ? &suspects : nullptr;
  if (waiting.empty())
    return nullptr;
  // Or the first worker would take all the largest modules.
  return isLarge(waiting.front().task) && worker.held.size() > worker.jobs ? nullptr : &waiting;
}

/// Whether what waits would keep each thread busy for as long as so many bytes take.
bool Batch::hasWorkBeside(size_t bytes) const {
  size_t needed = 0;
  for (const auto &[id, worker] : workers)
    needed += worker.jobs * bytes;
  size_t found = 0;
  return std::ranges::any_of(waiting, [&](const Entry &entry) {
    return (found += entry.task.bytes.value_or(0)) >= needed;
  });
}

Batch::Task Batch::handOver(std::deque<Entry> &queue, Worker &worker) {
  Task task = queue.front().task;
  worker.held.emplace(task.id, std::move(queue.front()));
  queue.pop_front();
  task.staysWhole = isLarge(task) && hasWorkBeside(task.bytes.value_or(0));
  ++worker.tasksTaken;
  begun = true;
  return task;
}

std::vector<Batch::Task> Batch::takeMore(WorkerId id) {
  std::scoped_lock lock(mutex);
  std::vector<Task> tasks;
  if (over() || !workers.contains(id))
    return tasks;
  Worker &worker = workers.at(id);
  // A run's tasks come largest first, so those that it holds are about as large as the next.
  auto hasRoom = [&] {
    if (waiting.empty() || !isSmall(waiting.front().task))
      return false;
    size_t bytes = std::max(waiting.front().task.bytes.value_or(0), leastBytesOfTask);
    return worker.held.size() < worker.window * bytesForEachSlot / bytes;
  };
  bool holdsSuspect = !worker.held.empty() && worker.held.begin()->second.losses > 0;
  while (!holdsSuspect && !worker.isDismissed && suspects.empty() && hasRoom())
    tasks.push_back(handOver(waiting, worker));
  worker.lowWater = tasks.empty() ? 0 : worker.held.size() / 2;
  return tasks;
}

std::optional<Batch::Task> Batch::take(WorkerId id) {
  std::unique_lock lock(mutex);
  while (!over() && workers.contains(id)) {
    Worker &worker = workers.at(id);
    while (!worker.missed.empty()) {
      auto entry = worker.held.find(worker.missed.front());
      worker.missed.pop_front();
      if (entry == worker.held.end())
        continue;
      Task task = entry->second.task;
      task.wasMissed = true;
      return task;
    }
    if (worker.isDismissed && worker.held.empty())
      break;
    if (std::deque<Entry> *queue = queueFor(worker))
      return handOver(*queue, worker);
    std::shared_ptr(worker.mayTake)->wait(lock);
  }
  return std::nullopt;
}

void Batch::finish(WorkerId id, v1::TaskResult result) {
  std::scoped_lock lock(mutex);
  Worker &worker = workers.at(id);
  auto entry = worker.held.extract(result.id());
  if (!entry)
    return;
  worker.mayTake->notify_all();
  if (result.status() == v1::NO_BITCODE && entry.mapped().task.discovered)
    result.set_status(v1::SKIPPED);
  deliver(std::move(result));
}

void Batch::miss(WorkerId id, uint32_t task) {
  std::scoped_lock lock(mutex);
  Worker &worker = workers.at(id);
  if (worker.missed.size() < worker.held.size())
    worker.missed.push_back(task);
  worker.mayTake->notify_all();
}

void Batch::dismiss(WorkerId id) {
  std::scoped_lock lock(mutex);
  if (auto worker = workers.find(id); worker != workers.end())
    worker->second.isDismissed = true;
  wakeAll();
}

v1::Activity::Batch Batch::describe() const {
  std::scoped_lock lock(mutex);
  v1::Activity::Batch out;
  out.set_engine(batchOptions.engine());
  out.set_engine_build(firstAnalyst ? firstAnalyst->engine_build() : batchOptions.engine_build());
  out.set_modules_waiting(waiting.size() + suspects.size());
  out.set_modules_held(unfinished - out.modules_waiting());
  out.set_modules_done(added - unfinished);
  out.set_workers(
      std::ranges::count_if(workers, [](const auto &each) { return !each.second.isDismissed; }));
  return out;
}

void Batch::describe(WorkerId id, v1::Activity::Worker &out) const {
  std::scoped_lock lock(mutex);
  if (auto worker = workers.find(id); worker != workers.end()) {
    out.set_modules_held(worker->second.held.size());
    out.set_modules_done(worker->second.tasksTaken - out.modules_held());
  }
}

bool Batch::leave(WorkerId id, const std::optional<v1::LastWords> &lastWords) {
  std::scoped_lock lock(mutex);
  Worker worker = std::move(workers.extract(id).mapped());
  worker.mayTake->notify_all();
  bool timedOut = lastWords && lastWords->status() == v1::TIMED_OUT;
  for (auto &[task, entry] : worker.held) {
    // A crash may come from another module's damage to the heap, and memory is shared. Time is not.
    bool alone = entry.losses > 0 || worker.tasksTaken == 1;
    ++entry.losses;
    bool guilty = timedOut    ? lastWords->task() == task
                  : lastWords ? alone
                              : entry.losses >= silentLossesToBlame;
    if (guilty)
      deliver(failedResult(task, lastWords));
    else if (timedOut)
      waiting.push_front({std::move(entry.task)});
    else
      suspects.push_back(std::move(entry));
  }
  if (worker.seat) {
    ++seats[*worker.seat].left;
    seats[*worker.seat].worked += worker.tasksTaken > 0;
  }
  if (!begun && workers.empty())
    firstAnalyst.reset();
  wakeAll();
  attendanceChanged.notify_all();
  return !worker.held.empty();
}

void Batch::deliver(v1::TaskResult result) {
  resultBytes += result.answers().size();
  results.push_back(std::move(result));
  --unfinished;
  if (over() || results.size() == 1 || results.size() >= mostUncollectedResults / 2)
    resultsChanged.notify_all();
  if (over()) {
    wakeAll();
    attendanceChanged.notify_all();
  }
}

void Batch::wakeAll() {
  workChanged.notify_all();
  for (const auto &[id, worker] : workers)
    worker.mayTake->notify_all();
}

Batch::Attendance Batch::attendance(const Attendance &known, std::chrono::milliseconds patience,
                                    uint32_t seat) {
  std::unique_lock lock(mutex);
  Attendance &now = seats[seat];
  attendanceChanged.wait_for(lock, patience, [&] {
    now.over = over();
    return now != known;
  });
  return now;
}

bool Batch::awaitTasks(size_t count) {
  std::unique_lock lock(mutex);
  workChanged.wait(lock, [&] { return over() || added > count; });
  return !over();
}

bool Batch::isOver() const {
  std::scoped_lock lock(mutex);
  return over();
}

} // namespace scevtrack::server
