// The modules that a machine's workers have been sent, in files named by their digests.
//
// A file is checked each time that it is read. So many processes can share the folder without
// locks, and one that is killed leaves nothing to clean up.
#pragma once

#include <filesystem>
#include <optional>

namespace scevtrack::host {

class ModuleCache {
public:
  explicit ModuleCache(std::filesystem::path folder) : folder(std::move(folder)) {}

  std::optional<std::string> find(const std::string &digest) const;
  /// Does nothing if the file cannot be written.
  void keep(const std::string &content) const;
  /// Removes the modules that were used longest ago, until the rest fit.
  void trim(uintmax_t bytes) const;

private:
  std::filesystem::path folder;
};

} // namespace scevtrack::host
