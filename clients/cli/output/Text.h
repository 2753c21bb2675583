// The pieces that all terminal output is made of.
#pragma once

#include "proto/wire/Commands.h"

#include <fmt/core.h>
#include <google/protobuf/message.h>

#include <functional>
#include <string>
#include <vector>

namespace scevtrack::cli {

/// Escapes control characters, so that a name cannot command the terminal or forge a line.
std::string inert(std::string_view text);

/// Cuts valid UTF-8 to so many bytes, with "..." at its end.
std::string shortened(std::string text, size_t bytes);

inline constexpr size_t longestCodeLine = 300;
/// Makes a block of Markdown code, of limited size, of the lines that `print` writes.
void printAsCode(size_t mostLines, const std::function<void()> &print);
void printInertLine(std::string_view line);

/// Writes one inert line to standard output.
template <class... Args> void printLine(fmt::format_string<Args...> format, Args &&...args) {
  printInertLine(fmt::format(format, std::forward<Args>(args)...));
}

/// Writes an inert message to standard error.
void printNote(std::string_view message);

/// One line, with the schema's own field names.
void printJson(const google::protobuf::Message &message);

/// "12,345"
std::string grouped(uint64_t number);
/// "1 loop", "12,345 loops"
std::string counted(uint64_t number, std::string_view noun);
/// "39.7%", or "-" of nothing.
std::string share(uint64_t part, uint64_t whole);
/// "1.25 s", "3.4 ms"
std::string duration(double seconds);
/// "+0.25%", or nothing where `before` is 0.
std::string relativeChange(double before, double after);

/// `alignment` has '<' or '>' for each column.
void printTable(std::string_view alignment, const std::vector<std::vector<std::string>> &rows);

} // namespace scevtrack::cli
