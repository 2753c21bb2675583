#include "storage/Modules.h"

#include "proto/wire/Error.h"
#include "storage/Query.h"

namespace scevtrack::storage {

v1::Digests missingModules(Database &database, const v1::Digests &digests) {
  v1::Digests missing;
  database.read([&](SQLite::Database &connection) {
    Query find(connection, "SELECT id FROM modules WHERE digest = ?");
    for (const std::string &digest : digests.digests())
      if (!find.with(Blob{digest}).step())
        missing.add_digests(digest);
  });
  return missing;
}

void addModules(Database &database, std::span<const v1::Upload> uploads) {
  database.write([&](SQLite::Database &connection) {
    Query insert(connection, "INSERT INTO modules (digest, size, content) VALUES (?, ?, ?) "
                             "ON CONFLICT DO NOTHING");
    for (const v1::Upload &upload : uploads)
      insert.with(Blob{upload.digest()}, upload.content().size(), Blob{upload.content()}).execute();
  });
}

std::string moduleContent(Database &database, int64_t moduleId) {
  std::string content;
  database.read([&](SQLite::Database &connection) {
    Query find(connection, "SELECT content FROM modules WHERE id = ?");
    if (!find.with(moduleId).step())
      throw Error(Error::NotFound, "the module's run has been deleted");
    content = find["content"].getString();
  });
  return content;
}

std::vector<PendingModule> pendingModules(Database &database, uint32_t runId) {
  std::vector<PendingModule> pending;
  database.read([&](SQLite::Database &connection) {
    Query select(connection,
                 "SELECT position, module_id, digest, discovered FROM results "
                 "JOIN modules ON modules.id = module_id "
                 "WHERE run_id = ? AND status = 'PENDING' ORDER BY size DESC, position");
    for (select.with(runId); select.step();)
      pending.push_back({select["position"].getUInt(), select["module_id"].getInt64(),
                         select["digest"].getString(), select["discovered"].getInt() != 0});
  });
  return pending;
}

} // namespace scevtrack::storage
