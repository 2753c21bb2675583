"""`scevtrack serve`, through the CLI and through stubs generated from the schema."""

import hashlib
from pathlib import Path

import grpc
import pytest
from scevtrack.v1 import api_pb2 as api
from scevtrack.v1.api_pb2_grpc import TrackerStub

from samples import CASES, answers, counting_loop, eventually, scale_case, workers_of, write


class Session:
    def __init__(self, cli, *options):
        self.process, self.address = cli.serve(*options)
        self.channel = grpc.insecure_channel(self.address, [("grpc.enable_http_proxy", 0)])
        self.stub = TrackerStub(self.channel)
        self.token = (cli.home / "token").read_text().split()[0]

    def call(self, method, request):
        return getattr(self.stub, method)(
            request, metadata=[("authorization", f"Bearer {self.token}")], timeout=120)

    def start_run(self, contents):
        digests = {path: hashlib.sha256(content).digest() for path, content in contents.items()}
        self.call("UploadModules", (api.Upload(digest=digests[path], content=content)
                                    for path, content in contents.items()))
        run = self.call("StartRun", api.StartRunRequest(
            labels={"commit": "c"}, options={"engine": "llvm"},
            modules=[{"path": path, "digest": digest} for path, digest in digests.items()]))
        return api.RunRequest(run=f"#{run.id}")


def code_of(action):
    with pytest.raises(grpc.RpcError) as failure:
        action()
    return failure.value.code()


def test_the_cli_gives_the_same_answers_through_a_server(cli):
    server, address = cli.serve()
    assert (cli.home / "token").stat().st_mode & 0o777 == 0o600
    assert answers(cli.modules(CASES, "--server", address)) == answers(cli.modules(CASES))
    cli("run", CASES, "--commit", "remote", "--server", address)
    cli("run", CASES, "--commit", "local")
    cli("compare", "local", "remote", "--fail-on", "change", "--server", address)
    assert "in use" in cli("serve", "--listen", address, status=2).stderr

    server.terminate()
    assert server.wait() == 0
    assert (cli.home / "token").read_text().split()[0] not in "".join(server.communicate())
    assert "no answer from the server" in cli("runs", "--server", address, status=3).stderr


def test_a_client_cannot_make_the_server_write_files(cli):
    _, address = cli.serve()
    write("a.ll", counting_loop())
    dump = ["--passes", "dot-cfg", f"--llvm-option=-cfg-dot-filename-prefix={Path.cwd()}/out"]
    cli("analyze", "a.ll", *dump, "--server", address)
    assert not list(Path().glob("out*"))
    cli("analyze", "a.ll", *dump)
    assert list(Path().glob("out*"))


def test_health_and_reflection_are_on(cli):
    channel = Session(cli).channel
    serving = b"\x08\x01"
    assert channel.unary_unary("/grpc.health.v1.Health/Check")(b"") == serving
    list_services = b"\x3a\x00"
    reflect = channel.stream_stream(
        "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo")
    assert b"scevtrack.v1.Tracker" in next(reflect(iter([list_services])))


def test_only_missing_modules_are_asked_for_and_uploads_are_checked(cli):
    session = Session(cli)
    content = counting_loop().encode()
    known, unknown = hashlib.sha256(content).digest(), hashlib.sha256(b"other").digest()
    session.start_run({"a.ll": content})
    missing = session.call("FindMissingModules", api.Digests(digests=[known, unknown]))
    assert list(missing.digests) == [unknown]
    forged = iter([api.Upload(digest=unknown, content=content)])
    assert code_of(lambda: session.call("UploadModules", forged)) == (
        grpc.StatusCode.INVALID_ARGUMENT)
    request = api.StartRunRequest(labels={"commit": "c"},
                                  modules=[{"path": "a.ll", "digest": unknown}])
    assert code_of(lambda: session.call("StartRun", request)) == (
        grpc.StatusCode.FAILED_PRECONDITION)


def test_progress_streams_and_results_are_paged(cli):
    session = Session(cli)
    paths = [f"{i:02}.ll" for i in range(25)]
    name = session.start_run({path: counting_loop().encode() for path in reversed(paths)})
    last = list(session.call("WatchRun", name))[-1]
    assert (last.state, last.modules_done) == (last.COMPLETE, 25)

    pages = []
    request = api.ListResultsRequest(run=name.run, page_size=10)
    while not pages or request.page_token:
        page = session.call("ListResults", request)
        pages.append([module.path for module in page.modules])
        request.page_token = page.next_page_token
    assert pages == [paths[:10], paths[10:20], paths[20:]]


def test_cancelling_or_leaving_stops_the_worker(cli):
    session = Session(cli)
    slow = scale_case("guards-recollected-per-loop", 20_000)
    name = session.start_run({"slow.ll": slow})
    running = next(session.call("WatchRun", name))
    assert running.state == running.RUNNING
    eventually(lambda: workers_of(session.process))
    assert session.call("CancelRun", name).state == running.CANCELLED
    eventually(lambda: not workers_of(session.process))

    client = cli.start("analyze", write("slow.ll", slow), "--engine", "llvm", "--timeout", "600",
                       "--server", session.address)
    eventually(lambda: workers_of(session.process))
    client.kill()
    eventually(lambda: not workers_of(session.process))
