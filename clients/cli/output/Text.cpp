#include "clients/cli/output/Text.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <google/protobuf/util/json_util.h>
#include <utf8/unchecked.h>

namespace scevtrack::cli {
namespace {

size_t margin = 0;

bool isControl(uint32_t c) {
  bool reordersText = (c >= 0x202a && c <= 0x202e) || (c >= 0x2066 && c <= 0x2069);
  return c < 0x20 || (c >= 0x7f && c < 0xa0) || reordersText;
}

} // namespace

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

void setMargin(size_t spaces) { margin = spaces; }

void printInertLine(std::string_view line) {
  fmt::print("{:{}}{}\n", "", line.empty() ? 0 : margin, inert(line));
}

void printNote(std::string_view message) {
  std::fflush(stdout);
  const char *lead = "scevtrack: ";
  for (const auto &line : absl::StrSplit(std::string(message), '\n'))
    fmt::print(stderr, "{}{}\n", std::exchange(lead, "    "), inert({line.data(), line.size()}));
}

void printJson(const google::protobuf::Message &message) {
  google::protobuf::util::JsonPrintOptions style;
  style.preserve_proto_field_names = true;
  style.always_print_primitive_fields = true;
  std::string json;
  if (auto status = MessageToJsonString(message, &json, style); !status.ok())
    throw Error(Error::Internal, "cannot print JSON: {}", status.ToString());
  fmt::print("{}\n", json);
}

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

std::string shellWord(std::string_view text) {
  auto isPlain = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("-_./:=,+@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain))
    return std::string(text);
  return '\'' + absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}) + '\'';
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
