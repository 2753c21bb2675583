#include "clients/cli/Home.h"

#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"
#include "server/Server.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"

#include <fcntl.h>
#include <unistd.h>

#include <fstream>

namespace scevtrack::cli {
namespace {

namespace fs = std::filesystem;

using host::homeFolder;

/// The folder is private, since a database holds all the code that was analysed.
void makeFolderOf(const fs::path &file) {
  host::makePrivateFolder(fs::absolute(file).parent_path());
}

std::string checkedToken(std::string token, const std::string &source) {
  if (token.empty() || !std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; }))
    throw Error(Error::Unauthenticated,
                "no token in {}; `scevtrack serve` writes one, and --token-file names another file",
                source);
  return token;
}

std::string readToken(const fs::path &path) {
  std::string token;
  std::ifstream(path) >> token;
  return checkedToken(token, path);
}

} // namespace

fs::path databasePath(const Arguments &arguments, bool create) {
  fs::path path =
      arguments.database.empty() ? homeFolder() / "scevtrack.db" : fs::path(arguments.database);
  if (create)
    makeFolderOf(path);
  else if (!fs::exists(path))
    throw Error(Error::NotFound, "there is no database at {}; `scevtrack run` creates one",
                path.string());
  return path;
}

fs::path tokenPath(const Arguments &arguments) {
  return arguments.tokenFile.empty() ? homeFolder() / "token" : fs::path(arguments.tokenFile);
}

std::string clientToken(const Arguments &arguments) {
  if (std::string token = host::variable(tokenVariable);
      arguments.tokenFile.empty() && !token.empty())
    return checkedToken(token, tokenVariable);
  return readToken(tokenPath(arguments));
}

std::string serverToken(const Arguments &arguments) {
  fs::path path = tokenPath(arguments);
  makeFolderOf(path);
  if (int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600); file >= 0) {
    dprintf(file, "%s\n", server::newToken().c_str());
    close(file);
  } else if (errno != EEXIST) {
    throw Error(Error::InvalidArgument, "cannot create {}: {}", path.string(),
                std::generic_category().message(errno));
  }
  if ((fs::status(path).permissions() & fs::perms::others_all) != fs::perms::none)
    throw Error(Error::InvalidArgument,
                "any user can read the token in {}; delete the file to get a new one",
                path.string());
  return readToken(path);
}

} // namespace scevtrack::cli
