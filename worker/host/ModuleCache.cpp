#include "worker/host/ModuleCache.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <fstream>
#include <map>

namespace scevtrack::host {
namespace {

namespace fs = std::filesystem;

constexpr const char *suffix = ".scevtrack-module";

} // namespace

std::optional<std::string> ModuleCache::find(const std::string &digest) const try {
  fs::path file = folder / (toHex(digest) + suffix);
  std::string content = readFile(file);
  std::error_code ignored;
  fs::last_write_time(file, fs::file_time_type::clock::now(), ignored);
  return sha256(content) == digest ? std::optional(std::move(content)) : std::nullopt;
} catch (const Error &) {
  return std::nullopt;
}

void ModuleCache::keep(const std::string &content) const {
  std::ofstream(folder / (toHex(sha256(content)) + suffix), std::ios::binary) << content;
}

void ModuleCache::trim(uintmax_t bytes) const {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> byUse;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, error))
    if (entry.path().extension() == suffix)
      byUse.emplace(entry.last_write_time(error), entry);
  uintmax_t total = 0;
  for (const auto &[time, entry] : byUse)
    if (uintmax_t size = entry.file_size(error); !error && (total += size) > bytes)
      fs::remove(entry, error);
}

} // namespace scevtrack::host
