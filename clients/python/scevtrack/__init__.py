"""A client for `scevtrack serve`. The messages are those of the schema, in `scevtrack.v1`.

    with scevtrack.Client() as client:
        client.run({"sum.bc": Path("sum.bc")}, RunLabels(commit="patch"))
        for change in client.changes("main", "patch", only=["loss"]):
            print(change.path, change.function, change.verdicts)
"""

import hashlib
import ipaddress
import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeVar

import grpc  # type: ignore[import]

from scevtrack.v1 import api_pb2 as api
from scevtrack.v1.api_pb2_grpc import TrackerStub
from scevtrack.v1.comparison_pb2 import Change, Comparison, Waiver
from scevtrack.v1.details_pb2 import LoopDetail, LoopRequest
from scevtrack.v1.history_pb2 import History
from scevtrack.v1.results_pb2 import ModuleResult, Options
from scevtrack.v1.runs_pb2 import Report, Run, RunLabels

__all__ = ["Client", "Error", "Options", "RunLabels", "Waiver"]

_Response = TypeVar("_Response")
_LARGEST_PAGE = 1000
_SOCKETS = ("unix:", "unix-abstract:")


class Error(Exception):
    """A call failed. `code` is the name of its gRPC status, such as "NOT_FOUND"."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


@contextmanager
def _translating_errors() -> Iterator[None]:
    try:
        yield
    except grpc.RpcError as error:
        raise Error(error.code().name, error.details()) from None


def _default_token(address: str) -> str:
    """Looks where the command line does. Empty if there is none."""
    text = os.environ.get("SCEVTRACK_TOKEN", "")
    data = os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share"
    file = Path(os.environ.get("SCEVTRACK_HOME") or Path(data, "scevtrack"), "token")
    # The file is this machine's own server's, and no other machine may see its tokens.
    if not text and _is_local(address) and file.exists():
        text = file.read_text("utf-8-sig")
    return next((word for line in text.splitlines() for word in line.partition("#")[0].split()), "")


def _is_local(address: str) -> bool:
    host = address.rpartition(":")[0].strip("[]")
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost" or address.startswith(_SOCKETS)


def _content_of(module: bytes | Path) -> bytes:
    return module if isinstance(module, bytes) else module.read_bytes()


class Client:
    """Runs are named as on the command line, and "" means the latest. Calls raise Error.

    The connection uses TLS beyond loopback, or if `ca` or $SCEVTRACK_CA names a file of
    certificates to trust. For a call that has no method here, use `stub` with `metadata`.
    """

    def __init__(self, address: str = "127.0.0.1:50151", token: str | None = None,
                 ca: str | Path | None = None) -> None:
        token = _default_token(address) if token is None else token.strip()
        ca = None if address.startswith(_SOCKETS) else ca or os.environ.get("SCEVTRACK_CA")
        self.metadata = [("authorization", f"Bearer {token}")] if token else []
        # A proxy would be handed the token.
        options = [("grpc.enable_http_proxy", 0), ("grpc.max_receive_message_length", -1)]
        if not ca and _is_local(address):
            self._channel = grpc.insecure_channel(address, options)
        else:
            credentials = grpc.ssl_channel_credentials(Path(ca).read_bytes() if ca else None)
            self._channel = grpc.secure_channel(address, credentials, options)
        self.stub: Any = TrackerStub(self._channel)  # type: ignore[no-untyped-call]

    def __enter__(self) -> "Client":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._channel.close()

    def run(self, modules: Mapping[str, bytes | Path], labels: RunLabels,
            options: Options | None = None) -> Run:
        """Analyses and stores modules by their path in the corpus, and returns the complete run.

        A module is text IR, bitcode or an object file, and not compressed.
        """
        digests = {path: hashlib.sha256(_content_of(module)).digest()
                   for path, module in modules.items()}
        paths = {digest: path for path, digest in digests.items()}
        missing = self._call(self.stub.FindMissingModules, api.Digests(digests=paths), api.Digests)
        uploads = (api.Upload(digest=digest, content=_content_of(modules[paths[digest]]))
                   for digest in missing.digests)
        self._call(self.stub.UploadModules, uploads, api.UploadSummary)

        entries = [api.ModuleEntry(path=path, digest=digest) for path, digest in digests.items()]
        request = api.StartRunRequest(labels=labels, options=options, modules=entries)
        run = self._call(self.stub.StartRun, request, Run)
        with _translating_errors():
            *_, run = self.stub.WatchRun(api.RunRequest(run=f"#{run.id}"), metadata=self.metadata)
        if run.state != Run.COMPLETE:
            raise Error("ABORTED", f"run #{run.id} did not complete. {run.error}".strip())
        return run

    def runs(self) -> Iterator[Run]:
        """Newest first."""
        request = api.ListRunsRequest(page_size=_LARGEST_PAGE)
        for page in self._pages(self.stub.ListRuns, request, api.ListRunsResponse):
            yield from page.runs

    def results(self, run: str = "", path_prefix: str = "",
                values: bool = False) -> Iterator[ModuleResult]:
        request = api.ListResultsRequest(run=self._pin(run), path_prefix=path_prefix, values=values)
        for page in self._pages(self.stub.ListResults, request, api.ListResultsResponse):
            yield from page.modules

    def report(self, run: str = "", project_depth: int = 1, clusters: int = 3) -> Report:
        request = api.ReportRequest(run=run, project_depth=project_depth, clusters=clusters)
        return self._call(self.stub.GetReport, request, Report)

    def compare(self, base: str = "", new: str = "", fail_on: Iterable[str] = (),
                waivers: Iterable[Waiver] = ()) -> Comparison:
        """With the first page of changes. An empty `base` means the baseline of `new`."""
        request = api.CompareRequest(base=base, new=new, fail_on=fail_on, waivers=waivers)
        return self._call(self.stub.Compare, request, Comparison)

    def changes(self, base: str = "", new: str = "", only: Iterable[str] = (), project: str = "",
                function: str = "") -> Iterator[Change]:
        """All of them, losses first."""
        request = api.CompareRequest(base=base, new=new, only=only, project=project,
                                     function=function, page_size=_LARGEST_PAGE)
        for page in self._pages(self.stub.Compare, request, Comparison):
            request.base, request.new = f"#{page.base.id}", f"#{page.new.id}"
            yield from page.changes

    def history(self, engine: str = "", branch: str = "", project: str = "",
                limit: int = 50) -> History:
        request = api.HistoryRequest(engine=engine, branch=branch, project=project, limit=limit)
        return self._call(self.stub.GetHistory, request, History)

    def loop(self, run: str, path: str, function: str, loop: str) -> LoopDetail:
        """Under every engine that has run it. `loop` is its id, or its header with a "%"."""
        request = LoopRequest(run=run, path=path, function=function, loop=loop)
        return self._call(self.stub.GetLoop, request, LoopDetail)

    def _pin(self, run: str) -> str:
        """A name that keeps its meaning if the commit is run again."""
        return f"#{self._call(self.stub.GetRun, api.RunRequest(run=run), Run).id}"

    def _call(self, method: Any, request: object, _: type[_Response]) -> _Response:
        with _translating_errors():
            response: _Response = method(request, metadata=self.metadata)
        return response

    def _pages(self, method: Any, request: Any, kind: type[_Response]) -> Iterator[_Response]:
        while True:
            page: Any = self._call(method, request, kind)
            yield page
            if not page.next_page_token:
                return
            request.page_token = page.next_page_token
