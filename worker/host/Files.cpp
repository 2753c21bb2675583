#include "worker/host/Files.h"

#include "proto/wire/Error.h"

#include <absl/strings/strip.h>
#include <fcntl.h>
#include <unistd.h>

#include <fstream>

namespace scevtrack::host {

namespace fs = std::filesystem;

namespace {

Error cannotWrite(const fs::path &path) {
  return {Error::FailedPrecondition, "cannot write {}: {}", path.string(),
          std::generic_category().message(errno)};
}

int createAfresh(const fs::path &path) {
  unlink(path.c_str());
  return open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
}

} // namespace

Descriptor::Descriptor(int descriptor, const fs::path &name) : descriptor(descriptor) {
  if (descriptor < 0)
    throw Error(Error::FailedPrecondition, "cannot open {}: {}", name.string(),
                std::generic_category().message(errno));
}

Descriptor::~Descriptor() { close(descriptor); }

std::string Descriptor::contents() const {
  struct stat status{};
  fstat(descriptor, &status);
  // With room to spare, the end shows without a second buffer.
  std::string all(status.st_size + 256, '\0');
  size_t size = 0;
  lseek(descriptor, 0, SEEK_SET);
  for (ssize_t got = 0; (got = read(descriptor, all.data() + size, all.size() - size)) > 0;) {
    size += got;
    if (size == all.size())
      all.resize(2 * size);
  }
  all.resize(size);
  return all;
}

Replacement::Replacement(const fs::path &file)
    : file(file), part(file.string() + ".part"), descriptor(createAfresh(part), part) {}

Replacement::~Replacement() {
  if (!part.empty())
    unlink(part.c_str());
}

void Replacement::write(std::string_view bytes) {
  while (!bytes.empty()) {
    ssize_t size = ::write(descriptor.get(), bytes.data(), bytes.size());
    if (size < 0)
      throw cannotWrite(file);
    bytes.remove_prefix(size);
  }
}

void Replacement::commit() {
  // Only root can give a file away, and only root needs to.
  if (struct stat old{};
      stat(file.c_str(), &old) == 0 && fchown(descriptor.get(), old.st_uid, old.st_gid) == 0)
    fchmod(descriptor.get(), old.st_mode);
  if (fsync(descriptor.get()) != 0 || rename(part.c_str(), file.c_str()) != 0)
    throw cannotWrite(file);
  part.clear();
}

std::string readFile(const fs::path &path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), path).contents();
}

std::string readText(const fs::path &path) {
  return std::string(absl::StripPrefix(readFile(path), "\xEF\xBB\xBF"));
}

void writeFile(const fs::path &path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content).flush())
    throw cannotWrite(path);
}

void makePrivateFolder(const fs::path &folder) {
  std::error_code error;
  if (fs::create_directories(folder, error))
    fs::permissions(folder, fs::perms::owner_all, error);
  if (error)
    throw Error(Error::FailedPrecondition, "cannot create {}: {}", folder.string(),
                error.message());
}

std::string stampOf(const fs::path &file) {
  struct stat status{};
  return stat(file.c_str(), &status) == 0 ? stampOf(status) : "";
}

std::string stampOf(const struct stat &status) {
  // The change time also moves when a copy keeps the original's dates.
  return fmt::format("{} {}.{} {}.{}", status.st_size, status.st_mtim.tv_sec,
                     status.st_mtim.tv_nsec, status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace scevtrack::host
