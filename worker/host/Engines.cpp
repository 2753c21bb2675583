#include "worker/host/Engines.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "worker/host/EngineBuild.h"
#include "worker/host/Files.h"
#include "worker/host/Installation.h"
#include "worker/host/Process.h"
#include "worker/host/WorkerProcess.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/ascii.h>
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>

namespace scevtrack::host {
namespace {

namespace fs = std::filesystem;

bool isGoodName(const std::string &name) {
  constexpr size_t longest = 100;
  return !name.empty() && name.size() <= longest && absl::ascii_isalnum(name[0]) &&
         std::ranges::all_of(name, [](char c) {
           return absl::ascii_isalnum(c) || c == '.' || c == '_' || c == '-' || c == '+';
         });
}

fs::path builtInLibrary(const std::string &name) {
  return privateFolder() / "engines" / (name + ".so");
}

bool isBuiltIn(const std::string &name) { return isGoodName(name) && exists(builtInLibrary(name)); }

fs::path addedFolder() { return fs::absolute(homeFolder()) / "engines"; }

/// In order. Leaves out locks and unfinished builds, which start with a dot.
std::vector<std::string> namesIn(const fs::path &folder, bool withoutExtension) {
  std::vector<std::string> names;
  std::error_code none;
  for (const auto &entry : fs::directory_iterator(folder, none))
    if (isGoodName(entry.path().filename()))
      names.push_back(withoutExtension ? entry.path().stem() : entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::vector<std::string> builtInNames() { return namesIn(privateFolder() / "engines", true); }
std::vector<std::string> addedNames() { return namesIn(addedFolder(), false); }

/// The sole right to read and change an added engine's folder.
class Lease {
public:
  /// Requires a good name.
  explicit Lease(const std::string &name)
      : folder(addedFolder() / name), lockFile(addedFolder() / ('.' + name + ".lock")),
        lock(open(lockFile.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666), lockFile) {
    flock(lock.get(), LOCK_EX);
  }

  /// `like` is the folder of an engine whose object file may do.
  v1::Engine build(const v1::EngineRecord &wanted, const fs::path &like) const {
    fs::path staging = addedFolder() / ('.' + wanted.engine().name() + ".new");
    fs::remove_all(staging);
    fs::create_directory(staging);
    absl::Cleanup tidy = [&] {
      std::error_code ignored;
      fs::remove_all(staging, ignored);
    };
    v1::EngineRecord record = buildEngine(wanted, staging, like);
    outputOf(probeCommand({staging / "engine.so", staging}), "the engine does not load");
    fs::remove_all(folder);
    fs::rename(staging, folder);
    return record.engine();
  }

  const fs::path folder;

private:
  fs::path lockFile;
  Descriptor lock;
};

Error noSuchEngine(const std::string &name) {
  std::vector<std::string> names = builtInNames();
  std::ranges::move(addedNames(), std::back_inserter(names));
  return {Error::InvalidArgument, "there is no engine '{}'; the engines are: {}", name,
          fmt::join(names, ", ")};
}

void requireAdded(const std::string &name) {
  if (!isAdded(name))
    throw noSuchEngine(name);
}

/// A rebuild may start in any folder, and with any PATH.
std::string locate(const std::string &program) {
  if (program.find('/') != std::string::npos)
    return fs::absolute(program);
  if (std::optional<fs::path> found = findProgram(program))
    return *found;
  throw Error(Error::FailedPrecondition, "there is no program '{}' in PATH", program);
}

v1::Engine add(const v1::EngineRecord &record, const std::string &like) {
  const std::string &name = record.engine().name();
  if (!isGoodName(name))
    throw Error(Error::InvalidArgument,
                "an engine's name has up to 100 letters, digits and . _ - +, and starts with a "
                "letter or a digit");
  if (isBuiltIn(name))
    throw Error(Error::InvalidArgument, "'{}' is a built-in engine; choose another name", name);
  makePrivateFolder(homeFolder());
  makePrivateFolder(addedFolder());
  Lease lease(name);
  if (std::optional<v1::EngineRecord> old = readRecord(lease.folder); old && old->engine().frozen())
    throw Error(Error::InvalidArgument,
                "'{0}' is frozen and could not be made again; `scevtrack engine remove {0}` first",
                name);
  return lease.build(record, addedFolder() / like);
}

} // namespace

v1::Engine addEngine(v1::Engine wanted, std::string compiler) {
  if (compiler.empty())
    compiler = variable("CXX").empty() ? "c++" : variable("CXX");
  wanted.set_llvm_config(locate(wanted.llvm_config()));
  v1::EngineRecord record;
  record.set_compiler(locate(compiler));
  *record.mutable_engine() = wanted;
  return add(record, wanted.name());
}

v1::Engine freezeEngine(const std::string &name, const std::string &snapshot) {
  std::optional<v1::EngineRecord> record =
      isGoodName(name) ? readRecord(addedFolder() / name) : std::nullopt;
  if (!record || record->engine().frozen() || snapshot == name)
    throw Error(Error::InvalidArgument,
                "a snapshot takes a new name, and an added engine that is not itself a snapshot");
  record->mutable_engine()->set_name(snapshot);
  record->mutable_engine()->set_frozen(true);
  return add(*record, name);
}

void removeEngine(const std::string &name) {
  if (isBuiltIn(name))
    throw Error(Error::InvalidArgument, "'{}' is a built-in engine", name);
  requireAdded(name);
  fs::remove_all(Lease(name).folder);
}

v1::Engines listEngines() {
  v1::Engines all;
  for (const std::string &name : builtInNames()) {
    v1::Engine &engine = *all.add_engines();
    engine.set_name(name);
    engine.set_description(execute(probeCommand({builtInLibrary(name), {}})).output);
  }
  for (const std::string &name : addedNames())
    if (std::optional<v1::EngineRecord> record = readRecord(addedFolder() / name))
      (*all.add_engines() = record->engine())
          .set_stale(llvmHasChanged(*record) || adapterHasChanged(*record));
  return all;
}

EngineFiles readyEngine(const std::string &name) {
  if (isBuiltIn(name))
    return {builtInLibrary(name), {}};
  requireAdded(name);
  Lease lease(name);
  std::optional<v1::EngineRecord> record = readRecord(lease.folder);
  if (!record)
    throw Error(Error::FailedPrecondition, "engine '{}' is damaged; add it again", name);
  bool newAdapter = adapterHasChanged(*record);
  if (newAdapter && record->engine().frozen())
    throw Error(
        Error::FailedPrecondition,
        "engine '{}' was frozen by another release of scevtrack; remove it and add it again", name);
  if (newAdapter || llvmHasChanged(*record)) {
    fmt::print(stderr, "scevtrack: {} has changed; rebuilding engine '{}'\n",
               newAdapter ? "scevtrack" : "LLVM", name);
    lease.build(*record, lease.folder);
  }
  return {lease.folder / "engine.so", lease.folder};
}

bool isAdded(const std::string &name) {
  return isGoodName(name) && !isBuiltIn(name) && exists(addedFolder() / name);
}

std::string buildOf(const fs::path &library) {
  std::optional<v1::EngineRecord> added = readRecord(library.parent_path());
  return added ? added->engine().build() : toHex(sha256(readFile(library))).substr(0, 16);
}

} // namespace scevtrack::host
