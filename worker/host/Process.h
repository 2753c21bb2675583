// Child processes. No command goes through a shell.
#pragma once

#include <sys/types.h>

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace scevtrack::host {

struct Command {
  Command() = default;
  Command(std::initializer_list<std::string> words) : words(words) {}
  explicit Command(std::vector<std::string> words) : words(std::move(words)) {}

  /// The first names the program, which is looked for in PATH unless it has a slash.
  std::vector<std::string> words;
  /// "NAME=VALUE", over this process's environment.
  std::vector<std::string> variables;
  /// Empty for this process's own.
  std::filesystem::path folder;
};

/// The child is killed if it still runs when this object is destroyed.
class Process {
public:
  /// The child's standard output and error are these descriptors; -1 discards. Throws
  /// FailedPrecondition if the program cannot be started.
  Process(Command command, int output, int errors);
  Process(const Process &) = delete;
  Process &operator=(const Process &) = delete;
  ~Process();

  /// The exit status as a shell gives it, or none while the child runs.
  std::optional<int> poll();
  int wait();

private:
  void reap(int options);

  pid_t pid = 0;
  std::optional<int> exitStatus;
};

struct Finished {
  int status;
  // Both without white space at the end.
  std::string output;
  std::string errors;
};

Finished execute(const Command &command);

/// Throws FailedPrecondition, with `failure` and the command's own complaint, unless it succeeds.
std::string outputOf(const Command &command, std::string_view failure);

/// Looks in PATH.
std::optional<std::filesystem::path> findProgram(const std::string &name);

} // namespace scevtrack::host
