#include "clients/cli/output/Answers.h"

#include "clients/cli/output/Text.h"
#include "proto/answers/Answers.h"
#include "proto/wire/CommitNames.h"
#include "proto/wire/Totals.h"

#include <fmt/format.h>

#include <span>

namespace scevtrack::cli {
namespace {

void printLoop(const v1::LoopResult &loop, std::span<const v1::ValueResult *const> values) {
  constexpr uint32_t deepestIndent = 16;
  std::string indent(2 * (1 + size_t{std::min(loop.depth(), deepestIndent)}), ' ');
  auto field = [&](std::string_view name, const std::string &text) {
    printLine("{}  {:<14}{}", indent, name, text);
  };
  printLine("{}{}", indent, describeLoop(loop));
  field("exact", describeExact(loop));
  if (loop.has_predicated())
    field("predicated", describePredicated(loop));
  field("constant max", orUnknown(loop.constant_max()));
  if (loop.symbolic_max_hash() != loop.exact_hash())
    field("symbolic max", orUnknown(loop.symbolic_max()));
  if (loop.trip_multiple() > 1)
    field("trip multiple", std::to_string(loop.trip_multiple()));
  for (const v1::ExitResult &exit : loop.exits())
    field("exit", fmt::format("%{}: {}", exit.block(), orUnknown(exit.exact())));
  for (const v1::ValueResult *value : values)
    printLine("{}  %{} = {}", indent, value->name(), describeValue(*value));
}

void printShares(std::string_view title,
                 const google::protobuf::RepeatedPtrField<v1::PipelineResult::Share> &all) {
  constexpr size_t shown = 10;
  std::vector<v1::PipelineResult::Share> shares(all.begin(), all.end());
  std::ranges::stable_sort(shares, std::greater(), [](const v1::PipelineResult::Share &share) {
    return std::pair(share.instructions(), share.nanoseconds());
  });
  std::vector<std::vector<std::string>> rows;
  for (const auto &share : std::span(shares).first(std::min(shown, shares.size())))
    rows.push_back(
        {"", describeCost(secondsOf(share.nanoseconds()), share.instructions()), share.name()});
  if (!rows.empty())
    printLine("  {}", title);
  printTable("<><", rows);
}

} // namespace

std::string orUnknown(const std::string &answer) { return answer.empty() ? "unknown" : answer; }

std::string describeLoop(const v1::LoopResult &loop) {
  std::string text = "loop %" + loop.header();
  if (loop.has_file())
    text += " at " + loop.file();
  if (loop.has_line())
    text += ':' + std::to_string(loop.line());
  return text;
}

std::string describeExact(const v1::LoopResult &loop) {
  if (loop.has_exact())
    return loop.exact();
  return fmt::format("unknown ({}{}{})", loop.reason(), loop.has_blame() ? ": %" : "",
                     loop.blame());
}

std::string describePredicated(const v1::LoopResult &loop) {
  if (!loop.has_predicated())
    return "none";
  return fmt::format("{} if {}", loop.predicated().count(),
                     fmt::join(loop.predicated().conditions(), " and "));
}

std::string describeValue(const v1::ValueResult &value) {
  return fmt::format("{}  U: {}  S: {}", value.expression(), value.unsigned_range(),
                     value.signed_range());
}

std::string describeStatus(const v1::ModuleResult &module) {
  return v1::Status_Name(module.status()) + (module.has_error() ? ": " + module.error() : "");
}

std::string describeRun(const v1::Run &run) {
  return fmt::format("#{} {} ({}: {})", run.id(), shortCommit(run), run.options().engine(),
                     orUnknown(run.analyst().engine_version()));
}

std::string idOf(const v1::Run &run) { return fmt::format("#{}", run.id()); }

std::string shortCommit(const v1::Run &run) {
  HashName name = splitHash(run.labels().commit());
  return name.isWhole() ? fmt::format("{:.12}{}", name.digits, name.suffix) : run.labels().commit();
}

std::string describeCost(double seconds, uint64_t instructions) {
  return instructions > 0 ? counted(instructions, "instruction") : duration(seconds);
}

std::string describeOptions(const v1::Options &options) {
  std::string words;
  if (options.passes() != (options.pipeline().empty() ? answers::defaultPasses : ""))
    words += " --passes=" + shellWord(options.passes());
  if (!options.pipeline().empty())
    words += " --pipeline=" + shellWord(options.pipeline());
  if (options.verify_scev())
    words += " --verify-scev";
  for (const std::string &option : options.llvm_options())
    words += " --llvm-option=" + shellWord(option);
  return words;
}

void printModule(const v1::ModuleResult &module, bool withCosts) {
  auto costOf = [](const auto &part) {
    return ": " + describeCost(part.analysis_seconds(), part.instructions());
  };
  if (module.has_pipeline()) {
    printLine("{}{}", module.path(), costOf(module));
    printLine("  output {}", module.pipeline().output_hash());
    printShares("costliest passes", module.pipeline().passes());
    printShares("costliest functions", module.pipeline().functions());
    return;
  }
  printLine("{}{}", module.path(),
            module.functions().empty() ? ": no loops"
            : withCosts                ? costOf(module)
                                       : "");
  for (const v1::FunctionResult &function : module.functions()) {
    printLine("  {}{}", function.has_demangled() ? function.demangled() : function.name(),
              withCosts ? costOf(function) : "");
    std::map<std::string_view, std::vector<const v1::ValueResult *>> valuesByLoop;
    for (const v1::ValueResult &value : function.values())
      valuesByLoop[value.loop()].push_back(&value);
    for (const v1::LoopResult &loop : function.loops())
      printLoop(loop, valuesByLoop[loop.header()]);
  }
}

void noteSkipped(size_t count) {
  if (count > 0)
    printNote(fmt::format("skipped {} without bitcode", counted(count, "object file")));
}

} // namespace scevtrack::cli
