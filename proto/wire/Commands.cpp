#include "proto/wire/Commands.h"

#include "proto/wire/Statuses.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <fmt/core.h>

#include <algorithm>

namespace scevtrack {
namespace {

std::string nameOf(const v1::Run &run) { return fmt::format("#{}", run.id()); }

v1::Item itemIn(const v1::Run &run, const std::string &path, const std::string &function = "") {
  v1::Item item;
  item.set_run(nameOf(run));
  item.set_path(path);
  item.set_function(function);
  return item;
}

std::string reduceCommand(const std::string &reach, const v1::Item &item) {
  return fmt::format("scevtrack reduce{}{}{}{}{}{} {} {}{}", reach,
                     shellOption("--base", item.base()), shellOption("--function", item.function()),
                     shellOption("--loop", item.header()), shellOption("--verdict", item.verdict()),
                     shellOption("--cause", item.cause()), shellWord(item.run()),
                     item.path().starts_with('-') ? "-- " : "", shellWord(item.path()));
}

/// One that the user asked for, or else one on the count, or else the worst.
const std::string &mainVerdictOf(const v1::Change &change, const std::vector<std::string> &asked) {
  return *std::ranges::max_element(change.verdicts(), {}, [&](const std::string &verdict) {
    return std::pair(std::ranges::count(asked, verdict) > 0,
                     verdict == "conflict" || verdict.starts_with("exact"));
  });
}

} // namespace

std::string shellWord(std::string_view text) {
  auto isPlain = [](char c) {
    return absl::ascii_isalnum(c) ||
           std::string_view("-_./:=,+@").find(c) != std::string_view::npos;
  };
  if (!text.empty() && std::ranges::all_of(text, isPlain))
    return std::string(text);
  return '\'' + absl::StrReplaceAll(std::string(text), {{"'", R"('\'')"}}) + '\'';
}

std::string shellOption(std::string_view name, std::string_view value) {
  return value.empty() ? "" : fmt::format(" {}={}", name, shellWord(value));
}

std::string reduceUnknownLoop(const std::string &reach, const v1::Run &run, const std::string &path,
                              const std::string &function, const std::string &header) {
  v1::Item item = itemIn(run, path, function);
  item.set_header(header);
  return reduceCommand(reach, item);
}

void addCommand(const std::string &reach, const v1::Run &base, const v1::Run &next,
                v1::Change &change, const std::vector<std::string> &asked) {
  v1::Item item = itemIn(next, change.path(), change.function());
  if (change.reducible() && change.has_base() && change.has_new_()) {
    item.set_base(nameOf(base));
    item.set_header(change.new_().header());
    item.set_verdict(mainVerdictOf(change, asked));
  } else if (!blamesEngine(change.new_module().status())) {
    return;
  }
  change.set_command(reduceCommand(reach, item));
}

void addCommands(const std::string &reach, const v1::Run &run, v1::CheckReport &report) {
  for (v1::CheckReport::Group &group : *report.mutable_groups())
    for (v1::Finding &finding : *group.mutable_findings()) {
      v1::Item item = itemIn(run, finding.path(), finding.function());
      item.set_cause(finding.cause());
      finding.set_command(reduceCommand(reach, item));
    }
}

void addCommands(const std::string &reach, v1::Report &report) {
  for (v1::ModuleResult &module : *report.mutable_failures())
    if (blamesEngine(module.status()))
      module.set_command(reduceCommand(reach, itemIn(report.run(), module.path())));
  for (v1::Report::Cluster &cluster : *report.mutable_clusters())
    cluster.set_command(reduceUnknownLoop(reach, report.run(), cluster.path(), cluster.function(),
                                          cluster.example().header()));
  if (report.has_check())
    addCommands(reach, report.run(), *report.mutable_check());
}

void addCommands(const std::string &reach, v1::Comparison &comparison,
                 const std::vector<std::string> &asked) {
  for (v1::Change &change : *comparison.mutable_changes())
    addCommand(reach, comparison.base(), comparison.new_(), change, asked);
  if (comparison.has_check())
    addCommands(reach, comparison.new_(), *comparison.mutable_check());
}

} // namespace scevtrack
