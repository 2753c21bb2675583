// A claim is a lock on one byte of the database's folder. Closing a second descriptor of the file
// itself would drop SQLite's own locks. A folder takes only shared locks, so each claimant locks
// first and then looks for another: two that race may both lose, but never both win.
#include "storage/Claim.h"

#include "proto/wire/Error.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

namespace scevtrack::storage {

Claim::Claim(const Database &database, uint32_t runId)
    : folder(open(database.file().parent_path().c_str(), O_RDONLY | O_CLOEXEC)) {
  if (folder < 0)
    throw Error(Error::Internal, "cannot open the database's folder: {}",
                std::generic_category().message(errno));
  struct stat file{};
  stat(database.file().c_str(), &file);
  offset = static_cast<off_t>((file.st_ino % std::numeric_limits<int32_t>::max()) << 32 | runId);
}

// Closing alone would leave the lock with a child that is being started, and has the descriptor.
Claim::~Claim() {
  struct flock lock{F_UNLCK, SEEK_SET, offset, 1, 0};
  fcntl(folder, F_OFD_SETLK, &lock);
  close(folder);
}

bool Claim::hasRival() const {
  struct flock lock{F_WRLCK, SEEK_SET, offset, 1, 0};
  return fcntl(folder, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}

std::shared_ptr<Claim> Claim::take(const Database &database, uint32_t runId) {
  auto claim = std::make_shared<Claim>(database, runId);
  struct flock lock{F_RDLCK, SEEK_SET, claim->offset, 1, 0};
  if (fcntl(claim->folder, F_OFD_SETLK, &lock) != 0)
    throw Error(Error::Internal, "cannot lock the database's folder: {}",
                std::generic_category().message(errno));
  return claim->hasRival() ? nullptr : claim;
}

bool Claim::isTaken(const Database &database, uint32_t runId) {
  return Claim(database, runId).hasRival();
}

} // namespace scevtrack::storage
