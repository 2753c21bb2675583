// Modules, stored by content.
#pragma once

#include "scevtrack/v1/api.pb.h"
#include "storage/Database.h"

#include <span>

namespace scevtrack::storage {

v1::Digests missingModules(Database &database, const v1::Digests &digests);

/// Requires digests that match their content. Modules that are already stored are left alone.
void addModules(Database &database, std::span<const v1::Upload> uploads);

std::string moduleContent(Database &database, int64_t moduleId);

struct PendingModule {
  uint32_t position;
  int64_t moduleId;
  std::string digest;
  size_t bytes;
  bool discovered;
  /// The build of the last complete run with this run's engine and corpus, if that analysed the
  /// module.
  std::string lastBuild;
};

/// Those of a run that have no result. Largest first.
std::vector<PendingModule> pendingModules(Database &database, uint32_t runId);

} // namespace scevtrack::storage
