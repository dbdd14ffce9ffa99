"""Build the site into _build/html. Any warning, or any cell that raises, fails the build."""

import argparse
import functools
import http.server
import os
import shutil
import subprocess
import sys
import webbrowser
from pathlib import Path

import check_links
import python_runtime
import search_model
import serving
import site_libraries

ROOT = Path(__file__).resolve().parent.parent
SITE = ROOT / "_build" / "html"
_FINISHED = ROOT / "_build" / "finished"


def jupyter_book(source: Path) -> subprocess.CompletedProcess[bytes]:
    """Build the book in `source` with this Python, which the kernels must find first too."""
    site_libraries.install(source / "_build" / "html")
    tools = Path(sys.executable).parent
    environment = os.environ | {"PATH": f"{tools}{os.pathsep}{os.environ['PATH']}"}
    command = [tools / "jupyter-book", "build", source, "-W", "-n", "--keep-going", "-q"]
    return subprocess.run(command, env=environment, check=False)


def is_current() -> bool:
    sources = [*ROOT.glob("_*.yml"), *ROOT.glob("book/**/*"), *ROOT.glob("src/**/*")]
    edits = (p.stat().st_mtime for p in sources if p.is_file() and p.suffix != ".pyc")
    return _FINISHED.exists() and max(edits) < _FINISHED.stat().st_mtime


def build() -> None:
    check_links.check(ROOT / "book")
    # Always from nothing: Sphinx cannot tell which chapters a change in the package touches.
    shutil.rmtree(ROOT / "_build", ignore_errors=True)
    python_runtime.install(SITE)  # first, so that a lost connection costs no wait
    search_model.install(SITE)
    print("Running every chapter; this takes a few minutes.", flush=True)
    if jupyter_book(ROOT).returncode:
        raise SystemExit("The book did not build.")
    _FINISHED.touch()
    print(f"The book is in {SITE}")


def serve(port: int) -> None:
    handler = functools.partial(serving.Handler, directory=SITE)
    with http.server.ThreadingHTTPServer(("127.0.0.1", port), handler) as server:
        print(f"Serving at http://127.0.0.1:{port}/ until Ctrl-C.", flush=True)
        webbrowser.open(f"http://127.0.0.1:{port}/")
        server.serve_forever()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--if-changed", action="store_true", help="keep a build that is current")
    parser.add_argument("--serve", action="store_true", help="then open the site in a browser")
    parser.add_argument("--port", type=int, default=8000)
    options = parser.parse_args()
    if not (options.if_changed and is_current()):
        build()
    if options.serve:
        serve(options.port)
