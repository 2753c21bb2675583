// llvm-reduce runs a program for each candidate. Ours only passes the file's name through a FIFO,
// since starting LLVM each time would take ten times as long as the test itself.
#include "clients/cli/reduce/Shrinking.h"

#include "clients/cli/Interrupt.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <climits>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

/// Once this process is gone, it fails each candidate, so that the reducer does not wait for ever.
constexpr const char *relay =
    R"(kill -0 {} && printf %s "$1" > ask && read -r status < answer && exit "$status")";

/// Both ends, so that neither side blocks in opening it.
int openFifo(const fs::path &path) {
  fs::remove(path);
  return mkfifo(path.c_str(), S_IRUSR | S_IWUSR) == 0 ? open(path.c_str(), O_RDWR | O_CLOEXEC) : -1;
}

} // namespace

std::string shrink(const Tools &tools, const fs::path &scratch, const std::string &module,
                   const std::function<bool(const std::string &)> &isInteresting) {
  host::Descriptor ask(openFifo(scratch / "ask"));
  host::Descriptor answer(openFifo(scratch / "answer"));
  host::Descriptor log(
      open((scratch / "log").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, S_IRUSR | S_IWUSR));
  host::writeFile(scratch / "input.ll", module);
  host::writeFile(scratch / "relay", fmt::format(relay, getpid()));
  host::Command command = tools.command(
      "llvm-reduce", {"--test=/bin/sh", "--test-arg=relay", "-o", "reduced.ll", "input.ll"});
  command.folder = scratch;
  command.variables.push_back("TMPDIR=" + scratch.string());
  host::Process reducer(command, log.get(), log.get());

  // Its own result is lost if it crashes, which it can on odd IR.
  std::string best;
  std::optional<int> status;
  while (!interrupted() && !(status = reducer.poll())) {
    constexpr int patienceInMilliseconds = 20;
    if (pollfd request{ask.get(), POLLIN, 0}; poll(&request, 1, patienceInMilliseconds) <= 0)
      continue;
    std::array<char, PATH_MAX> name{};
    if (read(ask.get(), name.data(), name.size() - 1) <= 0)
      continue;
    std::string candidate = host::readFile(scratch / name.data());
    bool holds = isInteresting(candidate);
    if (holds)
      best = std::move(candidate);
    if (write(answer.get(), holds ? "0\n" : "1\n", 2) != 2)
      throw Error(Error::Internal, "cannot answer llvm-reduce");
  }
  if (best.empty() && !interrupted())
    throw Error(Error::FailedPrecondition, "llvm-reduce failed with status {}: {}",
                status.value_or(0), log.contents());
  return best.empty() ? module : best;
}

} // namespace scevtrack::cli
