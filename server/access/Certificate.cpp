#include "server/access/Certificate.h"

#include "proto/wire/Error.h"

#include <openssl/ssl.h>
#include <openssl/x509v3.h>

namespace scevtrack::server {

namespace fs = std::filesystem;

Certificate::Certificate(fs::path chain, fs::path key)
    : chainFile(std::move(chain)), keyFile(std::move(key)) {
  std::unique_ptr<SSL_CTX, decltype(&SSL_CTX_free)> context(SSL_CTX_new(TLS_server_method()),
                                                            SSL_CTX_free);
  // OpenSSL would ask the terminal for a passphrase.
  SSL_CTX_set_default_passwd_cb(context.get(), [](char *, int, int, void *) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context.get(), chainFile.c_str()) != 1)
    throw Error(Error::InvalidArgument, "cannot read a PEM certificate from {}",
                chainFile.string());
  leaf.reset(X509_dup(SSL_CTX_get0_certificate(context.get())), X509_free);
  if (SSL_CTX_use_PrivateKey_file(context.get(), keyFile.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context.get()) != 1)
    throw Error(Error::InvalidArgument,
                "{} is not the certificate's key, as PEM without a passphrase", keyFile.string());
  if ((fs::status(keyFile).permissions() & fs::perms::others_all) != fs::perms::none)
    throw Error(Error::InvalidArgument, "any user can read the key in {}", keyFile.string());
}

bool Certificate::isFor(const std::string &host) const {
  std::string bare = host.starts_with('[') ? host.substr(1, host.size() - 2) : host;
  // To OpenSSL, a leading dot stands for any name in a domain.
  return !host.starts_with('.') &&
         (X509_check_host(leaf.get(), host.data(), host.size(), 0, nullptr) == 1 ||
          X509_check_ip_asc(leaf.get(), bare.c_str(), 0) == 1);
}

std::string Certificate::name() const {
  std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> names(
      static_cast<GENERAL_NAMES *>(
          X509_get_ext_d2i(leaf.get(), NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (int i = 0; i < sk_GENERAL_NAME_num(names.get()); ++i)
    if (const GENERAL_NAME *each = sk_GENERAL_NAME_value(names.get(), i);
        each->type == GEN_DNS && each->d.dNSName->data[0] != '*')
      return {reinterpret_cast<const char *>(each->d.dNSName->data),
              static_cast<size_t>(each->d.dNSName->length)};
  return "";
}

std::string publicName(const std::string &address, const std::optional<Certificate> &certificate) {
  bool isAny = address.starts_with("0.0.0.0:") || address.starts_with("[::]:");
  return isAny && certificate && !certificate->name().empty()
             ? certificate->name() + address.substr(address.rfind(':'))
             : address;
}

} // namespace scevtrack::server
