#include "clients/cli/Client.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Comparison.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"

#include <fmt/format.h>

namespace scevtrack::cli {
namespace {

using Field = google::protobuf::FieldDescriptor;

/// A count in Totals, or null for the cost.
const Field *figureNamed(const std::string &name) {
  std::vector<std::string> names{"cost"};
  for (int i = 0; i < v1::Totals::descriptor()->field_count(); ++i)
    if (const Field *field = v1::Totals::descriptor()->field(i);
        field->type() == Field::TYPE_UINT32) {
      if (field->name() == name)
        return field;
      names.push_back(field->name());
    }
  if (name != "cost")
    throw Error(Error::InvalidArgument, "there is no figure '{}'; the figures are: {}", name,
                fmt::join(names, ", "));
  return nullptr;
}

/// The figure, and its step.
std::pair<std::string, std::string> describeFigure(const v1::Point &point, const Field *figure) {
  const v1::Step &step = point.step();
  if (!figure)
    return {describeCost(point.totals().analysis_seconds(), point.totals().instructions()),
            point.has_step() ? relativeChange(step.cost().base(), step.cost().new_()) + ' ' +
                                   v1::Cost::Verdict_Name(step.cost().verdict())
                             : ""};
  int64_t now = v1::Totals::GetReflection()->GetUInt32(point.totals(), figure);
  int64_t before = v1::Totals::GetReflection()->GetUInt32(step.base_totals(), figure);
  return {grouped(now), point.has_step() && now != before ? fmt::format("{:+}", now - before) : ""};
}

void printPoints(const v1::History &history, const Field *figure) {
  std::vector<std::vector<std::string>> rows{
      {"run", "commit", "date", figure ? figure->name() : "cost", "step", "", ""}};
  uint32_t above = 0;
  for (const v1::Point &point : history.points()) {
    const v1::Step &step = point.step();
    std::vector<std::string> notes;
    if (point.has_step() && above != 0 && step.base().id() != above)
      notes.push_back("since " + shortCommit(step.base()));
    if (std::string changes = describeSummary(step.summary()); !changes.empty())
      notes.push_back(changes);
    if (auto verdict = step.cost().verdict();
        figure && (verdict == v1::Cost::REGRESSED || verdict == v1::Cost::IMPROVED))
      notes.push_back("cost " + relativeChange(step.cost().base(), step.cost().new_()));
    auto [value, change] = describeFigure(point, figure);
    rows.push_back({idOf(point.run()), shortCommit(point.run()), point.run().labels().date(), value,
                    change, step.failed_on().empty() ? "" : "FAILED",
                    fmt::format("{}", fmt::join(notes, "; "))});
    above = point.run().id();
  }
  printTable("><<>><<", rows);
}

void printLoop(const v1::LoopHistory &loop) {
  printLine("{}: {}: {}", loop.path(), loop.function(), describeLoop(loop.loop()));
  if (loop.events().empty())
    printLine("  unchanged since {}: {}", shortCommit(loop.since()), describeExact(loop.loop()));
  for (const auto &event : loop.events()) {
    printLine("  {}  {}  {}", shortCommit(event.run()), event.run().labels().date(),
              fmt::join(event.change().verdicts(), ", "));
    printLoopChange(event.change());
  }
}

} // namespace

ExitStatus history(const Arguments &arguments) {
  const Field *figure = figureNamed(arguments.figure.empty() ? "exact" : arguments.figure);
  Client client(arguments, Client::Storage::Existing);
  v1::HistoryRequest request;
  if (!arguments.runs.empty())
    request.set_run(client.runName(arguments.runs[0]));
  request.set_engine(arguments.options.engine());
  request.set_corpus(arguments.labels.corpus());
  request.set_branch(arguments.labels.branch());
  if (arguments.limit)
    request.set_limit(*arguments.limit == 0 ? std::numeric_limits<uint32_t>::max()
                                            : *arguments.limit);
  request.set_function(arguments.function);
  request.set_loop(arguments.loop);
  request.set_path_prefix(arguments.pathPrefix);
  request.set_project(arguments.project);
  request.set_values(arguments.values);

  v1::History response = client.call(&Client::Stub::GetHistory, request);
  if (arguments.figure.empty() && !response.points().empty() &&
      !response.points(0).run().options().pipeline().empty())
    figure = nullptr;
  if (arguments.json)
    printJson(response);
  else if (response.loops().empty())
    printPoints(response, figure);
  else
    std::ranges::for_each(response.loops(), printLoop);
  return Success;
}

} // namespace scevtrack::cli
