"""Tokens, roles and TLS."""

import json
import ssl
import urllib.error
import urllib.request
from pathlib import Path

import grpc
import pytest

from samples import CASES, answers, counting_loop, eventually, tool, workers_of, write

ROLES = ["read", "submit", "worker", "admin"]
REFUSED = {grpc.StatusCode.UNAUTHENTICATED, grpc.StatusCode.PERMISSION_DENIED}

# A new method must be entered here, under the least role that may call it.
METHODS = {
    "read": """Compare ExportRun GetActivity GetHistory GetListings GetLoop GetModule GetReport
               GetRivals GetRun ListResults ListRuns WatchRun""".split(),
    "submit": """Analyze CancelRun FindMissingModules ImportRun Probe ResumeRun StartPair StartRun
                 UploadModules""".split(),
    "worker": ["Work"],
    "admin": ["Backup", "DeleteRun", "Prune"],
}
MAY_CALL = {"read": METHODS["read"], "submit": METHODS["read"] + METHODS["submit"],
            "worker": METHODS["worker"], "admin": sum(METHODS.values(), [])}


@pytest.fixture
def tokens(cli):
    """Each role's token, which is also in a file of the role's name."""
    made = {role: cli("token", "add", role, "--role", role).stdout.strip()
            for role in reversed(ROLES)}
    for role, token in made.items():
        write(role, token)
    return made


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    """Options for `serve`, and the file by which to trust it."""
    folder = tmp_path_factory.mktemp("tls")
    tool("openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
         "-subj", "/CN=team.test", "-addext", "subjectAltName=DNS:team.test,IP:127.0.0.1",
         "-nodes", "-keyout", folder / "key", "-out", folder / "cert")
    return ["--tls-cert", folder / "cert", "--tls-key", folder / "key"], folder / "cert"


def all_methods():
    from google.protobuf import descriptor_pool
    schema = sorted((Path(__file__).parents[2] / "proto/scevtrack/v1").glob("*.proto"))
    for file in schema:
        __import__(f"scevtrack.v1.{file.stem}_pb2")
        described = descriptor_pool.Default().FindFileByName(f"scevtrack/v1/{file.name}")
        for service in described.services_by_name.values():
            yield from service.methods


def grpc_code(address, method, token):
    with grpc.insecure_channel(address, [("grpc.enable_http_proxy", 0)]) as channel:
        path = f"/{method.containing_service.full_name}/{method.name}"
        metadata = [("authorization", f"Bearer {token}")] if token else []
        try:
            list(channel.stream_stream(path)(iter([b""]), metadata=metadata, timeout=60))
        except grpc.RpcError as error:
            return error.code()
    return grpc.StatusCode.OK


def http(url, token=None, body=None, host=None, ca=None):
    headers = {"Content-Type": "application/json"}
    headers.update({"Authorization": f"Bearer {token}"} if token else {})
    headers.update({"Host": host} if host else {})
    opener = urllib.request.build_opener(
        urllib.request.ProxyHandler({}),
        urllib.request.HTTPSHandler(context=ca and ssl.create_default_context(cafile=ca)))
    try:
        with opener.open(urllib.request.Request(url, body, headers), timeout=60) as response:
            return response.status, response.read().decode()
    except urllib.error.HTTPError as error:
        return error.code, error.read().decode()


def serve(cli, *options):
    server, address = cli.serve("--http", "127.0.0.1:0", *options)
    return server, address, server.stdout.readline().split()[-1]


def test_every_method_and_route_refuses_a_missing_token_a_wrong_one_and_a_wrong_role(cli, tokens):
    _, address, url = serve(cli)
    methods = list(all_methods())
    assert sorted(method.name for method in methods) == sorted(MAY_CALL["admin"])
    routes = 0
    for method in methods:
        route = f"{url}api/{method.name}"
        has_route = http(route, tokens["admin"], b"{}")[1].count("no such method") == 0
        routes += has_route
        for token in None, tokens["admin"][:-1], tokens["admin"] + "0":
            assert grpc_code(address, method, token) == grpc.StatusCode.UNAUTHENTICATED, method.name
            assert http(route, token, b"{}")[0] == (401 if has_route else 404), method.name
        for role, token in tokens.items():
            code, status = grpc_code(address, method, token), http(route, token, b"{}")[0]
            if method.name in MAY_CALL[role]:
                assert code not in REFUSED and status not in (401, 403), (method.name, role)
            else:
                assert code == grpc.StatusCode.PERMISSION_DENIED, (method.name, role)
                assert status == (403 if has_route else 404), (method.name, role)
    assert routes > 10
    assert [http(url + "metrics", token)[0] for token in
            (None, "wrong", tokens["worker"], tokens["read"])] == [401, 401, 403, 200]


def test_public_reading_is_a_choice_and_gives_no_more(cli, tokens):
    cli("run", write("a.ll", counting_loop()), "--commit", "c")
    _, address, url = serve(cli, "--public-read")
    for method in all_methods():
        assert (grpc_code(address, method, None) not in REFUSED) == (method.name in METHODS["read"])
        assert grpc_code(address, method, "wrong") == grpc.StatusCode.UNAUTHENTICATED
    compare = {"base": "c", "new": "c"}
    assert http(url + "api/Compare", None, json.dumps(compare).encode())[0] == 200
    compare["check"] = True
    assert http(url + "api/Compare", None, json.dumps(compare).encode())[0] == 401


def test_a_token_counts_from_when_it_is_added_until_it_is_removed(cli):
    _, address = cli.serve()
    write("ci", "\ufeff" + cli("token", "add", "ci", "--role", "read").stdout.replace("\n", "\r\n"))
    reach = ["--server", address, "--token-file", "ci"]
    cli("runs", *reach)
    assert "role submit" in cli("run", CASES, "--commit", "c", *reach, status=2).stderr
    assert cli("token", "list").stdout.split() == ["admin", "-", "read", "ci"]
    assert "already" in cli("token", "add", "ci", "--role", "admin", status=2).stderr
    cli("token", "remove", "ci")
    assert "does not accept" in cli("runs", *reach, status=2).stderr


def test_unsafe_settings_are_refused(cli, tls):
    options, _ = tls
    everywhere = ["--listen", "0.0.0.0:0"]
    assert "--tls-cert" in cli("serve", *everywhere, status=2).stderr
    assert "--tls-cert" in cli("serve", "--http", "0.0.0.0:0", status=2).stderr
    assert "token add" in cli("serve", *everywhere, *options, status=2).stderr
    write("token", "guessable").chmod(0o600)
    assert "guessed" in cli("serve", *everywhere, *options, "--token-file", "token",
                            status=2).stderr
    write("token", "secret").chmod(0o644)
    assert "any user can read" in cli("serve", "--token-file", "token", status=2).stderr
    write("token", "secret boss").chmod(0o600)
    complaint = cli("serve", "--token-file", "token", status=2).stderr
    assert "line 1" in complaint and "secret" not in complaint
    assert "certificate's key" in cli("serve", *options[:3], options[1], status=2).stderr


def test_a_team_works_over_tls_and_no_token_shows(cli, tokens, tls):
    options, ca = tls
    server, address, url = serve(cli, *options, "--jobs", "0")
    reach = ["--server", address, "--ca", ca]
    worker = cli.start("worker", *reach, "--token-file", "worker")
    [child] = eventually(lambda: workers_of(worker))
    command_line = Path(f"/proc/{child}/cmdline").read_text()
    cli("run", CASES, "--commit", "c", *reach, "--token-file", "submit")
    assert answers(cli.modules("c", *reach, "--token-file", "read", command="show")) == (
        answers(cli.modules(CASES)))

    cli("runs", "--server", address, "--token-file", "read", status=3)
    assert "role worker" in cli("worker", *reach, "--token-file", "read", status=2).stderr
    assert url.startswith("https://")
    assert [http(url + "metrics", tokens["read"], host=host, ca=ca)[0]
            for host in (None, "team.test:443", "other.test")] == [200, 200, 403]

    server.terminate()
    output, log = server.communicate()
    assert not any(token in output + log + command_line for token in tokens.values())
    events = [record["event"] for record in map(json.loads, log.splitlines())]
    assert {"started", "run_started", "run_ended", "call_refused", "stopped"} <= set(events)


def test_a_token_can_come_through_a_pipe(cli):
    _, address = cli.serve()
    token = (cli.home / "token").read_bytes()
    reach = ["--server", address, "--token-file", "/dev/stdin"]
    cli("run", CASES, "--commit", "c", *reach, stdin=b"\xef\xbb\xbf" + token)
    assert "no token" in cli("runs", *reach, status=2).stderr
