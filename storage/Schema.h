// The tables, as the steps that build them. docs/storage.md describes the result.
#pragma once

#include <SQLiteCpp/Database.h>

#include <span>

namespace scevtrack::storage {

/// Step N takes a database from format N to format N + 1. Released steps never change.
using Migrations = std::span<const char *const>;

Migrations migrations();

/// 0 for an empty database. Throws for another program's, or for a format beyond `known`.
size_t formatOf(SQLite::Database &connection, Migrations known = migrations());

/// Applies the steps that the database lacks. Requires a write transaction.
void migrate(SQLite::Database &connection, Migrations steps);

} // namespace scevtrack::storage
