// The digests that a corpus's files had when they were last read, so that they need not be read
// again while the server has their content.
//
// A file is known by its device, inode, size and times. No program can set the time of its last
// change, but only some file systems keep that faithfully, and only to the tick of a clock. A file
// on any other, or changed a moment ago, is always read.
#pragma once

#include "clients/cli/input/Discovery.h"
#include "worker/host/ModuleCache.h"

namespace scevtrack::cli {

class KnownFiles {
public:
  /// Looks at each file, so make it before any is read. `corpus` must outlive it.
  explicit KnownFiles(const Corpus &corpus);

  /// Of `corpus.files[file]`. Empty if it is not known.
  const std::string &digestOf(size_t file) const { return records[file].digest; }
  /// For a file that is one module. Threads may note different files at once.
  void note(size_t file, const std::string &digest);
  /// Does nothing if nothing is new, or the cache cannot be written.
  void save();

private:
  struct Record {
    /// Empty if the file cannot be told from its next version.
    std::string identity;
    std::string digest;
  };

  const Corpus &corpus;
  host::ModuleCache cache;
  const std::string key;
  const std::string saved;
  std::vector<Record> records;
};

} // namespace scevtrack::cli
