#include "proto/wire/Bytes.h"

#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <absl/strings/escaping.h>
#include <openssl/sha.h>
#include <utf8/unchecked.h>
#include <zstd.h>

#include <memory>

namespace scevtrack {

std::string sha256(std::string_view bytes) {
  std::string digest(SHA256_DIGEST_LENGTH, '\0');
  SHA256(reinterpret_cast<const unsigned char *>(bytes.data()), bytes.size(),
         reinterpret_cast<unsigned char *>(digest.data()));
  return digest;
}

std::string toHex(std::string_view bytes) {
  return absl::BytesToHexString({bytes.data(), bytes.size()});
}

std::string toUtf8(std::string_view bytes) {
  std::string text;
  while (true) {
    size_t valid = utf8::find_invalid(bytes.begin(), bytes.end()) - bytes.begin();
    text += bytes.substr(0, valid);
    if (valid == bytes.size())
      return text;
    text += fmt::format("\\{:02X}", static_cast<unsigned char>(bytes[valid]));
    bytes.remove_prefix(valid + 1);
  }
}

std::string compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> context(ZSTD_createCCtx(),
                                                                                  ZSTD_freeCCtx);
  std::string frame(ZSTD_compressBound(bytes.size()), '\0');
  size_t size = ZSTD_compressCCtx(context.get(), frame.data(), frame.size(), bytes.data(),
                                  bytes.size(), /*compressionLevel=*/1);
  if (ZSTD_isError(size))
    throw Error(Error::Internal, "cannot compress answers: {}", ZSTD_getErrorName(size));
  frame.resize(size);
  return frame;
}

std::string decompress(std::string_view frame) {
  // The two error values of this call are larger than any limit.
  auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());
  if (size <= limits::moduleBytes) {
    std::string bytes(size, '\0');
    thread_local std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(),
                                                                              ZSTD_freeDCtx);
    if (ZSTD_decompressDCtx(context.get(), bytes.data(), bytes.size(), frame.data(),
                            frame.size()) == size)
      return bytes;
  }
  throw Error(Error::DataLoss, "a module's answers are damaged or too large");
}

} // namespace scevtrack
