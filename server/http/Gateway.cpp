#include "server/http/Gateway.h"

#include "proto/wire/Bytes.h"
#include "proto/wire/Channel.h"
#include "proto/wire/Json.h"
#include "server/http/Metrics.h"
#include "server/http/Page.h"

#include <google/protobuf/struct.pb.h>
#include <google/protobuf/util/json_util.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/impl/codegen/proto_utils.h>
#include <httplib.h>

namespace scevtrack::server {
namespace {

using google::protobuf::Message;
using Method = google::protobuf::MethodDescriptor;

constexpr std::array services{"scevtrack.v1.Tracker", "scevtrack.v1.Operations"};
constexpr const char *jsonType = "application/json";

/// Through a provider, since the library would compress a plain body at Brotli's slowest setting.
void send(httplib::Response &response, std::string body, const char *type) {
  size_t size = body.size();
  response.set_content_provider(
      size, type, [body = std::move(body)](size_t offset, size_t length, httplib::DataSink &sink) {
        return offset < body.size() &&
               sink.write(body.data() + offset, std::min(length, body.size() - offset));
      });
}

int httpStatusOf(grpc::StatusCode code) {
  switch (code) {
  case grpc::INVALID_ARGUMENT:
  case grpc::FAILED_PRECONDITION:
    return 400;
  case grpc::UNAUTHENTICATED:
    return 401;
  case grpc::PERMISSION_DENIED:
    return 403;
  case grpc::NOT_FOUND:
    return 404;
  case grpc::RESOURCE_EXHAUSTED:
    return 429;
  case grpc::UNAVAILABLE:
    return 503;
  default:
    return 500;
  }
}

const Method *unaryMethodNamed(const std::string &name) {
  for (const char *service : services)
    if (const Method *method = google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
            service + ('.' + name));
        method && !method->client_streaming() && !method->server_streaming())
      return method;
  return nullptr;
}

std::unique_ptr<Message> newMessage(const google::protobuf::Descriptor *type) {
  return std::unique_ptr<Message>(
      google::protobuf::MessageFactory::generated_factory()->GetPrototype(type)->New());
}

grpc::Status call(const std::shared_ptr<grpc::Channel> &channel, const Method &method,
                  const std::string &authorization, const Message &input, Message &output) {
  if (!std::ranges::all_of(authorization, [](char c) { return c >= ' ' && c <= '~'; }))
    return {grpc::UNAUTHENTICATED, "a token is printable ASCII"};
  grpc::ClientContext context;
  if (!authorization.empty())
    context.AddMetadata(authorizationKey, authorization);
  grpc::CompletionQueue queue;
  std::string path = '/' + method.service()->full_name() + '/' + method.name();
  auto reader = grpc::TemplatedGenericStub<Message, Message>(channel).PrepareUnaryCall(
      &context, path, input, &queue);
  grpc::Status status;
  reader->StartCall();
  reader->Finish(&output, &status, &status);
  void *tag = nullptr;
  bool ok = false;
  queue.Next(&tag, &ok);
  return status;
}

void forward(const std::shared_ptr<grpc::Channel> &channel, const httplib::Request &request,
             httplib::Response &response) {
  const Method *method = unaryMethodNamed(request.matches[1]);
  if (!method)
    return refuse(response, 404, "there is no such method, or it streams and needs gRPC");
  // A page from another site cannot send this type without asking first, and is never allowed to.
  if (!request.get_header_value("Content-Type").starts_with(jsonType))
    return refuse(response, 415, "the Content-Type must be application/json");
  std::unique_ptr<Message> input = newMessage(method->input_type());
  if (auto parsed = google::protobuf::util::JsonStringToMessage(request.body, input.get());
      !parsed.ok())
    return refuse(response, 400,
                  "not a valid " + method->input_type()->name() + ": " +
                      parsed.message().ToString());

  std::unique_ptr<Message> output = newMessage(method->output_type());
  grpc::Status status =
      call(channel, *method, request.get_header_value("Authorization"), *input, *output);
  if (status.ok())
    send(response, toJson(*output), jsonType);
  else
    refuse(response, httpStatusOf(status.error_code()), status.error_message());
}

} // namespace

void refuse(httplib::Response &response, int status, const std::string &message) {
  google::protobuf::Struct body;
  (*body.mutable_fields())["message"].set_string_value(toUtf8(message));
  response.status = status;
  if (status == 401)
    response.set_header("WWW-Authenticate", "Bearer");
  send(response, toJson(body), jsonType);
}

void addRoutes(httplib::Server &server, std::shared_ptr<grpc::Channel> channel,
               const std::string &reach) {
  server.Get("/",
             [page = dashboardPage(reach)](const httplib::Request &, httplib::Response &response) {
               send(response, page, "text/html; charset=utf-8");
             });
  server.Get("/metrics", [channel](const httplib::Request &request, httplib::Response &response) {
    v1::Activity activity;
    grpc::Status status =
        call(channel, *unaryMethodNamed("GetActivity"), request.get_header_value("Authorization"),
             v1::ActivityRequest(), activity);
    if (status.ok())
      send(response, toMetrics(activity), "text/plain; version=0.0.4");
    else
      refuse(response, httpStatusOf(status.error_code()), status.error_message());
  });
  server.Post(R"(/api/(\w{1,64}))", [channel = std::move(channel)](const httplib::Request &request,
                                                                   httplib::Response &response) {
    forward(channel, request, response);
  });
}

} // namespace scevtrack::server
