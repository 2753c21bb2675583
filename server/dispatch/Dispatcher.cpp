#include "server/dispatch/Dispatcher.h"

#include "server/Log.h"
#include "server/dispatch/Staff.h"
#include "worker/host/Installation.h"

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

constexpr size_t mostBatches = 256;
/// Batches beyond these wait their turn. More than one, so that a long run does not hold up a
/// quick question.
constexpr unsigned mostLocalWorkers = 4;
constexpr auto balancingInterval = 100ms;
/// A move costs a new process, so a turn must be much longer than starting one takes.
constexpr auto turn = 2s;

Error stoppingError() { return {Error::Unavailable, "the server is stopping"}; }

} // namespace

Dispatcher::Dispatcher(Endpoint home, unsigned localJobs, bool isShared)
    : home(std::move(home)), localJobs(localJobs) {
  if (isShared)
    balancer = std::jthread([this](const std::stop_token &stop) {
      for (std::unique_lock lock(mutex);
           !changed.wait_for(lock, stop, balancingInterval, [&] { return stop.stop_requested(); });)
        rebalance();
    });
}

Dispatcher::Posting::Posting(Dispatcher &dispatcher, v1::Options options, PostingTerms terms)
    : dispatcher(dispatcher) {
  bool isStaffed = terms.isPrivate || dispatcher.hasOwnWorkerFor(options);
  posted = std::make_shared<Batch>(std::move(options), terms.isPrivate, std::move(terms.analyst));
  std::scoped_lock lock(dispatcher.mutex);
  if (dispatcher.stopping)
    throw stoppingError();
  if (dispatcher.batches.size() >= mostBatches)
    throw Error(Error::ResourceExhausted, "the server is already at work on {} requests",
                mostBatches);
  id = ++dispatcher.lastId;
  dispatcher.batches.emplace(id, Listing{posted});
  dispatcher.changed.notify_all();
  if (isStaffed)
    supervisor = std::jthread([this, isPrivate = terms.isPrivate] {
      this->dispatcher.supervise(*posted, id, isPrivate);
    });
}

Dispatcher::Posting::~Posting() {
  posted->abort(Error(Error::Cancelled, "cancelled"));
  std::scoped_lock lock(dispatcher.mutex);
  dispatcher.batches.erase(id);
  dispatcher.changed.notify_all();
}

void Dispatcher::Posting::setRun(uint32_t runId) {
  std::scoped_lock lock(dispatcher.mutex);
  dispatcher.batches.at(id).run = runId;
}

bool Dispatcher::hasOwnWorkerFor(const v1::Options &options) {
  const std::string &wanted = options.engine_build();
  if (localJobs == 0)
    return false;
  try {
    host::EngineFiles engine = host::readyEngine(options.engine());
    return wanted.empty() || !isShared() || host::buildOf(engine.library) == wanted;
  } catch (const Error &) {
    std::scoped_lock lock(mutex);
    auto hasEngine = [&](const Visitor &visitor) {
      return visitor.hello.engine() == options.engine();
    };
    if (!isShared() || (wanted.empty() && std::ranges::none_of(visitors, hasEngine)))
      throw;
    return false;
  }
}

void Dispatcher::supervise(Batch &batch, uint64_t id, bool isPrivate) {
  std::unique_lock lock(mutex);
  changed.wait(lock,
               [&] { return isPrivate || batch.isOver() || localWorkers < mostLocalWorkers; });
  if (batch.isOver())
    return;
  localWorkers += !isPrivate;
  lock.unlock();
  const v1::Options &options = batch.options();
  host::WorkerSpec spec{home, options.engine(), options.meter(),
                        std::clamp(options.jobs(), 1U, localJobs)};
  spec.batch = id;
  spec.cache = host::cacheFolder();
  staff(batch, spec);
  lock.lock();
  localWorkers -= !isPrivate;
  changed.notify_all();
}

std::vector<uint64_t> Dispatcher::choicesFor(const v1::Hello &hello) const {
  if (hello.batch() != 0)
    return batches.contains(hello.batch()) ? std::vector{hello.batch()} : std::vector<uint64_t>();
  std::multimap<std::pair<uint32_t, Clock::time_point>, uint64_t> byNeed;
  for (const auto &[id, listing] : batches)
    if ((hello.run() == 0 || hello.run() == listing.run) && listing.batch->wouldTake(hello))
      if (v1::Activity::Batch state = listing.batch->describe(); state.modules_waiting() > 0)
        byNeed.emplace(std::pair(state.workers(), listing.served), id);
  std::vector<uint64_t> ids;
  ids.reserve(byNeed.size());
  for (const auto &[need, id] : byNeed)
    ids.push_back(id);
  return ids;
}

/// Whether work for the worker may yet come.
bool Dispatcher::isAwaited(const v1::Hello &hello) const {
  return hello.batch() == 0 &&
         (hello.run() == 0 || std::ranges::any_of(batches, [&](const auto &each) {
            return each.second.run == hello.run() && each.second.batch->wouldTake(hello);
          }));
}

void Dispatcher::rebalance() {
  // Tasks arrive without a word to the workers that wait.
  changed.notify_all();
  std::map<uint64_t, uint32_t> promised;
  for (Visitor &visitor : visitors) {
    if (batches.size() < 2 || !visitor.batch || visitor.isMoving || visitor.hello.batch() != 0)
      continue;
    std::vector<uint64_t> choices = choicesFor(visitor.hello);
    std::erase(choices, visitor.batchId);
    if (choices.empty())
      continue;
    v1::Activity::Batch own = visitor.batch->describe();
    uint32_t theirs = batches.at(choices[0]).batch->describe().workers() + promised[choices[0]];
    bool hasHadTurn = Clock::now() - visitor.joined > turn;
    if (theirs + 1 < own.workers() || (hasHadTurn && (theirs == 0 || own.modules_waiting() == 0))) {
      visitor.isMoving = true;
      visitor.batch->dismiss(visitor.id);
      ++promised[choices[0]];
    }
  }
}

Dispatcher::Visit::Visit(Dispatcher &dispatcher, const v1::Hello &hello,
                         const std::function<bool()> &stillWanted)
    : dispatcher(dispatcher) {
  Clock::time_point deadline = hello.patience_seconds() == 0
                                   ? Clock::time_point::max()
                                   : Clock::now() + std::chrono::seconds(hello.patience_seconds());
  std::unique_lock lock(dispatcher.mutex);
  visitor = dispatcher.visitors.insert(dispatcher.visitors.end(), {hello});
  for (; !dispatcher.stopping; dispatcher.changed.wait(lock)) {
    for (uint64_t id : dispatcher.choicesFor(hello))
      if (Listing &listing = dispatcher.batches.at(id);
          std::optional<Batch::WorkerId> worker = listing.batch->join(hello)) {
        listing.served = Clock::now();
        *visitor = {hello, listing.batch, id, *worker, listing.served};
        return;
      }
    if (!dispatcher.isShared() || !dispatcher.isAwaited(hello) || Clock::now() > deadline ||
        !stillWanted())
      return;
  }
  dispatcher.visitors.erase(visitor);
  throw stoppingError();
}

Dispatcher::Visit::~Visit() {
  std::scoped_lock lock(dispatcher.mutex);
  dispatcher.visitors.erase(visitor);
}

void Dispatcher::Visit::finish(v1::TaskResult result) {
  v1::Status status = result.status();
  batch()->finish(worker(), std::move(result));
  std::scoped_lock lock(dispatcher.mutex);
  ++dispatcher.outcomes[status];
}

void Dispatcher::Visit::leave(const std::optional<v1::LastWords> &lastWords) {
  bool wasOver = batch()->isOver();
  if (!batch()->leave(worker(), lastWords) || wasOver)
    return;
  log(Level::Warning, "worker_lost",
      {.host = hello().analyst().host(), .message = lastWords ? lastWords->error() : ""});
  std::scoped_lock lock(dispatcher.mutex);
  ++dispatcher.workersLost;
}

void Dispatcher::describe(v1::Activity &activity) {
  std::scoped_lock lock(mutex);
  for (const auto &[id, listing] : batches) {
    v1::Activity::Batch &out = *activity.add_batches() = listing.batch->describe();
    if (listing.run != 0)
      out.set_run(listing.run);
  }
  for (const Visitor &visitor : visitors) {
    v1::Activity::Worker &out = *activity.add_workers();
    out.set_engine(visitor.hello.engine());
    *out.mutable_analyst() = visitor.hello.analyst();
    out.set_jobs(visitor.hello.jobs());
    out.set_local(visitor.hello.batch() != 0);
    out.set_idle(!visitor.batch);
    if (visitor.batch)
      visitor.batch->describe(visitor.id, out);
    if (auto listing = batches.find(visitor.batchId);
        listing != batches.end() && listing->second.run != 0)
      out.set_run(listing->second.run);
  }
  for (auto [status, modules] : outcomes)
    (*activity.mutable_modules())[v1::Status_Name(status)] = modules;
  activity.set_workers_lost(workersLost);
}

void Dispatcher::stop() {
  std::scoped_lock lock(mutex);
  stopping = true;
  for (const auto &[id, listing] : batches)
    listing.batch->abort(stoppingError());
  changed.notify_all();
}

} // namespace scevtrack::server
