#include "worker/host/ModuleCache.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <fstream>
#include <map>

namespace scevtrack::host {
namespace {

namespace fs = std::filesystem;

constexpr const char *suffix = ".scevtrack-module";

} // namespace

std::optional<std::string> ModuleCache::find(const std::string &key) const {
  constexpr size_t digestBytes = 32;
  int descriptor =
      folder.empty() ? -1 : open((folder / (key + suffix)).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0)
    return std::nullopt;
  Descriptor file(descriptor);
  futimens(descriptor, nullptr);
  std::string content = file.contents();
  if (content.size() < digestBytes ||
      !content.starts_with(sha256(std::string_view(content).substr(digestBytes))))
    return std::nullopt;
  content.erase(0, digestBytes);
  return content;
}

void ModuleCache::keep(const std::string &key, std::string_view content) try {
  if (folder.empty())
    return;
  std::call_once(trimmed, [&] {
    makePrivateFolder(folder);
    trim();
  });
  std::ofstream(folder / (key + suffix), std::ios::binary) << sha256(content) << content;
} catch (const Error &) {
  return;
}

void ModuleCache::trim() const {
  std::multimap<fs::file_time_type, fs::directory_entry, std::greater<>> byUse;
  std::error_code error;
  for (const fs::directory_entry &entry : fs::directory_iterator(folder, error))
    if (entry.path().extension() == suffix)
      byUse.emplace(entry.last_write_time(error), entry);
  uintmax_t total = 0;
  for (const auto &[time, entry] : byUse) {
    uintmax_t size = entry.file_size(error);
    total += error ? 0 : size;
    if (total > bytes)
      fs::remove(entry, error);
  }
}

} // namespace scevtrack::host
