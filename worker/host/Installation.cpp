#include "worker/host/Installation.h"

#include "proto/wire/Error.h"
#include "worker/host/Files.h"

namespace scevtrack::host {

namespace fs = std::filesystem;

fs::path privateFolder() {
  return fs::read_symlink("/proc/self/exe").parent_path().parent_path() / "lib" / "scevtrack";
}

fs::path homeFolder() {
  if (fs::path own = variable("SCEVTRACK_HOME"); !own.empty())
    return own;
  if (fs::path data = variable("XDG_DATA_HOME"); data.is_absolute())
    return data / "scevtrack";
  if (fs::path user = variable("HOME"); !user.empty())
    return user / ".local/share/scevtrack";
  throw Error(Error::InvalidArgument, "HOME is not set; set it or SCEVTRACK_HOME");
}

fs::path cacheFolder() {
  if (!variable("SCEVTRACK_HOME").empty())
    return homeFolder() / "cache";
  if (fs::path cache = variable("XDG_CACHE_HOME"); cache.is_absolute())
    return cache / "scevtrack";
  if (fs::path user = variable("HOME"); !user.empty())
    return user / ".cache/scevtrack";
  return {};
}

} // namespace scevtrack::host
