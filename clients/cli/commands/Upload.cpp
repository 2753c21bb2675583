#include "clients/cli/commands/Upload.h"

#include "clients/cli/input/KnownFiles.h"
#include "clients/cli/input/Unpacking.h"
#include "clients/cli/output/Progress.h"
#include "clients/cli/output/Text.h"
#include "proto/wire/Bytes.h"
#include "proto/wire/Error.h"
#include "proto/wire/Limits.h"

#include <oneapi/tbb/parallel_for_each.h>

#include <set>

namespace scevtrack::cli {
namespace {

/// Sends the modules that the server lacks, a few megabytes at a time.
class Uploader {
public:
  explicit Uploader(Client &client)
      : client(client), context(client.newContext()),
        stream(client.stub().UploadModules(context.get(), &summary)) {}

  void offer(const std::string &digest, std::string content) {
    bytes += content.size() + digest.size();
    held.emplace(digest, std::move(content));
    if (bytes >= 2 * limits::mebibyte)
      flush();
  }

  void finish() {
    flush();
    stream->WritesDone();
    client.check(stream->Finish());
  }

private:
  void flush() {
    v1::Digests offered;
    for (const auto &[digest, content] : held)
      offered.add_digests(digest);
    v1::Digests missing = client.call(&Client::Stub::FindMissingModules, offered);
    for (const std::string &digest : missing.digests()) {
      v1::Upload upload;
      upload.set_digest(digest);
      upload.set_content(std::move(held.at(digest)));
      if (!stream->Write(upload))
        client.check(stream->Finish());
    }
    held.clear();
    bytes = 0;
  }

  Client &client;
  std::unique_ptr<grpc::ClientContext> context;
  v1::UploadSummary summary;
  std::unique_ptr<grpc::ClientWriter<v1::Upload>> stream;
  std::map<std::string, std::string> held;
  size_t bytes = 0;
};

/// Enters the files that are known, if the server has them. Returns the indices of the others.
std::vector<size_t> enterKnown(Client &client, const Corpus &corpus, const KnownFiles &known,
                               v1::StartRunRequest &request) {
  v1::Digests offered;
  for (size_t i = 0; i < corpus.files.size(); ++i)
    if (!known.digestOf(i).empty())
      offered.add_digests(known.digestOf(i));
  v1::Digests reply = client.call(&Client::Stub::FindMissingModules, offered);
  std::set<std::string> missing(reply.digests().begin(), reply.digests().end());

  std::vector<size_t> others;
  for (size_t i = 0; i < corpus.files.size(); ++i) {
    if (known.digestOf(i).empty() || missing.contains(known.digestOf(i))) {
      others.push_back(i);
      continue;
    }
    v1::ModuleEntry &entry = *request.add_modules();
    entry = entryFor(corpus.files[i].label, corpus.files[i].discovered);
    entry.set_digest(known.digestOf(i));
  }
  return others;
}

void uploadCorpus(Client &client, const Corpus &corpus, v1::StartRunRequest &request) {
  KnownFiles known(corpus);
  std::vector<size_t> unread = enterKnown(client, corpus, known, request);
  Uploader uploader(client);
  Progress progress;
  size_t done = 0;
  std::mutex mutex;
  tbb::parallel_for_each(unread, [&](size_t index) {
    const InputFile &file = corpus.files[index];
    readModules(file, [&](v1::ModuleEntry entry, std::string content) {
      if (entry.status() == v1::PENDING)
        entry.set_digest(sha256(content));
      // The members of an archive have longer paths.
      if (entry.path() == file.label)
        known.note(index, entry.digest());
      std::scoped_lock lock(mutex);
      if (entry.status() == v1::PENDING)
        uploader.offer(entry.digest(), std::move(content));
      *request.add_modules() = std::move(entry);
    });
    std::scoped_lock lock(mutex);
    progress.show("Reading", ++done, unread.size());
  });
  uploader.finish();
  known.save();
}

} // namespace

void upload(Client &client, const Corpus &corpus, v1::StartRunRequest &request) {
  if (request.labels().corpus().empty())
    request.mutable_labels()->set_corpus(toUtf8(corpus.root.filename().string()));
  uploadCorpus(client, corpus, request);
  // A mistyped path must not become the commit's latest run.
  if (std::ranges::none_of(request.modules(), [](const v1::ModuleEntry &entry) {
        return entry.status() == v1::PENDING;
      })) {
    for (const v1::ModuleEntry &entry : request.modules())
      printNote(inert(entry.path()) + ": " + entry.error());
    throw Error(Error::NotFound, "no modules to analyse; nothing was stored");
  }
}

} // namespace scevtrack::cli
