#include "worker/host/Files.h"

#include "proto/wire/Error.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <fstream>

namespace scevtrack::host {

namespace fs = std::filesystem;

Descriptor::Descriptor(int descriptor, const fs::path &name) : descriptor(descriptor) {
  if (descriptor < 0)
    throw Error(Error::FailedPrecondition, "cannot open {}: {}", name.string(),
                std::generic_category().message(errno));
}

Descriptor::~Descriptor() { close(descriptor); }

std::string Descriptor::contents() const {
  std::string all;
  std::array<char, size_t{16} * 1024> block;
  for (ssize_t size = 0;
       (size = pread(descriptor, block.data(), block.size(), std::ssize(all))) > 0;)
    all.append(block.data(), size);
  return all;
}

std::string readFile(const fs::path &path) {
  return Descriptor(open(path.c_str(), O_RDONLY | O_CLOEXEC), path).contents();
}

void writeFile(const fs::path &path, std::string_view content) {
  if (!(std::ofstream(path, std::ios::binary) << content).flush())
    throw Error(Error::FailedPrecondition, "cannot write {}: {}", path.string(),
                std::generic_category().message(errno));
}

void makePrivateFolder(const fs::path &folder) {
  std::error_code error;
  if (fs::create_directories(folder, error))
    fs::permissions(folder, fs::perms::owner_all, error);
  if (error)
    throw Error(Error::FailedPrecondition, "cannot create {}: {}", folder.string(),
                error.message());
}

std::string variable(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

} // namespace scevtrack::host
