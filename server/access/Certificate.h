// A server's TLS identity.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

struct x509_st;

namespace scevtrack::server {

class Certificate {
public:
  /// Both are PEM files. Throws unless the key is the certificate's, and is kept from other users.
  Certificate(std::filesystem::path chain, std::filesystem::path key);

  /// `host` is a name, an IPv4 address, or an IPv6 address in brackets.
  bool isFor(const std::string &host) const;

  /// Its first DNS name without a wildcard, or empty.
  std::string name() const;

  std::filesystem::path chainFile;
  std::filesystem::path keyFile;

private:
  std::shared_ptr<x509_st> leaf;
};

/// `address` as others can dial it: the certificate's name stands in for 0.0.0.0 or [::].
std::string publicName(const std::string &address, const std::optional<Certificate> &certificate);

} // namespace scevtrack::server
