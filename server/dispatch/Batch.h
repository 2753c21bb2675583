// Modules that are to be analysed with the same options, and who holds which.
//
// The owner adds tasks and collects results. Workers join, take tasks and finish them. Each task
// gets exactly one result, whatever becomes of the workers:
//
// - A worker holds only a few tasks more than it can run, and gets none while the owner is behind
//   with its results, so memory does not grow with the batch.
// - The tasks of a lost worker become suspects. A suspect runs alone, so that if the worker dies
//   again, it is clear who is to blame.
#pragma once

#include "proto/wire/Error.h"
#include "scevtrack/v1/operations.pb.h"
#include "scevtrack/v1/worker.pb.h"

#include <chrono>
#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <span>

namespace scevtrack::server {

/// Thread-safe.
class Batch {
public:
  using WorkerId = uint32_t;

  struct Task {
    uint32_t id = 0;
    /// See ModuleEntry.discovered.
    bool discovered = false;
    /// Gives the content each time that the task is handed out. Never called under a lock.
    std::function<std::string()> load;
    std::vector<v1::Task::Loop> focus = {};
    /// Of the content, if it is worth a worker's keeping.
    std::string digest = {};
    /// The build of the engine that had the module in its last run, if an abridged copy would do.
    std::string knownTo = {};
    /// Of the content, if that says how long the task takes.
    std::optional<size_t> bytes = {};
    /// Set when it is handed out: the other threads have enough to do until it is done.
    bool staysWhole = false;
    /// Set by `take` for a task that the worker has asked for again.
    bool wasMissed = false;
  };

  /// A private batch takes only the workers that were started for it.
  /// One that continues the work of `analyst` takes only its like.
  explicit Batch(v1::Options options, bool isPrivate = false,
                 std::optional<v1::Analyst> analyst = {})
      : batchOptions(std::move(options)), isPrivate(isPrivate), begun(analyst),
        firstAnalyst(std::move(analyst)) {}

  const v1::Options &options() const { return batchOptions; }

  // For the owner.

  /// Tasks are handed out in the order of these calls.
  void add(Task task) { addAll({&task, 1}); }
  /// At once, so that no worker sees only some. Moves from them.
  void addAll(std::span<Task> tasks);
  /// Adds a result that needs no worker.
  void settle(v1::TaskResult result);
  /// No more will be added.
  void close();
  /// Waits for results, then up to `linger` for more. Returns none when the batch is complete.
  /// Throws the error of `abort`.
  std::vector<v1::TaskResult> collect(std::chrono::milliseconds linger = {});
  /// Ends the batch early. Only the first call counts.
  void abort(const Error &error);
  /// As the first worker described itself.
  v1::Analyst analyst() const;

  // For workers.

  /// Refuses a worker that lacks the meter, or whose engine differs from the batch's or from the
  /// first worker's. Refusing one that was started for the batch aborts the batch.
  std::optional<WorkerId> join(const v1::Hello &hello);
  /// Waits until the worker should have another task. Returns none once the batch is over, the
  /// worker has left, or it has been dismissed and holds nothing.
  std::optional<Task> take(WorkerId id);
  /// Quick tasks to send along with the one just taken, since a message costs as much as a small
  /// module. Never waits.
  std::vector<Task> takeMore(WorkerId id);
  /// Ignores a result for a task that the worker does not hold.
  void finish(WorkerId id, v1::TaskResult result);
  /// Has `take` give a task that the worker holds once more.
  void miss(WorkerId id, uint32_t task);
  /// Takes back the worker's tasks.
  /// Returns whether it held any.
  bool leave(WorkerId id, const std::optional<v1::LastWords> &lastWords);

  // For whoever shares workers out.

  /// Whether `join` would take the worker.
  bool wouldTake(const v1::Hello &hello) const;
  /// The worker gets no new tasks.
  void dismiss(WorkerId id);
  /// Leaves the run unset.
  v1::Activity::Batch describe() const;
  void describe(WorkerId id, v1::Activity::Worker &out) const;

  // For whoever starts this batch's own workers.

  struct Attendance {
    unsigned joined = 0;
    unsigned left = 0;
    /// Those that left after they had taken a task.
    unsigned worked = 0;
    bool over = false;

    bool operator==(const Attendance &) const = default;
  };
  /// Counts only workers that were started for this seat. Waits up to `patience` for a change.
  Attendance attendance(const Attendance &known, std::chrono::milliseconds patience,
                        uint32_t seat = 0);
  /// Waits until more than `count` tasks have been added. False if the batch ends first.
  bool awaitTasks(size_t count);
  bool isOver() const;

private:
  struct Entry {
    Task task;
    /// How often a worker was lost while it held the task.
    unsigned losses = 0;
  };
  struct Worker {
    unsigned jobs = 0;
    size_t window = 0;
    /// For one that was started for this batch.
    std::optional<uint32_t> seat;
    size_t tasksTaken = 0;
    /// It gets more when it holds fewer than this.
    size_t lowWater = 0;
    std::map<uint32_t, Entry> held;
    std::deque<uint32_t> missed;
    bool isDismissed = false;
    /// Its own, so that a result wakes one feeder of many. It outlives a worker that leaves.
    std::shared_ptr<std::condition_variable> mayTake = std::make_shared<std::condition_variable>();
  };

  bool over() const { return failure || (closed && unfinished == 0); }
  bool isOpenTo(const v1::Hello &hello) const;
  const char *objectionTo(const v1::Hello &hello) const;
  bool backlogged() const;
  std::deque<Entry> *queueFor(const Worker &worker);
  bool hasWorkBeside(size_t bytes) const;
  Task handOver(std::deque<Entry> &queue, Worker &worker);
  void deliver(v1::TaskResult result);
  void wakeAll();

  const v1::Options batchOptions;
  const bool isPrivate;
  mutable std::mutex mutex;
  std::condition_variable workChanged;
  std::condition_variable resultsChanged;
  std::condition_variable attendanceChanged;

  std::deque<Entry> waiting;
  std::deque<Entry> suspects;
  std::map<WorkerId, Worker> workers;
  WorkerId nextWorker = 0;
  size_t added = 0;
  size_t unfinished = 0;
  bool begun = false;
  bool closed = false;
  std::optional<Error> failure;
  std::optional<v1::Analyst> firstAnalyst;
  std::map<uint32_t, Attendance> seats;

  std::vector<v1::TaskResult> results;
  size_t resultBytes = 0;
};

} // namespace scevtrack::server
