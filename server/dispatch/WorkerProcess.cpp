#include "server/dispatch/WorkerProcess.h"

#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"
#include "server/Installation.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

namespace scevtrack::server {
namespace {

std::vector<char *> nullTerminated(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

} // namespace

WorkerProcess::WorkerProcess(const WorkerSpec &spec) {
  std::vector<std::string> arguments{workerProgram(),
                                     spec.serverAddress,
                                     spec.engine,
                                     engineLibrary(spec.engine),
                                     std::to_string(spec.jobs),
                                     std::to_string(spec.batch),
                                     std::to_string(getpid())};
  // getenv finds the first of two equal names.
  std::vector<std::string> environment{fmt::format("{}={}", tokenVariable, spec.token)};
  for (char **variable = environ; *variable; ++variable)
    environment.emplace_back(*variable);

  // A pass that prints must not spoil the client's output.
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  int error = posix_spawn(&pid, arguments[0].c_str(), &files, nullptr,
                          nullTerminated(arguments).data(), nullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw Error(Error::Internal, "cannot start {}: {}", arguments[0],
                std::generic_category().message(error));
}

WorkerProcess::~WorkerProcess() {
  if (!exitStatus)
    kill(pid, SIGKILL);
  wait();
}

std::optional<int> WorkerProcess::poll() {
  reap(WNOHANG);
  return exitStatus;
}

int WorkerProcess::wait() {
  while (!exitStatus)
    reap(0);
  return *exitStatus;
}

void WorkerProcess::reap(int options) {
  if (exitStatus)
    return;
  int status = 0;
  pid_t reaped = waitpid(pid, &status, options);
  if (reaped == pid)
    exitStatus = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  else if (reaped < 0 && errno == ECHILD) // SIGCHLD is ignored, so the status is lost.
    exitStatus = EXIT_FAILURE;
}

} // namespace scevtrack::server
