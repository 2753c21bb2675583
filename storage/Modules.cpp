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
    Query select(connection, R"sql(
      WITH last AS MATERIALIZED (
        SELECT id, engine_build FROM runs
        WHERE id < ?1 AND state = 'COMPLETE' AND engine = (SELECT engine FROM runs WHERE id = ?1)
          AND corpus = (SELECT corpus FROM runs WHERE id = ?1)
        ORDER BY id DESC LIMIT 1
      )
      SELECT position, module_id, digest, size, discovered,
             iif(module_id IN (SELECT module_id FROM results WHERE run_id = (SELECT id FROM last) AND status = 'OK'),
                 (SELECT engine_build FROM last), '') AS last_build
      FROM results JOIN modules INDEXED BY module_heads ON modules.id = module_id
      WHERE run_id = ?1 AND status = 'PENDING' ORDER BY size DESC, position)sql");
    for (select.with(runId); select.step();)
      pending.push_back({select["position"].getUInt(), select["module_id"].getInt64(),
                         select["digest"].getString(), select["size"].getUInt(),
                         select["discovered"].getInt() != 0, select["last_build"].getString()});
  });
  return pending;
}

} // namespace scevtrack::storage
