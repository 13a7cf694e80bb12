"""Prepares Python to run a program whose requests Proctor restricts.

Python imports this module as it starts, because Proctor puts its folder in PYTHONPATH.
"""

import importlib.machinery
import importlib.util
import os
import socket
import sys

HERE = os.path.dirname(__file__)
TRIAL_FOLDER = os.path.dirname(HERE)
FIXED = set(os.environ.get("PROCTOR_FIXED_VARIABLES", "").split("="))
set_variable = type(os.environ).__setitem__
look_up = socket.getaddrinfo
FENCE = os.environ.get("HTTPS_PROXY", "")
write_bytecode = importlib.machinery.SourceFileLoader.set_data


def set_unless_fixed(environ: "os._Environ[str]", name: str, value: str) -> None:
    """Keeps a .env file from replacing the variables that Proctor has set."""
    if name not in FIXED:
        set_variable(environ, name, value)


def look_up_if_allowed(host: "str | bytes | None", port: "str | int | None", *more: int, **options: int) -> object:
    """Makes a client that ignores HTTPS_PROXY, such as aiohttp, ask that proxy before it connects."""
    if FENCE.startswith("http://127.0.0.1:") and host and str(port) == "443":
        name = host.decode() if isinstance(host, bytes) else host
        with socket.create_connection(("127.0.0.1", int(FENCE.rpartition(":")[2]))) as fence:
            fence.sendall(f"CONNECT {name}:443 HTTP/1.1\r\nHost: {name}\r\n\r\n".encode())
            if b" 403 " in fence.recv(64):
                raise socket.gaierror(f"Proctor has refused the connection to {name}; see allow_hosts")
    return look_up(host, port, *more, **options)


def write_if_installed(loader: importlib.machinery.SourceFileLoader, path: str, data: bytes, **options: int) -> None:
    """Caches the bytecode of installed packages, which some installers leave to the first import."""
    # In the scratch folder, a cache would be a change to the state.
    if "site-packages" in path.split(os.sep) and not path.startswith(TRIAL_FOLDER):
        write_bytecode(loader, path, data, **options)


type(os.environ).__setitem__ = set_unless_fixed  # type: ignore[method-assign]
importlib.machinery.SourceFileLoader.set_data = write_if_installed  # type: ignore[assignment, method-assign]
socket.getaddrinfo = look_up_if_allowed  # type: ignore[assignment]
sys.dont_write_bytecode = False

# This module hides the installation's own module of the same name, which must still run.
others = [folder for folder in sys.path if folder != HERE]
spec = importlib.machinery.PathFinder.find_spec("sitecustomize", others)
if spec and spec.loader:
    spec.loader.exec_module(importlib.util.module_from_spec(spec))
