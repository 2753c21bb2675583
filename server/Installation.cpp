#include "server/Installation.h"

#include "proto/wire/Error.h"

#include <fmt/format.h>

#include <set>

namespace scevtrack::server {
namespace {

std::filesystem::path privateFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" /
         "scevtrack";
}

} // namespace

std::filesystem::path workerProgram() { return privateFolder() / "scevtrack-worker"; }

std::filesystem::path engineLibrary(const std::string &name) {
  // The name comes from a client, so it is looked up and never made part of a path.
  std::set<std::string> names;
  for (const auto &file : std::filesystem::directory_iterator(privateFolder() / "engines")) {
    if (file.path().stem() == name)
      return file.path();
    names.insert(file.path().stem());
  }
  throw Error(Error::InvalidArgument, "there is no engine '{}'; the engines are: {}", name,
              fmt::join(names, ", "));
}

} // namespace scevtrack::server
