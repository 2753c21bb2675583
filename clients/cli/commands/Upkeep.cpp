// `backup`, `prune` and `token`.
#include "clients/cli/Client.h"
#include "clients/cli/Home.h"
#include "clients/cli/commands/Commands.h"
#include "clients/cli/output/Answers.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"
#include "server/access/Tokens.h"
#include "worker/host/Files.h"

namespace scevtrack::cli {

ExitStatus backUp(const Arguments &arguments) {
  // It could be a live database, or the only good backup.
  if (std::filesystem::exists(arguments.output))
    throw Error(Error::InvalidArgument, "{} exists; a backup never replaces a file",
                arguments.output);
  Client client(arguments, Client::Storage::Existing);
  host::Replacement file(arguments.output);
  auto context = client.newContext();
  auto stream = client.operations()->Backup(context.get(), {});
  size_t bytes = 0;
  for (v1::BackupPiece piece; stream->Read(&piece); bytes += piece.content().size())
    file.write(piece.content());
  client.check(stream->Finish());
  file.commit();
  printLine("Wrote {}: {}", arguments.output, counted(bytes, "byte"));
  return Success;
}

ExitStatus prune(const Arguments &arguments) {
  Client client(arguments, Client::Storage::Existing);
  v1::Pruning pruning;
  client.check(client.operations()->Prune(client.newContext().get(), arguments.pruning, &pruning));
  if (arguments.json) {
    printJson(pruning);
    return Success;
  }
  for (const v1::Run &run : pruning.listed())
    printLine("{}  {}", run.labels().date(), describeRun(run));
  std::string what =
      counted(pruning.runs(), "run") + " and " + counted(pruning.modules(), "unused module");
  if (arguments.pruning.dry_run())
    printLine("Would delete {}", what);
  else
    printLine("Deleted {}, which freed {} MiB", what, grouped(pruning.bytes() / limits::mebibyte));
  return Success;
}

ExitStatus addToken(const Arguments &arguments) {
  printLine("{}", server::addToken(tokenPath(arguments), arguments.role, arguments.tokenName));
  return Success;
}

ExitStatus listTokens(const Arguments &arguments) {
  for (const server::Token &token : server::readTokens(tokenPath(arguments)))
    printLine("{:<8}{}", server::nameOf(token.role), token.name.empty() ? "-" : token.name);
  return Success;
}

ExitStatus removeToken(const Arguments &arguments) {
  server::removeToken(tokenPath(arguments), arguments.tokenName);
  return Success;
}

} // namespace scevtrack::cli
