#include "worker/host/Process.h"

#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <csignal>

namespace scevtrack::host {
namespace {

std::vector<char *> nullTerminated(std::vector<std::string> &words) {
  std::vector<char *> pointers;
  pointers.reserve(words.size() + 1);
  for (std::string &word : words)
    pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

std::vector<std::string> environmentWith(const std::vector<std::string> &variables) {
  std::vector<std::string> all = variables;
  for (char **each = environ; *each; ++each) {
    std::string_view inherited = *each;
    std::string_view prefix = inherited.substr(0, inherited.find('=') + 1);
    if (std::ranges::none_of(variables, [&](auto &own) { return own.starts_with(prefix); }))
      all.emplace_back(inherited);
  }
  return all;
}

} // namespace

Process::Process(Command command, int output, int errors) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  for (auto [source, stream] : {std::pair(output, STDOUT_FILENO), std::pair(errors, STDERR_FILENO)})
    if (source < 0)
      posix_spawn_file_actions_addopen(&files, stream, "/dev/null", O_WRONLY, 0);
    else if (source != stream)
      posix_spawn_file_actions_adddup2(&files, source, stream);
  posix_spawn_file_actions_addclosefrom_np(&files, STDERR_FILENO + 1);
  if (!command.folder.empty())
    posix_spawn_file_actions_addchdir_np(&files, command.folder.c_str());
  std::vector<std::string> environment = environmentWith(command.variables);
  int error =
      posix_spawnp(&pid, command.words[0].c_str(), &files, nullptr,
                   nullTerminated(command.words).data(), nullTerminated(environment).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0)
    throw Error(Error::FailedPrecondition, "cannot start {}{}: {}", command.words[0],
                command.folder.empty() ? "" : " in " + command.folder.string(),
                std::generic_category().message(error));
}

Process::~Process() {
  if (!exitStatus)
    kill(pid, SIGKILL);
  wait();
}

std::optional<int> Process::poll() {
  reap(WNOHANG);
  return exitStatus;
}

int Process::wait() {
  while (!exitStatus)
    reap(0);
  return *exitStatus;
}

void Process::reap(int options) {
  if (exitStatus)
    return;
  int status = 0;
  pid_t reaped = waitpid(pid, &status, options);
  if (reaped == pid)
    exitStatus = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  else if (reaped < 0 && errno == ECHILD) // SIGCHLD is ignored, so the status is lost.
    exitStatus = EXIT_FAILURE;
}

Finished execute(const Command &command) {
  Descriptor output(memfd_create("output", MFD_CLOEXEC));
  Descriptor errors(memfd_create("errors", MFD_CLOEXEC));
  Finished finished{Process(command, output.get(), errors.get()).wait(), output.contents(),
                    errors.contents()};
  absl::StripTrailingAsciiWhitespace(&finished.output);
  absl::StripTrailingAsciiWhitespace(&finished.errors);
  return finished;
}

std::string outputOf(const Command &command, std::string_view failure) {
  Finished finished = execute(command);
  if (finished.status != 0)
    throw Error(Error::FailedPrecondition, "{}: {} exited with status {}{}{}", failure,
                command.words[0], finished.status, finished.errors.empty() ? "" : "\n",
                finished.errors);
  return finished.output;
}

std::optional<std::filesystem::path> findProgram(const std::string &name) {
  for (const auto &folder : absl::StrSplit(variable("PATH"), ':', absl::SkipEmpty()))
    if (auto path = std::filesystem::path(std::string(folder)) / name;
        access(path.c_str(), X_OK) == 0 && is_regular_file(path))
      return absolute(path);
  return std::nullopt;
}

} // namespace scevtrack::host
