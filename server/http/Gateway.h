// The HTTP routes. `GET /` is the dashboard's page, which holds no data. `POST /api/METHOD` passes
// JSON to any unary method of the public gRPC services, with the caller's token, so it is they that
// decide who may do what. `GET /metrics` is GetActivity for Prometheus.
#pragma once

#include <grpcpp/channel.h>

#include <string>

namespace httplib {
class Server;
struct Response;
} // namespace httplib

namespace scevtrack::server {

void addRoutes(httplib::Server &server, std::shared_ptr<grpc::Channel> channel,
               const std::string &reach);

/// Answers with {"message": ...}.
void refuse(httplib::Response &response, int status, const std::string &message);

} // namespace scevtrack::server
