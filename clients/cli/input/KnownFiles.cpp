#include "clients/cli/input/KnownFiles.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"

#include <absl/strings/escaping.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <linux/magic.h>
#include <sys/statfs.h>

#include <map>

namespace scevtrack::cli {
namespace {

/// Longer than the tick of any of these file systems.
constexpr time_t secondsToSettle = 2;

bool keepsFaithfulTimes(const std::filesystem::path &file) {
  struct statfs system{};
  return statfs(file.c_str(), &system) == 0 &&
         (system.f_type == EXT4_SUPER_MAGIC || system.f_type == XFS_SUPER_MAGIC ||
          system.f_type == BTRFS_SUPER_MAGIC);
}

std::string identityOf(const struct stat &status) {
  return fmt::format("{} {} {}", status.st_dev, status.st_ino, host::stampOf(status));
}

} // namespace

KnownFiles::KnownFiles(const Corpus &corpus)
    : corpus(corpus),
      cache(host::cacheFolder(), host::ModuleCache::defaultMebibytes * limits::mebibyte),
      key("digests-" + toHex(sha256(corpus.root.native()))), saved(cache.find(key).value_or("")) {
  // Each line has an identity, a tab and a digest.
  const std::map<absl::string_view, absl::string_view> known =
      absl::StrSplit(saved, absl::ByAnyChar("\t\n"), absl::SkipEmpty());

  const time_t settled = std::time(nullptr) - secondsToSettle;
  std::map<dev_t, bool> isFaithful;
  for (const InputFile &file : corpus.files) {
    Record &record = records.emplace_back();
    struct stat status{};
    if (stat(file.path.c_str(), &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_ctime >= settled)
      continue;
    if (!isFaithful.contains(status.st_dev))
      isFaithful[status.st_dev] = keepsFaithfulTimes(file.path);
    if (!isFaithful[status.st_dev])
      continue;
    record.identity = identityOf(status);
    if (auto found = known.find(record.identity); found != known.end())
      record.digest = absl::HexStringToBytes(found->second);
  }
}

void KnownFiles::note(size_t file, const std::string &digest) {
  if (records[file].identity.empty())
    return;
  // Another file may have taken its name meanwhile.
  struct stat status{};
  bool isSame = stat(corpus.files[file].path.c_str(), &status) == 0 &&
                identityOf(status) == records[file].identity;
  records[file].digest = isSame ? digest : "";
}

void KnownFiles::save() {
  std::string lines;
  for (const Record &record : records)
    if (!record.identity.empty() && !record.digest.empty())
      lines += record.identity + '\t' + toHex(record.digest) + '\n';
  if (!lines.empty() && lines != saved)
    cache.keep(key, lines);
}

} // namespace scevtrack::cli
