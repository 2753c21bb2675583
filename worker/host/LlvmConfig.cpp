#include "worker/host/LlvmConfig.h"

#include "proto/wire/Error.h"
#include "worker/host/Process.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include <charconv>

namespace scevtrack::host {
namespace {

constexpr int oldestLlvm = 16;

std::vector<std::string> wordsOf(const std::string &text) {
  return absl::StrSplit(text, absl::ByAnyChar(" \n"), absl::SkipEmpty());
}

/// llvm-config does not quote paths, so a word that is no flag continues the one before.
std::vector<std::string> flagsOf(const std::string &text) {
  std::vector<std::string> flags;
  for (const std::string &word : wordsOf(text))
    if (!word.starts_with('-') && !flags.empty() && flags.back().starts_with("-I"))
      flags.back() += ' ' + word;
    else
      flags.push_back(word);
  return flags;
}

std::vector<std::string> compileFlagsOf(const std::string &cxxflags, bool assertions) {
  std::vector<std::string> flags;
  for (const std::string &flag : flagsOf(cxxflags)) {
    if (flag == "-stdlib=libc++" || flag == "-D_GLIBCXX_DEBUG" ||
        flag == "-D_GLIBCXX_USE_CXX11_ABI=0")
      throw Error(Error::FailedPrecondition,
                  "this LLVM was built with {}, so its standard library does not fit scevtrack's",
                  flag);
    if (!flag.starts_with("-std="))
      flags.push_back(flag);
  }
  // Inline code must be what LLVM itself was compiled with.
  flags.emplace_back(assertions ? "-UNDEBUG" : "-DNDEBUG");
  return flags;
}

} // namespace

LlvmBuild askLlvmConfig(const std::string &llvmConfig, bool linkStatic) {
  auto ask = [&](std::vector<std::string> words) {
    std::string failure = "cannot learn LLVM's " + words[0];
    words.insert(words.begin(), llvmConfig);
    return outputOf(Command(words), failure);
  };
  std::string version = ask({"--version"});
  int major = 0;
  if (std::from_chars(version.data(), version.data() + version.size(), major).ec != std::errc())
    throw Error(Error::FailedPrecondition, "{} is not llvm-config: it gives no version",
                llvmConfig);
  if (major < oldestLlvm)
    throw Error(Error::FailedPrecondition, "LLVM {} is too old; an engine takes {} or newer",
                version, oldestLlvm);

  // No more than `ninja opt` builds.
  std::vector<std::string> components{"passes", "asmparser", "bitreader", "object", "demangle"};
  for (const std::string &target : wordsOf(ask({"--targets-built"})))
    components.push_back(absl::AsciiStrToLower(target) + "codegen");
  auto askOfComponents = [&](std::vector<std::string> words) {
    words.insert(words.end(), components.begin(), components.end());
    return ask(std::move(words));
  };
  std::string mode = linkStatic ? "static" : askOfComponents({"--shared-mode"});
  bool assertions = ask({"--assertion-mode"}) == "ON";

  LlvmBuild build;
  build.description =
      fmt::format("LLVM {}, {}, assertions {}, RTTI {}", version, mode, assertions ? "on" : "off",
                  ask({"--has-rtti"}) == "YES" ? "on" : "off");
  build.compileFlags = compileFlagsOf(ask({"--cxxflags"}), assertions);
  build.libraryFolder = ask({"--libdir"});
  for (const std::string &name : wordsOf(askOfComponents({"--libnames", "--link-" + mode})))
    build.libraries.push_back(build.libraryFolder / name);
  build.systemLibraries = wordsOf(askOfComponents({"--system-libs", "--link-" + mode}));
  return build;
}

} // namespace scevtrack::host
