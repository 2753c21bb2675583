#include "server/Pairing.h"

#include "proto/wire/Limits.h"
#include "proto/wire/Totals.h"
#include "server/compare/Statistics.h"
#include "storage/Modules.h"
#include "storage/Recording.h"
#include "storage/Results.h"
#include "storage/Runs.h"

#include <sched.h>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

// Without a given number of rounds, the width of the interval decides. Its place must not, or
// stopping would favour a verdict.
constexpr unsigned roundsAtLeast = 6;
constexpr double narrowEnough = 0.02;
constexpr auto patience = 30s;

template <class T> using Both = std::array<T, 2>;

/// Combines each time in `to` with its counterpart in `from`. False, with no change, if the two do
/// not list the same things.
bool combineTimes(v1::TaskResult &to, const v1::TaskResult &from, auto combine) {
  if (to.costs().nanoseconds_size() != from.costs().nanoseconds_size() ||
      to.pipeline().passes_size() != from.pipeline().passes_size() ||
      to.pipeline().functions_size() != from.pipeline().functions_size())
    return false;
  for (int i = 0; i < from.costs().nanoseconds_size(); ++i)
    to.mutable_costs()->set_nanoseconds(
        i, combine(to.costs().nanoseconds(i), from.costs().nanoseconds(i)));
  auto combineShares = [&](auto &into, const auto &shares) {
    for (int i = 0; i < shares.size(); ++i)
      into[i].set_nanoseconds(combine(into[i].nanoseconds(), shares[i].nanoseconds()));
  };
  if (from.has_pipeline()) {
    combineShares(*to.mutable_pipeline()->mutable_passes(), from.pipeline().passes());
    combineShares(*to.mutable_pipeline()->mutable_functions(), from.pipeline().functions());
  }
  return true;
}

struct Module {
  uint32_t position;
  int64_t contentId;
  /// The sum over the rounds so far, with each round's total.
  Both<v1::TaskResult> sums = {};
  /// A round failed on it, so it keeps the cost that it had.
  bool spoilt = false;

  void add(size_t side, v1::TaskResult result) {
    uint64_t total = spendingOf(result.costs(), result.pipeline()).nanoseconds;
    spoilt |= result.status() != v1::OK;
    if (sums[side].costs().rounds().empty())
      sums[side] = std::move(result);
    else
      spoilt |= !combineTimes(sums[side], result, std::plus());
    sums[side].mutable_costs()->add_rounds(total);
  }
};

/// Those that cost something in both runs.
std::vector<Module> modulesToTime(storage::Database &database, const Both<PairedRun> &runs) {
  std::map<uint32_t, int> sides;
  std::vector<Module> modules;
  for (const PairedRun &run : runs)
    storage::forEachResult(database, run.id, 0, [&](const storage::StoredResult &result) {
      if (result.module.analysis_seconds() > 0 && ++sides[result.position] == 2)
        modules.push_back({result.position, result.moduleId});
      return true;
    });
  return modules;
}

/// Up to `count` of those that this thread may use, starting with the one that it is on.
std::vector<int> chooseCores(unsigned count) {
  cpu_set_t allowed;
  int current = sched_getcpu();
  if (current < 0 || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
    throw Error(Error::Internal, "cannot learn which cores the server may use");
  std::vector<int> cores;
  for (int i = 0; i < CPU_SETSIZE && cores.size() < count; ++i)
    if (int core = (current + i) % CPU_SETSIZE; CPU_ISSET(core, &allowed))
      cores.push_back(core);
  return cores;
}

class Timing {
public:
  Timing(storage::Database &database, Dispatcher &dispatcher, Both<PairedRun> &runs,
         unsigned wantedRounds)
      : database(database), dispatcher(dispatcher), runs(runs), wantedRounds(wantedRounds),
        modules(modulesToTime(database, runs)) {}

  void run(const std::stop_token &stop) {
    if (modules.empty())
      return;
    std::stop_callback cancel(stop, [&] { abandon(Error(Error::Cancelled, "cancelled")); });
    {
      std::vector<std::jthread> lanes;
      for (int core : chooseCores(runs[1].options.jobs()))
        lanes.emplace_back([this, core] { runLane(core); });
    }
    if (std::scoped_lock lock(mutex); failure)
      throw Error(*failure);
    std::erase_if(modules, [](const Module &module) { return module.spoilt; });
    for (size_t side : {0, 1}) {
      std::vector<v1::TaskResult> means;
      for (Module &module : modules) {
        v1::TaskResult &mean = means.emplace_back(std::move(module.sums[side]));
        combineTimes(mean, mean, [&](uint64_t sum, uint64_t) { return sum / totals.size(); });
      }
      storage::replaceCosts(database, runs[side].id, means);
    }
  }

private:
  void runLane(int core) {
    cpu_set_t only;
    CPU_ZERO(&only);
    CPU_SET(core, &only);
    // The workers inherit this.
    sched_setaffinity(0, sizeof only, &only);
    try {
      while (std::optional<unsigned> round = nextRound())
        runRound(*round);
    } catch (const Error &error) {
      abandon(error);
    } catch (const std::exception &error) {
      abandon(Error(Error::Internal, "{}", error.what()));
    }
  }

  void abandon(const Error &error) {
    if (std::scoped_lock lock(mutex); !failure)
      failure = error;
    abandoned.request_stop();
  }

  std::optional<unsigned> nextRound() {
    std::scoped_lock lock(mutex);
    bool enough = started >= wantedRounds;
    if (wantedRounds == 0) {
      bool late = std::chrono::steady_clock::now() - startTime > patience;
      bool narrow = totals.size() >= roundsAtLeast && ratioInterval(totals).width() < narrowEnough;
      enough = started >= limits::mostRounds || narrow || (late && started >= roundsAtLeast);
    }
    return enough || failure ? std::nullopt : std::optional(started++);
  }

  void runRound(unsigned round) {
    auto post = [&](size_t side) {
      v1::Options options = runs[side].options;
      options.set_jobs(1);
      return Dispatcher::Posting(dispatcher, options, {.isPrivate = true});
    };
    Both<Dispatcher::Posting> postings{post(0), post(1)};
    std::stop_callback cancel(abandoned.get_token(), [&] {
      for (const Dispatcher::Posting &posting : postings)
        posting.batch().abort(Error(Error::Cancelled, "cancelled"));
    });

    std::vector<Both<v1::TaskResult>> results(modules.size());
    for (size_t i = 0; i < modules.size(); ++i) {
      auto content =
          std::make_shared<std::string>(storage::moduleContent(database, modules[i].contentId));
      for (size_t turn : {0, 1}) {
        size_t side = (turn + i + round) % 2;
        Batch &batch = postings[side].batch();
        batch.add({modules[i].position, false, [content] { return *content; }});
        results[i][side] = std::move(batch.collect().front());
        results[i][side].clear_answers();
        results[i][side].mutable_answers()->shrink_to_fit();
      }
    }
    record(std::move(results), {postings[0].batch().analyst(), postings[1].batch().analyst()});
  }

  void record(std::vector<Both<v1::TaskResult>> results, const Both<v1::Analyst> &analysts) {
    std::scoped_lock lock(mutex);
    for (size_t side : {0, 1}) {
      if (analysts[side].engine_build() != runs[side].analyst.engine_build())
        throw Error(Error::FailedPrecondition, "engine '{}' was rebuilt while it was being timed",
                    runs[side].options.engine());
      runs[side].analyst.set_host(analysts[side].host());
    }
    Sample &total = totals.emplace_back();
    for (size_t i = 0; i < modules.size(); ++i) {
      for (size_t side : {0, 1})
        modules[i].add(side, std::move(results[i][side]));
      auto latest = [&](size_t side) {
        return static_cast<double>(*modules[i].sums[side].costs().rounds().rbegin());
      };
      total += {latest(0), latest(1)};
    }
    storage::recordRounds(database, runs[0].id, runs[1].id, totals.size());
  }

  storage::Database &database;
  Dispatcher &dispatcher;
  Both<PairedRun> &runs;
  const unsigned wantedRounds;
  const std::chrono::steady_clock::time_point startTime = std::chrono::steady_clock::now();
  std::stop_source abandoned;

  std::mutex mutex;
  std::vector<Module> modules;
  unsigned started = 0;
  /// One for each finished round.
  std::vector<Sample> totals;
  std::optional<Error> failure;
};

} // namespace

void timeByTurns(storage::Database &database, Dispatcher &dispatcher, Both<PairedRun> &runs,
                 unsigned rounds, const std::stop_token &stop) {
  Timing(database, dispatcher, runs, rounds).run(stop);
}

} // namespace scevtrack::server
