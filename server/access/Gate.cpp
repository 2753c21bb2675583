#include "server/access/Gate.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Channel.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "server/Log.h"

#include <absl/cleanup/cleanup.h>
#include <absl/status/status.h>

namespace scevtrack::server {
namespace {

template <class Metadata>
std::optional<std::string> valueOf(const Metadata &metadata, const char *key) {
  auto found = metadata.find(key);
  return found == metadata.end()
             ? std::nullopt
             : std::optional(std::string(found->second.data(), found->second.size()));
}

/// Of a path like "/scevtrack.v1.Tracker/GetRun". Null if there is no such method.
const google::protobuf::MethodDescriptor *methodAt(std::string path) {
  std::ranges::replace(path, '/', '.');
  return google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(path.erase(0, 1));
}

bool includes(v1::Role held, v1::Role needed) {
  return held == needed || held == v1::ADMIN || (held == v1::SUBMIT && needed == v1::READ);
}

/// A status travels in a header, and gRPC refuses headers over 8 KiB even after tripling each byte
/// that is not ASCII.
grpc::Status statusOf(int code, std::string_view message) {
  return {static_cast<grpc::StatusCode>(code), toUtf8(message.substr(0, 2000))};
}

} // namespace

template <class Metadata> grpc::Status Gate::judge(const Metadata &metadata, v1::Role needed) {
  std::optional<std::string> header = valueOf(metadata, authorizationKey);
  if (!header)
    return publicRead && needed == v1::READ
               ? grpc::Status::OK
               : statusOf(grpc::UNAUTHENTICATED,
                          "the call has no token; give one with --token-file or $SCEVTRACK_TOKEN");
  std::optional<v1::Role> held = keyring.roleOf(*header);
  if (!held)
    return {grpc::UNAUTHENTICATED, "the server does not accept this token"};
  if (!includes(*held, needed))
    return {grpc::PERMISSION_DENIED, fmt::format("this needs a token with the role {}, not {}",
                                                 nameOf(needed), nameOf(*held))};
  return grpc::Status::OK;
}

class Gate::Sentry final : public grpc::AuthMetadataProcessor {
public:
  explicit Sentry(Gate &gate) : gate(gate) {}

  bool IsBlocking() const override { return false; }

  grpc::Status Process(const InputMetadata &metadata, grpc::AuthContext *, OutputMetadata *,
                       OutputMetadata *) override {
    std::string path = valueOf(metadata, ":path").value_or("");
    // These tell only that the server is up, and its schema.
    if (path.starts_with("/grpc.health.") || path.starts_with("/grpc.reflection."))
      return grpc::Status::OK;
    const auto *method = methodAt(path);
    v1::Role needed = method ? method->options().GetExtension(v1::role) : v1::ROLE_UNSPECIFIED;
    grpc::Status status = gate.judge(metadata, needed == v1::ROLE_UNSPECIFIED ? v1::ADMIN : needed);
    if (status.ok())
      return status;
    log(Level::Warning, "call_refused",
        {.method = method ? method->name() : "", .message = status.error_message()});
    return gate.counted(status);
  }

private:
  Gate &gate;
};

std::shared_ptr<grpc::AuthMetadataProcessor> Gate::sentry() {
  return std::make_shared<Sentry>(*this);
}

void Gate::require(const grpc::ServerContext &context, v1::Role role) {
  if (grpc::Status status = judge(context.client_metadata(), role); !status.ok())
    throw Error(static_cast<Error::Code>(status.error_code()), "{}", status.error_message());
}

grpc::Status Gate::serve(const std::function<void()> &handler) {
  absl::Cleanup leave = [&] { --inProgress; };
  try {
    if (++inProgress > limits::callsAtOnce)
      throw Error(Error::ResourceExhausted, "the server is already at work on {} calls",
                  limits::callsAtOnce);
    handler();
    return counted(grpc::Status::OK);
  } catch (const Error &error) {
    if (error.code() == Error::Internal || error.code() == Error::DataLoss)
      log(Level::Error, "call_failed", {.message = error.what()});
    return counted(statusOf(error.code(), error.what()));
  } catch (const std::exception &error) {
    log(Level::Error, "call_failed", {.message = error.what()});
    return counted(statusOf(grpc::INTERNAL, error.what()));
  }
}

grpc::Status Gate::counted(grpc::Status status) {
  ++outcomes.at(status.error_code());
  return status;
}

void Gate::describe(v1::Activity &activity) {
  activity.set_calls_in_progress(inProgress);
  for (size_t code = 0; code < outcomes.size(); ++code)
    if (uint64_t calls = outcomes[code]; calls > 0 || code == grpc::OK)
      (*activity.mutable_calls())[absl::StatusCodeToString(static_cast<absl::StatusCode>(code))] =
          calls;
}

} // namespace scevtrack::server
