// What a machine keeps of modules: whole ones from other machines, abridged ones, and digests.
//
// A file starts with the digest of its rest, and is checked each time that it is read. So many
// processes can share the folder without locks, and one that is killed leaves nothing to clean up.
#pragma once

#include <filesystem>
#include <mutex>
#include <optional>

namespace scevtrack::host {

/// Thread-safe.
class ModuleCache {
public:
  static constexpr uint32_t defaultMebibytes = 4096;

  /// With an empty folder, it keeps nothing.
  ModuleCache(std::filesystem::path folder, uintmax_t bytes)
      : folder(std::move(folder)), bytes(bytes) {}

  /// A key is letters, digits and dashes.
  std::optional<std::string> find(const std::string &key) const;
  /// Does nothing if the file cannot be written. The first call makes room, by removing what was
  /// used longest ago.
  void keep(const std::string &key, std::string_view content);

private:
  void trim() const;

  const std::filesystem::path folder;
  const uintmax_t bytes;
  std::once_flag trimmed;
};

} // namespace scevtrack::host
