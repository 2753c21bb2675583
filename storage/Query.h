// A prepared statement that takes its parameters as arguments. Private to storage/.
#pragma once

#include <SQLiteCpp/Database.h>
#include <SQLiteCpp/Statement.h>

#include <concepts>
#include <optional>
#include <string_view>

namespace scevtrack::storage {

/// Bytes to bind as a BLOB; a string binds as TEXT.
struct Blob {
  std::string_view bytes;
};

template <class T> std::optional<T> nullUnless(bool present, const T &value) {
  return present ? std::optional(value) : std::nullopt;
}

class Query {
public:
  Query(SQLite::Database &connection, const std::string &sql) : statement(connection, sql) {}

  /// Starts again with these parameters. The bytes of a Blob must outlive the steps that follow.
  template <class... Parameters> Query &with(const Parameters &...parameters) {
    statement.reset();
    int index = 0;
    (bind(++index, parameters), ...);
    return *this;
  }

  /// Moves to the next row, if there is one.
  bool step() { return statement.executeStep(); }
  SQLite::Column operator[](const char *column) const { return statement.getColumn(column); }

  /// The first column of the first row, if there is one.
  std::optional<int64_t> integer() {
    return step() ? std::optional(statement.getColumn(0).getInt64()) : std::nullopt;
  }

  /// Returns the number of rows changed.
  int execute() { return statement.exec(); }

private:
  void bind(int index, std::integral auto value) {
    statement.bind(index, static_cast<int64_t>(value));
  }
  void bind(int index, const std::string &text) { statement.bind(index, text); }
  void bind(int index, Blob blob) {
    statement.bindNoCopy(index, blob.bytes.data(), static_cast<int>(blob.bytes.size()));
  }
  template <class T> void bind(int index, const std::optional<T> &value) {
    if (value)
      bind(index, *value);
    else
      statement.bind(index);
  }

  SQLite::Statement statement;
};

} // namespace scevtrack::storage
