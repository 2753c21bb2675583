#include "clients/cli/input/Git.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Process.h"

#include <absl/strings/str_split.h>

namespace scevtrack::cli {
namespace {

/// The server keeps them, so runs that are fewer commits apart leave no gap in its graph.
constexpr const char *ancestorsSent = "--max-count=5000";

host::Command git(const std::string &repository, std::vector<std::string> words) {
  words.insert(words.begin(), {"git", "--no-optional-locks", "-C", repository});
  return host::Command(std::move(words));
}

std::optional<std::string> tryGit(const std::string &repository, std::vector<std::string> words) {
  if (!host::findProgram("git"))
    return std::nullopt;
  host::Finished finished = host::execute(git(repository, std::move(words)));
  return finished.status == 0 ? std::optional(finished.output) : std::nullopt;
}

} // namespace

void describeCommit(const std::string &repository, v1::StartRunRequest &request) {
  auto ask = [&](std::vector<std::string> words) {
    return host::outputOf(git(repository, std::move(words)), "cannot read the repository");
  };
  ask({"rev-parse", "--git-dir"});
  v1::RunLabels &labels = *request.mutable_labels();
  std::string revision = labels.commit().empty() ? "HEAD" : labels.commit();
  std::optional<std::string> hash = resolveRevision(repository, revision);
  if (!hash)
    throw Error(Error::InvalidArgument, "git knows no commit '{}'", revision);

  for (const auto &line :
       absl::StrSplit(ask({"rev-list", "--parents", ancestorsSent, *hash, "--"}), '\n')) {
    std::vector<std::string> names = absl::StrSplit(line, ' ');
    v1::Commit &commit = *request.add_ancestry();
    commit.set_name(names[0]);
    commit.mutable_parents()->Add(names.begin() + 1, names.end());
  }
  bool dirty =
      labels.commit().empty() && !ask({"status", "--porcelain", "--untracked-files=no"}).empty();
  labels.set_commit(dirty ? *hash + "-dirty" : *hash);

  const v1::Commit &own = request.ancestry(0);
  if (labels.parent().empty())
    labels.set_parent(dirty ? *hash : own.parents().empty() ? "" : own.parents(0));
  else
    labels.set_parent(resolveRevision(repository, labels.parent()).value_or(labels.parent()));
  if (labels.date().empty() && !dirty)
    labels.set_date(ask({"log", "-1", "--no-show-signature", "--format=%cI", *hash, "--"}));
  std::string reference =
      tryGit(repository, {"rev-parse", "--symbolic-full-name", revision}).value_or("");
  if (std::string_view heads = "refs/heads/";
      labels.branch().empty() && reference.starts_with(heads))
    labels.set_branch(toUtf8(reference.substr(heads.size())));
}

std::optional<std::string> resolveRevision(const std::string &repository,
                                           const std::string &revision) {
  if (revision.starts_with('-') || revision.starts_with('^'))
    return std::nullopt;
  return tryGit(repository, {"rev-parse", "--verify", "--quiet", revision + "^{commit}"});
}

std::optional<std::filesystem::path> workTreeOf(const std::filesystem::path &folder) {
  return tryGit(folder, {"rev-parse", "--show-toplevel"});
}

} // namespace scevtrack::cli
