#include "worker/host/EngineBuild.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"
#include "worker/host/LlvmConfig.h"
#include "worker/host/Process.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <cstring>
#include <fstream>
#include <set>

namespace scevtrack::host {
namespace {

namespace fs = std::filesystem;
using Stamps = google::protobuf::Map<std::string, std::string>;

bool anyChanged(const Stamps &stamps) {
  return std::any_of(stamps.begin(), stamps.end(),
                     [](const auto &file) { return stampOf(file.first) != file.second; });
}

template <class Files> std::string digestOf(const Files &files) {
  std::string digests;
  std::string block(size_t{1} << 18, '\0');
  for (const fs::path &file : files)
    for (std::ifstream in(file, std::ios::binary); in;)
      digests += sha256(
          {block.data(), static_cast<size_t>(in.read(block.data(), std::ssize(block)).gcount())});
  return toHex(sha256(digests)).substr(0, 16);
}

fs::path adapterFolder() { return privateFolder() / "adapter"; }

std::set<fs::path> adapterSources() {
  std::set<fs::path> files;
  for (const auto &entry : fs::recursive_directory_iterator(adapterFolder()))
    if (entry.is_regular_file())
      files.insert(entry.path());
  return files;
}

/// The shared libraries that `file` loads, by the names under which it asks for them.
std::map<std::string, fs::path> librariesLoadedBy(const fs::path &file) {
  std::map<std::string, fs::path> libraries;
  // Lines read "NAME => PATH (ADDRESS)".
  for (const auto &line : absl::StrSplit(execute({"ldd", file}).output, '\n')) {
    std::pair<std::string, std::string> sides =
        absl::StrSplit(absl::StripAsciiWhitespace(line), " => ");
    if (sides.second.starts_with('/'))
      libraries[sides.first] = sides.second.substr(0, sides.second.rfind(" ("));
  }
  return libraries;
}

class Builder {
public:
  Builder(const v1::EngineRecord &wanted, fs::path folder)
      : folder(std::move(folder)),
        llvm(askLlvmConfig(wanted.engine().llvm_config(), wanted.engine().link_static())) {
    *record.mutable_engine() = wanted.engine();
    record.mutable_engine()->set_description(llvm.description);
    record.set_compiler(wanted.compiler());
    record.set_adapter(digestOf(adapterSources()));
    // Visibility stays at its default: LLVM tells types apart by the addresses of symbols.
    for (const char *flag :
         {"-std=c++20", "-O2", "-fPIC", "-fno-plt", "-fno-semantic-interposition",
          "-fvisibility-inlines-hidden", "-fno-rtti", "-fno-exceptions", "-w"})
      record.add_flags(flag);
    record.mutable_flags()->Add(llvm.compileFlags.begin(), llvm.compileFlags.end());
    stamp(wanted.engine().llvm_config());
    for (const fs::path &library : llvm.libraries)
      stamp(library);
  }

  v1::EngineRecord build(const fs::path &previous) {
    if (!reuseObject(previous))
      compile();
    link();
    gatherLibraries();
    if (anyChanged(record.libraries()))
      throw Error(Error::FailedPrecondition, "LLVM is being rebuilt; try again when that is done");

    std::string json;
    if (!google::protobuf::util::MessageToJsonString(record, &json).ok())
      throw Error(Error::FailedPrecondition, "LLVM's paths must be valid UTF-8");
    writeFile(folder / "engine.json", json);
    return record;
  }

private:
  void stamp(const fs::path &library) {
    record.mutable_libraries()->insert({library, stampOf(library)});
  }

  bool reuseObject(const fs::path &previous) {
    std::optional<v1::EngineRecord> old = readRecord(previous);
    if (!old || old->compiler() != record.compiler() || old->adapter() != record.adapter() ||
        !std::ranges::equal(old->flags(), record.flags()))
      return false;
    if (anyChanged(old->headers())) {
      if (!anyChanged(old->libraries()))
        fmt::print(stderr, "scevtrack: LLVM's headers have changed and its libraries have not; "
                           "has it been built since?\n");
      return false;
    }
    *record.mutable_headers() = old->headers();
    std::error_code error;
    return fs::copy_file(previous / "adapter.o", folder / "adapter.o", error);
  }

  /// As one unit, because nearly all the time goes into LLVM's headers.
  void compile() {
    std::string unit;
    for (const fs::path &source : adapterSources())
      if (source.extension() == ".cpp")
        unit +=
            fmt::format("#include \"{}\"\n", source.lexically_relative(adapterFolder()).string());
    writeFile(folder / "adapter.cpp", unit);

    Command command{record.compiler(), "-c", "adapter.cpp", "-MMD", "-I", adapterFolder()};
    command.words.insert(command.words.end(), record.flags().begin(), record.flags().end());
    command.folder = folder;
    outputOf(command, "the adapter does not compile against " + llvm.description);

    // A rule for make, in which a backslash keeps a space in a name.
    std::string name;
    for (const auto &word :
         absl::StrSplit(readFile(folder / "adapter.d"), absl::ByAnyChar(" \n"))) {
      name.append(word.data(), word.size());
      if (name.size() > 1 && name.ends_with('\\')) {
        name.back() = ' ';
        continue;
      }
      if (name.starts_with('/') && !name.starts_with(adapterFolder().native()))
        (*record.mutable_headers())[name] = stampOf(name);
      name.clear();
    }
  }

  void link() {
    // An RPATH, unlike a RUNPATH, wins over any other LLVM in LD_LIBRARY_PATH.
    Command command{record.compiler(),
                    "-shared",
                    "adapter.o",
                    "-o",
                    "engine.so",
                    "-Wl,--as-needed,--gc-sections,--exclude-libs=ALL,-z,defs,--strip-debug",
                    "-Wl,--disable-new-dtags,-rpath,$ORIGIN/runtime",
                    "-Xlinker",
                    "-rpath",
                    "-Xlinker",
                    llvm.libraryFolder,
                    "-L",
                    llvm.libraryFolder};
    command.words.insert(command.words.end(), llvm.libraries.begin(), llvm.libraries.end());
    command.words.insert(command.words.end(), llvm.systemLibraries.begin(),
                         llvm.systemLibraries.end());
    command.folder = folder;
    outputOf(command, "the adapter does not link with " + llvm.description);
  }

  void gatherLibraries() {
    fs::create_directory(folder / "runtime");
    std::map<std::string, fs::path> own = librariesLoadedBy(privateFolder() / "scevtrack-worker");
    std::vector<fs::path> code{folder / "engine.so"};
    for (const auto &[name, path] : librariesLoadedBy(folder / "engine.so")) {
      fs::path real = fs::canonical(path);
      // The worker has loaded its C++ library before the engine asks for one, and an LLVM from a
      // newer compiler needs a newer one.
      if (name.starts_with("libstdc++") && own.contains(name) &&
          strverscmp(real.filename().c_str(), fs::canonical(own[name]).filename().c_str()) > 0) {
        fs::copy_file(real, folder / "runtime" / name);
      } else if (name.starts_with("libLLVM")) {
        stamp(path);
        code.push_back(keep(real, folder / "runtime" / name));
      }
    }
    record.mutable_engine()->set_build(digestOf(code));
  }

  /// Makes `copy` if the engine needs one, and returns the file that it will load.
  fs::path keep(const fs::path &library, const fs::path &copy) const {
    // Valgrind would spend minutes on debug info, and 3.19 gives up on clang's.
    if (outputOf({"readelf", "-SW", library}, "cannot read LLVM's library").find(".debug_info") !=
        std::string::npos)
      outputOf({"objcopy", "--strip-debug", library, copy}, "cannot copy LLVM's library");
    else if (record.engine().frozen())
      fs::copy_file(library, copy);
    return exists(copy) ? copy : library;
  }

  fs::path folder;
  LlvmBuild llvm;
  v1::EngineRecord record;
};

} // namespace

v1::EngineRecord buildEngine(const v1::EngineRecord &wanted, const fs::path &folder,
                             const fs::path &previous) {
  return Builder(wanted, folder).build(previous);
}

std::optional<v1::EngineRecord> readRecord(const fs::path &folder) {
  fs::path file = folder / "engine.json";
  if (!fs::exists(file))
    return std::nullopt;
  v1::EngineRecord record;
  if (!google::protobuf::util::JsonStringToMessage(readFile(file), &record).ok())
    throw Error(Error::FailedPrecondition, "{} is damaged; remove the engine and add it again",
                file.string());
  return record;
}

bool llvmHasChanged(const v1::EngineRecord &record) {
  return !record.engine().frozen() &&
         (anyChanged(record.libraries()) || anyChanged(record.headers()));
}

bool adapterHasChanged(const v1::EngineRecord &record) {
  return record.adapter() != digestOf(adapterSources());
}

} // namespace scevtrack::host
