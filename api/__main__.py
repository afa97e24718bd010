"""usage: python api check|pin-symbols|pin [ROOT]

Compares the build with the API that was released, or records its API as released. ROOT has the pins, in api/ and src/.
"""

from __future__ import annotations

import re
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from abi import abi_of
from surface import BUILD, LIBRARIES, LISTS, declared, exported

import creak

ROOT = Path(*sys.argv[2:3])
RELEASE = "CREAK_" + creak.__version__.rsplit(".", 1)[0]


def mapped(library: str) -> dict[str, str]:
    """Each symbol of the version script, with its version."""
    nodes = re.findall(r"^(\S+) \{(.*?)\}", (ROOT / f"src/{library}.map").read_text(), re.MULTILINE | re.DOTALL)
    return {symbol: version for version, body in nodes for symbol in re.findall(r"(creak_\w+);", body)}


def write_map(library: str) -> None:
    """A symbol keeps its version, and a new one gets this release's."""
    old = mapped(library)
    versions = {symbol: old.get(symbol, RELEASE) for symbol in sorted(declared(library))}
    script, before = "/* Written by `make pin-api`. */\n", ""
    for version in dict.fromkeys([*old.values(), *versions.values()]):
        symbols = "".join(f"    {symbol};\n" for symbol in versions if versions[symbol] == version)
        script += f"{version} {{\nglobal:\n{symbols}" + (f"}} {before};\n" if before else "local:\n    *;\n};\n")
        before = version
    (ROOT / f"src/{library}.map").write_text(script)


def check_symbols(library: str) -> Iterator[str]:
    headers, script, binary = declared(library), mapped(library), exported(library)
    places = {"the headers": headers, f"src/{library}.map": set(script), f"{library}.so": set(binary)}
    for symbol in sorted(set().union(*places.values())):
        if lacking := [place for place, symbols in places.items() if symbol not in symbols]:
            yield f"{symbol} is not in {' or '.join(lacking)}"
        elif script[symbol] != binary[symbol]:
            yield f"{symbol} has version {binary[symbol]} in {library}.so, and {script[symbol]} in the map"


def abi_pin(library: str) -> Path:
    return ROOT / f"api/{library}.abi"


def check_abi(library: str) -> Iterator[str]:
    with tempfile.NamedTemporaryFile("w") as current:
        print(abi_of(library), file=current, flush=True)
        command = ["abidiff", "--leaf-changes-only", str(abi_pin(library)), current.name]
        compared = subprocess.run(command, stdout=subprocess.PIPE, text=True)
    if compared.returncode:
        yield f"The ABI of {library}.so is not that of {abi_pin(library).name}:\n{compared.stdout}"


def check_list(name: str) -> Iterator[str]:
    pinned, offered = set((ROOT / f"api/{name}.txt").read_text().splitlines()), set(LISTS[name]())
    yield from (f"Broken, in {name}: {line}" for line in sorted(pinned - offered))
    yield from (f"Not pinned yet, in {name}: {line}" for line in sorted(offered - pinned))


def check_client(source: Path) -> Iterator[str]:
    program, folder = BUILD.resolve() / source.stem, BUILD.resolve()
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror", "-Iinclude", f"-L{folder}", f"-Wl,-rpath,{folder}"]
    if subprocess.run(["cc", source, *flags, "-lcreak-remote", "-lcreak", "-o", program]).returncode:
        yield f"{source.name} no longer builds"
    elif subprocess.run(program).returncode:
        yield f"{source.name} no longer works"


def check() -> None:
    problems = [problem for library in LIBRARIES for problem in (*check_symbols(library), *check_abi(library))]
    problems += [problem for name in LISTS for problem in check_list(name)]
    problems += check_client(ROOT / "api/client.c")
    if problems:
        sys.exit("\n".join([*problems, "Undo what is broken; `make pin-api` pins what is only new."]))
    lines = sum(len((ROOT / f"api/{name}.txt").read_text().splitlines()) for name in LISTS)
    print(f"The API is as pinned: {sum(len(mapped(library)) for library in LIBRARIES)} functions and {lines} names.")


def pin() -> None:
    for library in LIBRARIES:
        abi_pin(library).write_text(abi_of(library))
    for name, offered in LISTS.items():
        path, lines = ROOT / f"api/{name}.txt", set(offered())
        for line in sorted(set(path.read_text().splitlines()) - lines if path.exists() else []):
            print(f"No longer pinned, which breaks the promise if it was released: {line}")
        path.write_text("".join(f"{line}\n" for line in sorted(lines)))


def pin_symbols() -> None:
    for library in LIBRARIES:
        write_map(library)


if __name__ == "__main__":
    {"check": check, "pin-symbols": pin_symbols, "pin": pin}[sys.argv[1]]()
