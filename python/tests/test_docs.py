"""Runs the examples of the README and the docs. Those of one page run in order, in a folder that links to testdata/."""

import os
import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "testdata/README.md"])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.MULTILINE | re.DOTALL)


def pages_with(language):
    return pytest.mark.parametrize(
        "page", [page for page in PAGES if blocks(page, language)], ids=lambda page: page.name
    )


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch, testdata):
    (tmp_path / "testdata").symlink_to(testdata)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PATH", str(ROOT / "build"), prepend=os.pathsep)


@pages_with("console")
def test_commands_print_what_is_shown(page):
    """In the output that is shown, "..." stands for any text."""
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", "".join(blocks(page, "console")), re.MULTILINE):
        assert "://" not in command, "an example that is run must need no server"
        done = subprocess.run(["bash", "-c", command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        pattern = ".*".join(map(re.escape, re.split(r"^\.\.\.\n|\.\.\.", shown, flags=re.MULTILINE)))
        assert re.fullmatch(pattern, done.stdout, re.DOTALL), f"$ {command}\n{done.stdout}"


@pages_with("python")
def test_python_examples_print_what_their_comments_say(page, capsys):
    code = "".join(blocks(page, "python"))
    exec(code, {})
    printed = capsys.readouterr().out
    for shown in re.findall(r"print\(.*\)  # (.*)", code):
        assert shown in printed


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text(), flags=re.MULTILINE | re.DOTALL)


def anchors(page):
    titles = re.findall(r"^#+ (.*)", prose(page), re.MULTILINE)
    return [re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles]


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)]*)\)", prose(page)):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    assert list(broken_links(page)) == []


def test_a_broken_link_or_anchor_is_caught(tmp_path):
    (tmp_path / "a.md").write_text("# It's here\n```sh\n# comment\n```\n")
    (tmp_path / "b.md").write_text("[1](a.md#its-here) [2](c.md) [3](a.md#comment) [4](#its-here)")
    assert list(broken_links(tmp_path / "b.md")) == ["c.md", "a.md#comment", "#its-here"]


def test_the_readme_links_to_every_page():
    linked = set(re.findall(r"\(docs/([\w-]+\.md)", (ROOT / "README.md").read_text()))
    assert linked == {page.name for page in ROOT.glob("docs/*.md")}


def test_comments_name_only_pages_that_exist():
    folders = "include", "src", "examples", "python", "test", "mk", "packaging", "scripts", "testdata/make"
    files = [file for folder in folders for file in (ROOT / folder).rglob("*") if file.is_file()]
    sources = [file for file in files if file.suffix in ("", ".c", ".h", ".def", ".mk", ".py", ".sh")]
    named = {(file, page) for file in sources for page in re.findall(rb"\bdocs/[\w-]+\.md", file.read_bytes())}
    assert named
    assert [(file, page) for file, page in named if not (ROOT / page.decode()).exists()] == []
