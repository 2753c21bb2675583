#include "server/Uploads.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "server/Validation.h"
#include "storage/Modules.h"

#include <future>

namespace scevtrack::server {

v1::UploadSummary receiveModules(storage::Database &database,
                                 const std::function<bool(v1::Upload &)> &read) {
  constexpr size_t bytesPerTransaction = 4 * limits::mebibyte;
  v1::UploadSummary summary;
  std::vector<v1::Upload> uploads;
  size_t bytes = 0;
  // One transaction is written while the next is received.
  std::future<void> written = std::async(std::launch::deferred, [] {});
  for (v1::Upload upload; read(upload);) {
    checkContent(upload.content());
    if (sha256(upload.content()) != upload.digest())
      throw Error(Error::InvalidArgument, "an upload does not match its SHA-256 digest");
    summary.set_modules(summary.modules() + 1);
    bytes += upload.SpaceUsedLong();
    uploads.push_back(std::exchange(upload, {}));
    if (bytes < bytesPerTransaction)
      continue;
    written.get();
    written = std::async(std::launch::async, [&database, full = std::exchange(uploads, {})] {
      storage::addModules(database, full);
    });
    bytes = 0;
  }
  written.get();
  storage::addModules(database, uploads);
  return summary;
}

} // namespace scevtrack::server
