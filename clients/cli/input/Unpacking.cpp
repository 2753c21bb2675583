#include "clients/cli/input/Unpacking.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Limits.h"
#include "worker/host/Files.h"

#include <archive.h>
#include <archive_entry.h>
#include <fcntl.h>
#include <fmt/core.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <map>

namespace scevtrack::cli {
namespace {

/// Archives within archives.
constexpr int deepestNesting = 3;

struct Fault {
  v1::Status status;
  std::string message;
};

/// A plain file reads as an archive with one "raw" member. Gzip is left to zlib, which passes other
/// data through, because libarchive does not check gzip's checksum.
class Reader {
public:
  /// Takes over `descriptor`.
  explicit Reader(int descriptor) : source(gzdopen(descriptor, "rb"), gzclose) {
    archive_read_support_filter_zstd(get());
    archive_read_support_format_ar(get());
    archive_read_support_format_tar(get());
    archive_read_support_format_empty(get());
    archive_read_support_format_raw(get());
    check(archive_read_open(get(), this, nullptr, readBlock, nullptr));
  }

  /// Reads on to the checksum, which comes after the end of an archive.
  void finish() {
    const void *ignored = nullptr;
    la_ssize_t size = !gzdirect(source.get());
    while (size > 0)
      size = readBlock(get(), this, &ignored);
    if (size < 0)
      check(ARCHIVE_FATAL);
  }

  /// Null at the end.
  archive_entry *next() {
    archive_entry *entry = nullptr;
    return check(archive_read_next_header(get(), &entry)) == ARCHIVE_EOF ? nullptr : entry;
  }

  bool isArchive() const {
    return archive_format(get()) != ARCHIVE_FORMAT_RAW &&
           archive_format(get()) != ARCHIVE_FORMAT_EMPTY;
  }

  bool isLibrary() const {
    return (archive_format(get()) & ARCHIVE_FORMAT_BASE_MASK) == ARCHIVE_FORMAT_AR;
  }
  bool isCompressed() const { return archive_filter_count(get()) > 1 || !gzdirect(source.get()); }

  /// libarchive takes a header of `ar` that is cut short for the end of the archive.
  bool stoppedShortOf(uintmax_t fileSize) const {
    return isLibrary() && !isCompressed() &&
           std::cmp_less(archive_filter_bytes(get(), -1), fileSize);
  }

  /// None if the member is over the limit.
  std::optional<std::string> content(archive_entry *entry) {
    if (std::cmp_greater(archive_entry_size(entry), limits::moduleBytes))
      return std::nullopt;
    std::string bytes;
    const void *block = nullptr;
    size_t size = 0;
    for (la_int64_t offset = 0;
         check(archive_read_data_block(get(), &block, &size, &offset)) != ARCHIVE_EOF;) {
      if (offset + size > limits::moduleBytes)
        return std::nullopt;
      bytes.resize(offset);
      bytes.append(static_cast<const char *>(block), size);
    }
    return bytes;
  }

private:
  archive *get() const { return handle.get(); }

  static la_ssize_t readBlock(archive *consumer, void *self, const void **block) {
    auto &reader = *static_cast<Reader *>(self);
    *block = reader.buffer.data();
    int size = gzread(reader.source.get(), reader.buffer.data(), reader.buffer.size());
    int code = Z_OK;
    std::string_view cause = gzerror(reader.source.get(), &code);
    if (code == Z_OK)
      return size;
    // zlib puts the descriptor's number first.
    archive_set_error(consumer, EIO, "%s", std::string(cause.substr(cause.find(' ') + 1)).c_str());
    return ARCHIVE_FATAL;
  }

  int check(int result) const {
    if (result >= ARCHIVE_WARN && result != ARCHIVE_RETRY)
      return result;
    const char *cause = archive_error_string(get());
    throw Fault{v1::UNREADABLE,
                fmt::format("truncated or damaged file: {}", cause ? cause : "no data")};
  }

  std::unique_ptr<gzFile_s, decltype(&gzclose)> source;
  std::vector<char> buffer = std::vector<char>(64 * size_t{1024});
  std::unique_ptr<archive, decltype(&archive_read_free)> handle{archive_read_new(),
                                                                archive_read_free};
};

/// The usual case, which needs neither library.
bool isPlainBitcode(int descriptor) {
  std::string magic(4, '\0');
  return lseek(descriptor, 0, SEEK_CUR) == 0 &&
         pread(descriptor, magic.data(), magic.size(), 0) > 0 && startsLikeBitcode(magic);
}

/// A descriptor from which `bytes` can be read, or -1.
int asFile(const std::string &bytes) {
  int descriptor = memfd_create("member", MFD_CLOEXEC);
  if (descriptor < 0 || pwrite(descriptor, bytes.data(), bytes.size(), 0) == std::ssize(bytes))
    return descriptor;
  close(descriptor);
  return -1;
}

// NOLINTBEGIN(misc-no-recursion): bounded by deepestNesting.
class Unpacker {
public:
  Unpacker(const ModuleSink &sink, std::string label, bool discovered, int depth)
      : sink(sink), label(std::move(label)), discovered(discovered), depth(depth) {}

  /// Takes over `descriptor`, which is negative if it could not be opened.
  void unpack(int descriptor) const {
    try {
      struct stat file{};
      if (descriptor < 0 || fstat(descriptor, &file) != 0)
        throw Fault{v1::UNREADABLE,
                    "cannot open the file: " + std::generic_category().message(errno)};
      uintmax_t size = file.st_size;
      if (size <= limits::moduleBytes && isPlainBitcode(descriptor))
        return emit(host::Descriptor(descriptor).contents());
      Reader reader(descriptor);
      archive_entry *first = reader.next();
      if (reader.isArchive())
        unpackMembers(reader, first, size);
      else if (size > limits::moduleBytes && !reader.isCompressed())
        emit(std::nullopt);
      else
        emit(first ? reader.content(first) : "");
    } catch (const Fault &fault) {
      fail(fault);
    }
  }

  void fail(const Fault &fault) const {
    v1::ModuleEntry entry = entryFor(label, discovered);
    entry.set_status(fault.status);
    entry.set_error(toUtf8(fault.message));
    sink(std::move(entry), "");
  }

private:
  void emit(std::optional<std::string> content) const {
    if (!content)
      fail({v1::TOO_LARGE, fmt::format("larger than the limit of {} MiB",
                                       limits::moduleBytes / limits::mebibyte)});
    else if (!content->starts_with("!<thin>\n"))
      sink(entryFor(label, discovered), std::move(*content));
    // The members of a thin archive in a folder are found by themselves.
    else if (!discovered)
      fail({v1::UNREADABLE, "a thin archive only names its members; pass their folder instead"});
  }

  void unpackMembers(Reader &reader, archive_entry *entry, uintmax_t size) const {
    if (depth == deepestNesting)
      throw Fault{v1::TOO_LARGE, fmt::format("archives nested more than {} deep", deepestNesting)};
    std::map<std::string, unsigned> timesSeen;
    for (; entry; entry = reader.next()) {
      if (archive_entry_filetype(entry) == AE_IFDIR || !archive_entry_pathname(entry) ||
          archive_entry_hardlink(entry) || archive_entry_symlink(entry))
        continue;
      std::string name = archive_entry_pathname(entry);
      std::optional<std::string> content = reader.content(entry);
      FileKind kind = kindByName(name);
      if (kind == FileKind::Other && !startsLikeBitcode(content.value_or("")))
        continue;
      if (unsigned times = ++timesSeen[name]; times > 1)
        name += fmt::format("#{}", times);
      Unpacker member(sink, fmt::format("{}({})", label, name), kind == FileKind::Object,
                      depth + 1);
      if (content)
        member.unpack(asFile(*content));
      else
        member.emit(std::nullopt);
    }
    reader.finish();
    if (reader.stoppedShortOf(size))
      throw Fault{v1::UNREADABLE, "truncated archive"};
    // A file of zeros reads as an empty tar archive.
    if (timesSeen.empty() && !(discovered && reader.isLibrary()))
      throw Fault{v1::UNREADABLE, reader.isLibrary() ? "the archive holds no modules"
                                                     : "binary data that holds no modules"};
  }

  const ModuleSink &sink;
  std::string label;
  bool discovered;
  int depth;
};
// NOLINTEND(misc-no-recursion)

} // namespace

v1::ModuleEntry entryFor(const std::string &label, bool discovered) {
  v1::ModuleEntry entry;
  entry.set_path(toUtf8(label));
  entry.set_discovered(discovered);
  return entry;
}

void readModules(const InputFile &file, const ModuleSink &sink) {
  if (file.produce) {
    sink(entryFor(file.label, file.discovered), file.produce());
    return;
  }
  Unpacker unpacker(sink, file.label, file.discovered, 0);
  if (!file.error.empty())
    unpacker.fail({v1::UNREADABLE, file.error});
  else
    unpacker.unpack(file.path.empty() ? dup(STDIN_FILENO)
                                      : open(file.path.c_str(), O_RDONLY | O_CLOEXEC));
}

} // namespace scevtrack::cli
