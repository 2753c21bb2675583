// A command's connection: to --server, or else to the same server started inside this process.
#pragma once

#include "clients/cli/Arguments.h"
#include "proto/wire/Channel.h"
#include "scevtrack/v1/api.grpc.pb.h"
#include "scevtrack/v1/operations.grpc.pb.h"
#include "server/Server.h"

#include <oneapi/tbb/global_control.h>

namespace scevtrack::cli {

/// How long to wait for a server that has gone in the middle of a run.
inline constexpr std::chrono::minutes reconnectionPatience{5};

/// --jobs, or the number of cores that this process may use.
unsigned jobsOf(const Arguments &arguments);

class Client {
public:
  using Stub = v1::Tracker::Stub;
  /// What the command needs of a local database.
  enum class Storage : uint8_t { None, Existing, Create };

  Client(const Arguments &arguments, Storage storage);

  /// Makes a call with one request and one response. Throws if it fails.
  template <class Request, class Response>
  Response call(grpc::Status (Stub::*method)(grpc::ClientContext *, const Request &, Response *),
                const Request &request) {
    Response response;
    check((*trackerStub.*method)(newContext().get(), request, &response));
    return response;
  }

  /// Calls a paged method until there is no more, or until `visit` returns false.
  template <class Method, class Request, class Visit>
  void forEachPage(Method method, Request request, Visit visit) {
    while (true) {
      auto page = call(method, request);
      request.set_page_token(page.next_page_token());
      if (!visit(page) || request.page_token().empty())
        return;
    }
  }

  /// `name`, unless it names no run and git takes it for a commit, as with HEAD~1.
  std::string runName(const std::string &name);

  /// A hint, for before the upload.
  void expectRun(const v1::Options &options) {
    if (ownServer)
      ownServer->expectRun(options);
  }

  bool isRemote() const { return !ownServer; }
  std::unique_ptr<v1::Operations::Stub> operations() const {
    return v1::Operations::NewStub(connection.channel());
  }

  // For streaming calls.
  Stub &stub() { return *trackerStub; }
  std::unique_ptr<grpc::ClientContext> newContext() const { return connection.newContext(); }
  void check(const grpc::Status &status) const { connection.check(status); }

private:
  Connection connect(const Arguments &arguments, Storage storage);

  /// Reading files and storing answers obey --jobs too.
  tbb::global_control threads;
  std::string repository;
  std::unique_ptr<server::Server> ownServer;
  Connection connection;
  std::unique_ptr<Stub> trackerStub;
};

} // namespace scevtrack::cli
