// Which runs some process is working on. The kernel keeps this, so it is right however a process
// ends.
#pragma once

#include "storage/Database.h"

namespace scevtrack::storage {

/// The sole right to work on a run, among all the processes that share a database.
class Claim {
public:
  /// Null if it is taken.
  static std::shared_ptr<Claim> take(const Database &database, uint32_t runId);
  static bool isTaken(const Database &database, uint32_t runId);

  Claim(const Database &database, uint32_t runId);
  Claim(const Claim &) = delete;
  Claim &operator=(const Claim &) = delete;
  ~Claim();

private:
  bool hasRival() const;

  int folder;
  off_t offset = 0;
};

} // namespace scevtrack::storage
