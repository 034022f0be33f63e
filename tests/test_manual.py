"""The manual is true: its commands run and print what it shows, and its links lead somewhere."""

import os
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest

from released_files import flags_of_each_command

ROOT = Path(__file__).resolve().parent.parent
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]
BLOCK = re.compile(r"^```(\w*)\n(.*?)^```$", re.M | re.S)


def assert_shown(shown, printed):
    """`shown` is all of `printed`, but for the lines that `...` stands for."""
    pattern = "".join(r"(?:.*\n)*?" if line.strip() == "..." else re.escape(line) + r"\n"
                      for line in shown.splitlines())
    assert re.fullmatch(pattern, printed), printed


def follow(page, railyard):
    """Saves each YAML block that opens with its name, and runs each console block in turn."""
    for folder in ("docs", "examples"):
        shutil.copytree(ROOT / folder, railyard.folder / folder)
    path = f"{Path(railyard.binary).parent}:{os.environ['PATH']}"
    ran = []
    for language, text in BLOCK.findall(page.read_text()):
        if language == "yaml" and (named := re.match(r"# (\S+\.yaml)\n", text)):
            railyard.write(named[1], text)
        for step in re.split(r"^\$ ", text, flags=re.M)[1:] if language == "console" else []:
            command, shown = step.split("\n", 1)
            done = subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=railyard.folder,
                                  env={**os.environ, "PATH": path}, text=True, timeout=300,
                                  stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
            exits = re.search(r"# exits (\d)", command)
            assert done.returncode == int(exits[1] if exits else 0), command + "\n" + done.stdout
            assert_shown(shown or "...", done.stdout)
            ran.append(command.split()[1])
    return ran


def test_the_tutorial_leads_from_a_spec_to_an_accepted_cluster(railyard):
    ran = follow(ROOT / "docs/tutorial.md", railyard)
    assert {"plan", "simulate", "report", "emit", "verify"} <= set(ran)


def test_the_readme_shows_real_output(railyard):
    (_, commands), (_, shown) = BLOCK.findall(PAGES[0].read_text())[:2]
    script, command, spec = shlex.split(commands.splitlines()[0], comments=True)
    assert script == "scripts/run"
    assert_shown(shown, railyard.run(command, ROOT / spec).stdout)


def test_the_command_reference_is_the_programs_help(railyard):
    printed = subprocess.check_output([ROOT / "scripts/document-commands"], text=True,
                                      env={**os.environ, "RAILYARD": railyard.binary})
    assert "### `checkpoint sync`" in printed
    saved = (ROOT / "docs/commands.md").read_text()
    assert printed == saved, "run scripts/document-commands --save"


def test_every_flag_in_a_command_line_of_the_manual_or_a_script_exists(railyard):
    flags = flags_of_each_command(railyard.binary)
    call = re.compile(rf"\brailyard ({'|'.join(flags)}) ((?:\\\n|[^\n`|;#])*)")
    files = [*PAGES, *(path for path in ROOT.glob("deploy/**/*") if path.is_file())]
    used = [(path, command, flag) for path in files
            for command, rest in call.findall(path.read_text(errors="replace"))
            for flag in re.findall(r"(?<= )--[a-z-]+", rest)]
    assert len(used) > 100
    assert [use for use in used if use[2] not in [*flags[use[1]], "--help"]] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w\- ]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    text = BLOCK.sub("", page.read_text())
    assert text.startswith("# ")
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
        target = page.parent / file if file else page
        assert target.exists() and (not anchor or anchor in anchors(target)), f"{file}#{anchor}"
