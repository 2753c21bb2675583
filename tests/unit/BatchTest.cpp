#include "server/dispatch/Batch.h"

#include <gtest/gtest.h>

#include <future>

namespace scevtrack::server {
namespace {

using namespace std::chrono_literals;

struct BatchTest : testing::Test {
  Batch batch{v1::Options()};

  void fill(uint32_t tasks) {
    for (uint32_t id = 0; id < tasks; ++id)
      batch.add({id, false, {}});
    batch.close();
  }
  Batch::WorkerId join() { return batch.join({}).value_or(-1); }
  int take(Batch::WorkerId worker) {
    std::optional<Batch::Task> task = batch.take(worker);
    return task ? static_cast<int>(task->id) : -1;
  }
  void finish(Batch::WorkerId worker, uint32_t task) {
    v1::TaskResult result;
    result.set_id(task);
    result.set_status(v1::OK);
    batch.finish(worker, result);
  }
  static v1::LastWords lastWords(v1::Status status, uint32_t task) {
    v1::LastWords words;
    words.set_status(status);
    words.set_task(task);
    return words;
  }
  /// Expects that `worker` gets nothing until `release` has run, and returns what it gets then.
  int takeOnlyAfter(Batch::WorkerId worker, const std::function<void()> &release) {
    std::future<int> next = std::async(std::launch::async, [&] { return take(worker); });
    EXPECT_EQ(next.wait_for(50ms), std::future_status::timeout);
    release();
    return next.get();
  }
  void loseWorkerWithTwoTasks(const v1::LastWords &words) {
    fill(2);
    Batch::WorkerId worker = join();
    take(worker);
    take(worker);
    batch.leave(worker, words);
  }
  std::string outcomes() {
    std::string all;
    for (const v1::TaskResult &result : batch.collect())
      all += std::to_string(result.id()) + '=' + v1::Status_Name(result.status()) + ' ';
    return all;
  }
};

TEST_F(BatchTest, AWorkerHoldsOnlyAFewTasks) {
  fill(10);
  Batch::WorkerId worker = join();
  for (int task = 0; task < 4; ++task)
    EXPECT_EQ(take(worker), task);
  EXPECT_EQ(takeOnlyAfter(worker, [&] { finish(worker, 2); }), 4);
}

TEST_F(BatchTest, SmallTasksGoInBursts) {
  for (uint32_t id = 0; id < 100; ++id)
    batch.add({.id = id, .load = {}, .bytes = 100});
  Batch::WorkerId worker = join();
  take(worker);
  EXPECT_EQ(batch.takeMore(worker).size(), 31);
  for (uint32_t id = 0; id < 16; ++id)
    finish(worker, id);
  EXPECT_EQ(takeOnlyAfter(worker, [&] { finish(worker, 16); }), 32);
}

TEST_F(BatchTest, LargeTasksAreLeftForOtherWorkers) {
  for (uint32_t id = 0; id < 10; ++id)
    batch.add({.id = id, .load = {}, .bytes = 1 << 20});
  Batch::WorkerId worker = join();
  take(worker);
  EXPECT_TRUE(batch.takeMore(worker).empty());
  take(worker);
  EXPECT_EQ(takeOnlyAfter(worker, [&] { finish(worker, 0); }), 2);
}

TEST_F(BatchTest, AModuleIsDividedOnlyIfThreadsWouldIdle) {
  for (uint32_t id = 0; id < 3; ++id)
    batch.add({.id = id, .load = {}, .bytes = 1 << 20});
  Batch::WorkerId worker = join();
  join();
  for (bool staysWhole : {true, false})
    EXPECT_EQ(batch.take(worker).value_or(Batch::Task()).staysWhole, staysWhole);
}

TEST_F(BatchTest, ADismissedWorkerFinishesWhatItHolds) {
  fill(3);
  Batch::WorkerId worker = join();
  take(worker);
  batch.dismiss(worker);
  batch.miss(worker, 0);
  EXPECT_EQ(take(worker), 0);
  EXPECT_EQ(takeOnlyAfter(worker, [&] { finish(worker, 0); }), -1);
  EXPECT_FALSE(batch.leave(worker, std::nullopt));
}

TEST_F(BatchTest, WorkStopsWhileResultsPileUp) {
  fill(600);
  Batch::WorkerId worker = join();
  for (int task = 0; task < 512; ++task)
    finish(worker, take(worker));
  EXPECT_EQ(takeOnlyAfter(worker, [&] { batch.collect(); }), 512);
}

TEST_F(BatchTest, OnlyACrashAloneIsBlamed) {
  loseWorkerWithTwoTasks(lastWords(v1::CRASHED, 0));

  Batch::WorkerId second = join();
  EXPECT_EQ(take(second), 0);
  EXPECT_EQ(takeOnlyAfter(second, [&] { finish(second, 0); }), 1);
  batch.leave(second, lastWords(v1::CRASHED, 1));
  EXPECT_EQ(outcomes(), "0=OK 1=CRASHED ");
  EXPECT_EQ(outcomes(), "");
}

TEST_F(BatchTest, ATimeOutIsNotWaitedForTwice) {
  loseWorkerWithTwoTasks(lastWords(v1::TIMED_OUT, 1));
  Batch::WorkerId second = join();
  finish(second, take(second));
  EXPECT_EQ(outcomes(), "1=TIMED_OUT 0=OK ");
}

TEST_F(BatchTest, SilentDeathsAreBlamedOnlyWhenTheyRepeat) {
  fill(1);
  for (int death = 0; death < 3; ++death) {
    Batch::WorkerId worker = join();
    EXPECT_EQ(take(worker), 0);
    batch.leave(worker, std::nullopt);
  }
  EXPECT_EQ(outcomes(), "0=CRASHED ");
}

TEST_F(BatchTest, AResultCountsOnce) {
  fill(2);
  Batch::WorkerId worker = join();
  take(worker);
  finish(worker, 0);
  finish(worker, 0);
  finish(worker, 1);
  EXPECT_EQ(outcomes(), "0=OK ");
  EXPECT_FALSE(batch.isOver());
}

TEST_F(BatchTest, OneBatchHasOneEngineBuild) {
  v1::Hello hello;
  hello.mutable_analyst()->set_engine_version("1");
  EXPECT_TRUE(batch.join(hello));
  hello.mutable_analyst()->set_engine_version("2");
  EXPECT_FALSE(batch.join(hello));
}

TEST_F(BatchTest, AnEngineThatIsRebuiltInMidRunFailsTheBatch) {
  fill(2);
  Batch::WorkerId first = join();
  take(first);
  batch.leave(first, std::nullopt);
  v1::Hello hello;
  hello.set_batch(1);
  hello.mutable_analyst()->set_engine_build("other");
  EXPECT_FALSE(batch.join(hello));
  EXPECT_THROW(batch.collect(), Error);
}

TEST_F(BatchTest, WorkersOnSeveralHostsLeaveNoHost) {
  v1::Hello hello;
  for (const char *host : {"a", "b", "a"}) {
    hello.mutable_analyst()->set_host(host);
    EXPECT_TRUE(batch.join(hello));
  }
  EXPECT_EQ(batch.analyst().host(), "");
}

} // namespace
} // namespace scevtrack::server
