// The `scevtrack reduce` commands that stand beside changes, findings and unknown loops.
//
// `reach` holds the options that lead to the database or the server, each after a space.
#pragma once

#include "scevtrack/v1/comparison.pb.h"

namespace scevtrack {

/// As one word of a shell command.
std::string shellWord(std::string_view text);
/// " --name=value", or nothing for an empty value.
std::string shellOption(std::string_view name, std::string_view value);

/// For a loop without an exact count.
std::string reduceUnknownLoop(const std::string &reach, const v1::Run &run, const std::string &path,
                              const std::string &function, const std::string &header);

// These fill in each `command`. A change is shrunk for a verdict among `asked`, if it has one.
void addCommand(const std::string &reach, const v1::Run &base, const v1::Run &next,
                v1::Change &change, const std::vector<std::string> &asked = {});
void addCommands(const std::string &reach, const v1::Run &run, v1::CheckReport &report);
void addCommands(const std::string &reach, v1::Report &report);
void addCommands(const std::string &reach, v1::Comparison &comparison,
                 const std::vector<std::string> &asked = {});

} // namespace scevtrack
