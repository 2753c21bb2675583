#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "storage/Claim.h"
#include "storage/Modules.h"
#include "storage/Recording.h"
#include "storage/Results.h"
#include "storage/Runs.h"
#include "storage/Schema.h"
#include "storage/Upkeep.h"

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <random>
#include <set>

namespace scevtrack::storage {
namespace {

struct StorageTest : testing::Test {
  std::filesystem::path path = testing::TempDir() + "scevtrack-" + std::to_string(getpid()) + ".db";
  std::optional<Database> opened{path};
  Database &database = *opened; // NOLINT(bugprone-unchecked-optional-access)

  ~StorageTest() override {
    opened.reset();
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }

  uint32_t startRun(const std::vector<std::string> &contents) {
    v1::StartRunRequest request;
    for (const std::string &content : contents) {
      v1::Upload upload;
      upload.set_content(content);
      upload.set_digest(sha256(content));
      addModules(database, {&upload, 1});
      v1::ModuleEntry &entry = *request.add_modules();
      entry.set_path(std::to_string(request.modules_size()));
      entry.set_digest(upload.digest());
    }
    return createRun(database, request, "");
  }

  void record(uint32_t run, uint32_t position, const std::string &answers) {
    v1::TaskResult result;
    result.set_id(position);
    result.set_status(v1::OK);
    result.set_answers(answers);
    recordResults(database, run, {&result, 1},
                  [](const v1::TaskResult &) { return v1::ModuleResult(); });
  }

  size_t rowsOf(const std::string &table) {
    size_t rows = 0;
    database.read([&](SQLite::Database &connection) {
      rows = connection.execAndGet("SELECT count(*) FROM " + table).getUInt();
    });
    return rows;
  }
};

TEST_F(StorageTest, PendingModulesComeLargestFirst) {
  std::string order;
  for (const PendingModule &module : pendingModules(database, startRun({"bb", "a", "cccc"})))
    order += moduleContent(database, module.moduleId);
  EXPECT_EQ(order, "ccccbba");
}

TEST_F(StorageTest, ARunCannotBeCompleteWithAModuleMissing) {
  uint32_t run = startRun({"a", "b"});
  record(run, 0, "x");
  record(run, 0, "x");
  EXPECT_THROW(finishRun(database, run, v1::Run::COMPLETE, {}), Error);
  record(run, 1, "x");
  finishRun(database, run, v1::Run::COMPLETE, {});
  EXPECT_EQ(findRun(database, run).value_or(v1::Run()).state(), v1::Run::COMPLETE);
}

TEST_F(StorageTest, RandomRunsAndDeletionsMatchAMap) {
  std::mt19937 random(7); // NOLINT(bugprone-random-generator-seed): tests repeat.
  std::map<uint32_t, std::vector<std::string>> model;
  for (int step = 0; step < 60; ++step) {
    if (!model.empty() && random() % 2 == 0) {
      auto victim = std::next(model.begin(), static_cast<int>(random() % model.size()));
      deleteRuns(database, std::array{victim->first});
      model.erase(victim);
    } else {
      std::vector<std::string> contents(1 + random() % 4);
      for (std::string &content : contents)
        content = std::to_string(random() % 8);
      uint32_t run = startRun(contents);
      for (uint32_t i = 0; i < contents.size(); ++i)
        record(run, i, "about " + contents[i]);
      model[run] = contents;
    }

    std::set<std::string> distinct;
    for (const auto &[run, contents] : model) {
      std::vector<std::string> stored;
      forEachResult(database, run, 0, [&](const StoredResult &result) {
        stored.push_back(moduleContent(database, result.moduleId));
        EXPECT_EQ(packedAnswers(database, result.answersId), "about " + stored.back());
        return true;
      });
      ASSERT_EQ(stored, contents);
      distinct.insert(contents.begin(), contents.end());
    }
    ASSERT_EQ(rowsOf("modules"), distinct.size());
    ASSERT_EQ(rowsOf("answers"), distinct.size());
    ASSERT_EQ(rowsOf("pragma_foreign_key_check"), 0U);
  }
}

TEST_F(StorageTest, AClaimEndsEvenIfAChildHasItsDescriptor) {
  std::shared_ptr<Claim> claim = Claim::take(database, 1);
  pid_t child = fork();
  ASSERT_GE(child, 0);
  if (child == 0)
    _exit(pause());
  EXPECT_FALSE(Claim::take(database, 1));
  EXPECT_TRUE(Claim::isTaken(database, 1));
  claim.reset();
  EXPECT_FALSE(Claim::isTaken(database, 1));
  kill(child, SIGKILL);
  waitpid(child, nullptr, 0);
}

TEST_F(StorageTest, AMigrationKeepsTheDataOrChangesNothing) {
  uint32_t run = startRun({"a"});
  auto migrateWith = [&](const char *step) {
    std::vector<const char *> steps(migrations().begin(), migrations().end());
    steps.push_back(step);
    database.write([&](SQLite::Database &connection) { migrate(connection, steps); });
  };
  EXPECT_THROW(migrateWith("DELETE FROM runs; not SQL"), Error);
  migrateWith("ALTER TABLE runs ADD COLUMN note TEXT");
  EXPECT_TRUE(findRun(database, run));
  // It now belongs to a newer release.
  EXPECT_THROW(Database{path}, Error);
}

} // namespace
} // namespace scevtrack::storage
