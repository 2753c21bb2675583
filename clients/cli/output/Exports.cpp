#include "clients/cli/output/Exports.h"

#include "clients/cli/output/Text.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Json.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>
#include <google/protobuf/struct.pb.h>

#include <cmath>

namespace scevtrack::cli {
namespace {

using google::protobuf::Value;
using Cells = std::vector<std::string>;

std::string csvRow(Cells cells) {
  for (std::string &cell : cells) {
    cell = inert(cell);
    if (size_t first = cell.find_first_not_of(' ');
        first != std::string::npos &&
        std::string_view("=+-@").find(cell[first]) != std::string_view::npos)
      cell.insert(0, 1, '\'');
    // Some spreadsheets split at semicolons.
    if (cell.find_first_of(",;\" ") != std::string::npos)
      cell = '"' + absl::StrReplaceAll(cell, {{"\"", "\"\""}}) + '"';
  }
  return fmt::format("{}\r\n", fmt::join(cells, ","));
}

Cells operator+(Cells left, const Cells &right) {
  left.insert(left.end(), right.begin(), right.end());
  return left;
}

std::string unlessZero(uint32_t number) { return number == 0 ? "" : std::to_string(number); }

Cells placeColumns() {
  return {"path", "function", "demangled", "loop_id", "header", "depth", "file", "line"};
}

Cells placeCells(const std::string &path, const std::string &function, const std::string &demangled,
                 const v1::LoopResult &loop) {
  return {path,          function,
          demangled,     loop.id(),
          loop.header(), unlessZero(loop.depth()),
          loop.file(),   unlessZero(loop.line())};
}

Cells answerColumns(const std::string &prefix) {
  Cells columns{"exact", "constant_max", "symbolic_max", "trip_multiple", "predicated", "reason"};
  for (std::string &column : columns)
    column.insert(0, prefix);
  return columns;
}

Cells answerCells(const v1::LoopResult &loop) {
  return {loop.exact(),
          loop.constant_max(),
          loop.symbolic_max(),
          unlessZero(loop.trip_multiple()),
          loop.predicated().count(),
          loop.reason()};
}

Value &member(Value &object, const std::string &key) {
  return (*object.mutable_struct_value()->mutable_fields())[key];
}

/// LNT keeps 256 characters of a name. A longer one ends in a digest, to stay distinct.
std::string fitted(const std::string &name) {
  constexpr size_t longest = 256;
  constexpr size_t digits = 16;
  return name.size() <= longest
             ? name
             : shortened(name, longest - digits) + toHex(sha256(name)).substr(0, digits);
}

std::map<std::string, const v1::Totals *> benchmarksOf(const v1::Report &report) {
  const v1::Run &run = report.run();
  std::string corpus =
      fmt::format("scevtrack/{}/{}", run.options().engine(), run.labels().corpus());
  std::map<std::string, const v1::Totals *> benchmarks{{fitted(corpus), &report.totals()}};
  if (report.projects_size() > 1)
    for (const v1::Report::Project &project : report.projects())
      benchmarks[fitted(corpus + '/' + project.name())] = &project.totals();
  return benchmarks;
}

} // namespace

std::string loopsCsvHeader() { return csvRow(placeColumns() + answerColumns("")); }

std::string loopsAsCsv(const v1::ModuleResult &module) {
  std::string rows;
  for (const v1::FunctionResult &function : module.functions())
    for (const v1::LoopResult &loop : function.loops())
      rows += csvRow(placeCells(module.path(), function.name(), function.demangled(), loop) +
                     answerCells(loop));
  return rows;
}

std::string changesAsCsv(const v1::Comparison &comparison) {
  std::string rows = csvRow(placeColumns() + Cells{"direction", "verdicts", "waived"} +
                            answerColumns("base_") + answerColumns("new_"));
  for (const v1::Change &change : comparison.changes())
    rows += csvRow(placeCells(change.path(), change.function(), change.demangled(),
                              change.has_new_() ? change.new_() : change.base()) +
                   Cells{v1::Direction_Name(change.direction()),
                         fmt::to_string(fmt::join(change.verdicts(), " ")),
                         fmt::to_string(fmt::join(change.waived(), " "))} +
                   answerCells(change.base()) + answerCells(change.new_()));
  return rows;
}

std::string asLntReport(const v1::Report &report, const std::string &order) {
  const v1::Run &run = report.run();
  std::string time = run.labels().date().substr(0, run.labels().date().find('Z'));
  std::string digits = time;
  std::erase_if(digits, [](char c) { return !absl::ascii_isdigit(c); });

  Value root;
  member(root, "format_version").set_string_value("2");
  const std::string &host = run.analyst().host();
  member(member(root, "machine"), "name")
      .set_string_value(fitted(host.empty() ? "scevtrack" : host));
  for (const auto &[key, text] :
       std::map<std::string, std::string>{{"start_time", time},
                                          {"end_time", time},
                                          {"llvm_project_revision", order.empty() ? digits : order},
                                          {"commit", run.labels().commit()},
                                          {"branch", run.labels().branch()},
                                          {"engine_version", run.analyst().engine_version()}})
    member(member(root, "run"), key).set_string_value(text);
  // LNT refuses a metric that its suite lacks.
  for (const auto &[name, totals] : benchmarksOf(report)) {
    Value &test = *member(root, "tests").mutable_list_value()->add_values();
    member(test, "name").set_string_value(name);
    member(test, "compile_time").set_number_value(totals->analysis_seconds());
    member(test, "compile_status").set_number_value(totals->failed_modules() > 0 ? 1 : 0);
    if (run.options().pipeline().empty())
      member(test, "score").set_number_value(totals->exact());
  }
  return toJson(root) + '\n';
}

std::string asBencherMetrics(const v1::Report &report, unsigned version) {
  Value root;
  for (const auto &[name, totals] : benchmarksOf(report)) {
    Value &benchmark = member(root, name);
    Value &measures = version == 0
                          ? benchmark
                          : member(*benchmark.mutable_list_value()->add_values(), "measures");
    auto add = [&](const char *measure, double value) {
      member(member(measures, measure), "value").set_number_value(value);
    };
    // Bencher's own measure, in nanoseconds.
    add("latency", std::round(totals->analysis_seconds() * 1e9));
    if (totals->has_instructions())
      add("instructions", static_cast<double>(totals->instructions()));
    add("failed-modules", totals->failed_modules());
    if (!report.run().options().pipeline().empty())
      continue;
    add("loops", totals->loops());
    add("exact-loops", totals->exact());
    add("bounded-loops", totals->bounded());
    add("recurrences", totals->recurrences());
  }
  return toJson(root) + '\n';
}

} // namespace scevtrack::cli
