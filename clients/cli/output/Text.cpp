#include "clients/cli/output/Text.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Json.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <utf8/unchecked.h>

#include <optional>

namespace scevtrack::cli {
namespace {

/// Inside a block of code, the lines that may still be printed.
std::optional<size_t> linesLeft;

bool isControl(uint32_t c) {
  bool reordersText = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || reordersText;
}

} // namespace

std::string shortened(std::string text, size_t bytes) {
  constexpr std::string_view ellipsis = "...";
  if (text.size() <= bytes)
    return text;
  text.erase(utf8::find_invalid(text.begin(), text.begin() + (bytes - ellipsis.size())),
             text.end());
  return text.append(ellipsis);
}

std::string inert(std::string_view text) {
  std::string valid = toUtf8(text);
  std::string safe;
  for (auto next = valid.begin(); next != valid.end();) {
    auto start = next;
    if (!isControl(utf8::unchecked::next(next)))
      safe.append(start, next);
    else
      for (char byte : std::string_view(start, next))
        safe += fmt::format("\\{:02X}", static_cast<unsigned char>(byte));
  }
  return safe;
}

void printAsCode(size_t mostLines, const std::function<void()> &print) {
  linesLeft = mostLines;
  print();
  linesLeft.reset();
}

void printInertLine(std::string_view line) {
  std::string text = inert(line);
  if (linesLeft == 0)
    return;
  if (linesLeft && --*linesLeft == 0)
    text = "...";
  if (linesLeft && !text.empty())
    text = "    " + shortened(std::move(text), longestCodeLine);
  fmt::print("{}\n", text);
}

void printNote(std::string_view message) {
  std::fflush(stdout);
  const char *lead = "scevtrack: ";
  for (const auto &line : absl::StrSplit(std::string(message), '\n'))
    fmt::print(stderr, "{}{}\n", std::exchange(lead, "    "), inert({line.data(), line.size()}));
}

void printJson(const google::protobuf::Message &message) { fmt::print("{}\n", toJson(message)); }

std::string grouped(uint64_t number) { return fmt::format("{}", fmt::group_digits(number)); }

std::string counted(uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", grouped(number), noun, number == 1 ? "" : "s");
}

std::string share(uint64_t part, uint64_t whole) {
  return whole == 0
             ? "-"
             : fmt::format("{:.1f}%", 100 * static_cast<double>(part) / static_cast<double>(whole));
}

std::string duration(double seconds) {
  return seconds >= 1 ? fmt::format("{:.2f} s", seconds) : fmt::format("{:.1f} ms", 1000 * seconds);
}

std::string relativeChange(double before, double after) {
  return before > 0 ? fmt::format("{:+.2f}%", 100 * (after / before - 1)) : "";
}

void printTable(std::string_view alignment, const std::vector<std::vector<std::string>> &rows) {
  std::vector<size_t> widths(alignment.size());
  for (const auto &row : rows)
    for (size_t column = 0; column < row.size(); ++column) {
      std::string cell = inert(row[column]);
      widths[column] =
          std::max<size_t>(widths[column], utf8::unchecked::distance(cell.begin(), cell.end()));
    }
  for (const auto &row : rows) {
    std::string line;
    for (size_t column = 0; column < row.size(); ++column)
      line += alignment[column] == '<'
                  ? fmt::format("  {:<{}}", inert(row[column]), widths[column])
                  : fmt::format("  {:>{}}", inert(row[column]), widths[column]);
    absl::StripTrailingAsciiWhitespace(&line);
    printInertLine(line);
  }
}

} // namespace scevtrack::cli
