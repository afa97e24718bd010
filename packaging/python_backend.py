"""The build backend (PEP 517 and 660) of the Python package. It needs nothing but `make`, so no network either."""

from __future__ import annotations

import base64
import hashlib
import os
import re
import subprocess
import sys
import sysconfig
import tarfile
import tempfile
import tomllib
import zipfile
from io import BytesIO
from pathlib import Path

# A frontend runs every hook in the project's root.
PROJECT = tomllib.loads(Path("pyproject.toml").read_text())["project"]
VERSION = re.findall(r'#define CREAK_VERSION "(.*)"', Path("include/creak/base.h").read_text())[0]
STEM = f"{PROJECT['name']}-{VERSION}"
# The extension module keeps to the limited API of Python 3.11.
TAG = "cp311-abi3-" + re.sub(r"[-.]", "_", sysconfig.get_platform())


def make(*arguments: str) -> None:
    subprocess.run(["make", f"-j{len(os.sched_getaffinity(0))}", f"PYTHON={sys.executable}", *arguments], check=True)


def metadata() -> bytes:
    lines = [
        "Metadata-Version: 2.2",
        f"Name: {PROJECT['name']}",
        f"Version: {VERSION}",
        f"Summary: {PROJECT['description']}",
        f"Requires-Python: {PROJECT['requires-python']}",
    ]
    for extra, requirements in PROJECT["optional-dependencies"].items():
        lines.append(f"Provides-Extra: {extra}")
        lines += [f'Requires-Dist: {requirement}; extra == "{extra}"' for requirement in requirements]
    lines += ["Description-Content-Type: text/markdown", "", Path(PROJECT["readme"]).read_text(encoding="utf-8")]
    return "\n".join(lines).encode()


def record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def write_wheel(folder: str, files: dict[str, bytes]) -> str:
    info = f"{STEM}.dist-info"
    wheel = f"Wheel-Version: 1.0\nGenerator: creak\nRoot-Is-Purelib: false\nTag: {TAG}\n"
    files = files | {f"{info}/METADATA": metadata(), f"{info}/WHEEL": wheel.encode()}
    files[f"{info}/entry_points.txt"] = b"[console_scripts]\ncreak = creak.__main__:main\n"
    record = "".join(record_line(name, content) for name, content in files.items()) + f"{info}/RECORD,,\n"
    files[f"{info}/RECORD"] = record.encode()
    path = Path(folder, f"{STEM}-{TAG}.whl")
    with zipfile.ZipFile(path, "w") as archive:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name)  # dated 1980, so that equal contents make equal wheels
            entry.external_attr = (0o100755 if name == "creak/creak" else 0o100644) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path.name


def build_wheel(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    files = {f"creak/{path.name}": path.read_bytes() for path in sorted(Path("python/creak").glob("*.py*"))}
    files["creak/py.typed"] = b""
    with tempfile.TemporaryDirectory() as folder:
        make("python-files", f"PYTHON_FILES={folder}")
        files |= {f"creak/{path.name}": path.read_bytes() for path in sorted(Path(folder).iterdir())}
    return write_wheel(wheel_directory, files)


def build_editable(wheel_directory: str, config_settings: object = None, metadata_directory: object = None) -> str:
    make("python")
    return write_wheel(wheel_directory, {"creak.pth": os.fsencode(Path("python").resolve()) + b"\n"})


def build_sdist(sdist_directory: str, config_settings: object = None) -> str:
    """The tarball of `make dist`, with the PKG-INFO that Python's tools ask for."""
    path, description = Path(sdist_directory, f"{STEM}.tar.gz"), metadata()
    with tempfile.TemporaryDirectory() as folder:
        make("dist", f"BUILD={folder}")
        with tarfile.open(Path(folder, path.name)) as source, tarfile.open(path, "w:gz") as archive:
            for member in source:
                archive.addfile(member, source.extractfile(member) if member.isfile() else None)
            entry = tarfile.TarInfo(f"{STEM}/PKG-INFO")
            entry.size = len(description)
            archive.addfile(entry, BytesIO(description))
    return path.name
