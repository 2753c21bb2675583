#include "clients/cli/reduce/LitTest.h"

#include "clients/cli/output/Text.h"
#include "proto/answers/Answers.h"
#include "worker/host/Files.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>

namespace scevtrack::cli {
namespace {

using Lines = std::vector<std::string>;

/// Without blank lines, comments and the name of the source.
Lines essentialLines(const std::string &module) {
  Lines lines;
  for (const auto &line : absl::StrSplit(module, '\n', absl::SkipWhitespace()))
    if (!absl::StartsWith(line, ";") && !absl::StartsWith(line, "source_filename"))
      lines.emplace_back(
          absl::StripTrailingAsciiWhitespace(line.substr(0, line.rfind("  ; preds = "))));
  return lines;
}

Lines optArguments(const v1::Witness &witness, const v1::Options &options) {
  std::string passes = options.passes() == answers::defaultPasses ? "" : options.passes();
  std::string last =
      options.pipeline().empty() ? "function(print<scalar-evolution>)" : options.pipeline();
  Lines arguments{"-passes=" + (passes.empty() && options.pipeline().empty()
                                    ? "print<scalar-evolution>"
                                : passes.empty() ? last
                                                 : passes + ',' + last),
                  "-disable-output"};
  // As in the standard query set, the loops are then asked about first.
  if (witness.is_loop())
    arguments.emplace_back("-scalar-evolution-classify-expressions=0");
  if (options.verify_scev())
    arguments.emplace_back("-verify-scev");
  arguments.insert(arguments.end(), options.llvm_options().begin(), options.llvm_options().end());
  return arguments;
}

/// The lines that opt printed about the subject.
Lines checksFor(const v1::Witness &witness, const std::string &printed) {
  Lines checks;
  bool isInFunction = false;
  bool followsSubject = false;
  for (const auto &whole : absl::StrSplit(printed, '\n')) {
    std::string line(absl::StripAsciiWhitespace(whole));
    const char *directive =
        absl::StrContains(line, "[[") || absl::StrContains(line, "{{") ? "{LITERAL}" : "";
    auto add = [&](const char *kind) {
      checks.push_back(fmt::format("; CHECK{}{}: {}", kind, directive,
                                   absl::StrReplaceAll(line, {{"\t\t", " "}})));
    };
    if (line.starts_with("Printing analysis")) {
      isInFunction = line.ends_with("'" + witness.function() + "':");
      if (isInFunction)
        checks.push_back(fmt::format("; CHECK-LABEL: '{}'", witness.function()));
    } else if (std::exchange(followsSubject, false)) {
      add("-NEXT");
    } else if (isInFunction && witness.is_loop() &&
               line.starts_with("Loop " + witness.subject() + ':')) {
      add("");
    } else if (isInFunction && !witness.is_loop() && line.starts_with(witness.subject() + " = ")) {
      add("");
      followsSubject = true;
    }
  }
  return checks;
}

/// Keeps text from the IR from being a directive of lit or FileCheck.
std::string asComment(const std::string &text) {
  return absl::StrReplaceAll(inert(text),
                             {{"RUN:", "RUN :"}, {"CHECK", "check"}, {"XFAIL:", "XFAIL :"}});
}

} // namespace

std::string writeLitTest(const std::string &module, const v1::Witness &witness,
                         const v1::Options &options, const Tools &tools,
                         const std::filesystem::path &scratch) {
  Lines arguments = optArguments(witness, options);
  std::string text = "; RUN: opt";
  for (const std::string &argument : arguments)
    text += ' ' + absl::StrReplaceAll(shellWord(argument), {{"%", "%%"}});
  text += " < %s 2>&1 | FileCheck --allow-empty %s\n";
  if (!witness.subject().empty())
    text = absl::StrReplaceAll(text, {{" --allow-empty", ""}});

  host::writeFile(scratch / "test.ll", module);
  arguments.push_back(scratch / "test.ll");
  host::Finished opt = host::execute(tools.command("opt", arguments));
  if (opt.status != 0)
    text += "; XFAIL: *\n";
  else if (witness.subject().empty())
    printNote("opt itself gets through this module, so the test shows no failure");
  const char *lead = "FIXME:";
  for (const std::string &line : witness.description())
    text += fmt::format("; {} {}\n", std::exchange(lead, "      "), asComment(line));

  Lines checks = checksFor(witness, opt.errors);
  if (checks.empty())
    checks.emplace_back("; CHECK-NOT: Stack dump");
  for (const std::string &line : essentialLines(module)) {
    text += line + '\n';
    if (line.starts_with("define ") &&
        (witness.function().empty() || absl::StrContains(line, witness.function())))
      for (const std::string &check : std::exchange(checks, {}))
        text += check + '\n';
  }
  for (const std::string &check : checks)
    text += check + '\n';
  return text;
}

} // namespace scevtrack::cli
