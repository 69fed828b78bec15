"""The manual's examples run, and nothing public is missing from it."""

import json
import re
import shlex
import subprocess
import sys

import click
import pytest
from support import ROOT, SAMPLE, eigenweb, encoded, orl, people, write

from eigenweb import settings
from eigenweb.cli import commands as cli
from eigenweb.core.methods import METHODS
from eigenweb.core.recipe import CHOICES
from eigenweb.lab.pages.catalogue import PAGES
from eigenweb.lab.pages.check.findings import CAUSES

DOCS = {
    path: path.read_text(encoding="utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
REFERENCE = DOCS[ROOT / "docs/reference.md"]
QUERY = encoded(orl(2, 6), "JPEG", quality=95)


def examples(language):
    return [
        code
        for text in DOCS.values()
        for code in re.findall(f"```{language}\n(.*?)```", text, re.S)
    ]


@pytest.mark.parametrize("code", examples("python"), ids=lambda code: code.split()[-1])
def test_the_python_examples_run(code, reader, tmp_path):
    write(tmp_path, {"model.npz": reader.get(f"{SAMPLE}/model.npz"), "query.jpg": QUERY})
    script = f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{code}"
    run = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    assert "model.npz" not in code or run.stdout.startswith("s2 ")


@pytest.mark.parametrize(
    "line", re.findall("^eigenweb (.* faces .*)", "".join(examples("sh")), re.M)
)
def test_the_command_examples_run(line, tmp_path):
    write(tmp_path, people(range(1, 7), range(1, 8), "faces/") | {"query.jpg": QUERY})
    run = eigenweb(*shlex.split(line), cwd=tmp_path)
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) if "--json" in line else re.search("right|known", run.stdout)


def test_the_worksheet_example_can_be_done(user, folder):
    write(folder, {"worksheets/example.toml": examples("toml")[0].encode()})
    link = user.get("/worksheets/example")["steps"][0]["step"]["link"]
    answer = 100 * user.get(f"{SAMPLE}/{link}")["accuracy"]
    assert user.post("/worksheets/example", **{"step-1": str(answer)})["right"] == 1
    assert user.page("/worksheets/example/report").count("<img") == 2


def test_every_setting_is_listed_with_its_value():
    rows = re.findall(r"\| `(\w+)` \| ([\d,.]+) ?(MB|GB)? \|", DOCS[ROOT / "docs/settings.md"])
    listed = {
        name: float(n.replace(",", "")) * vars(settings).get(unit, 1) for name, n, unit in rows
    }
    actual = {
        name: value for name, value in vars(settings).items() if name.isupper() and len(name) > 2
    }
    assert listed == actual


def test_every_command_flag_and_page_is_in_the_reference():
    for name, command in cli.commands.commands.items():
        assert f"`{name}`" in REFERENCE
        params = command.get_params(click.Context(command))[:-1]  # all but --help
        for flag in (each for param in params for each in param.opts if each[0] == "-"):
            assert f"`{flag}`" in REFERENCE or f"`{flag[2:]}`" in REFERENCE
    assert [page for page in PAGES if f"`{page}`" not in REFERENCE] == []


def rows_under(heading):
    """The reference's table: each name in a row's first cell, with the names in the others."""
    section = REFERENCE.partition(f"# {heading}\n")[2].partition("\n#")[0]
    return {
        name: set(re.findall(r"`([\w-]+)", rest))
        for names, rest in re.findall(r"^\| (`.*?) \|(.*)", section, re.M)
        for name in re.findall("`(.*?)`", names)
    }


def test_the_reference_lists_every_choice_with_its_options():
    rows = rows_under("The recipe")
    assert rows.keys() == CHOICES.keys()
    assert rows["method"] >= METHODS.keys()
    for name, row in CHOICES.items():
        assert rows[name] >= {each.split(":")[0] for each in row.options if each[0].isalpha()}


def test_the_reference_lists_each_pages_own_parameters():
    rows = rows_under("Pages")
    assert rows.keys() == PAGES.keys()
    for path, page in PAGES.items():
        named = (
            rows[path] | {f"w{n}" for n in range(2, 8)} | {"photo", "query", "box", "pick", "page"}
        )
        assert named >= set(page.parameters.split()), path


def test_every_cause_of_a_failed_check_is_in_the_reference():
    assert [cause for cause in CAUSES if f"`{cause}`" not in REFERENCE] == []


def test_links_between_pages_lead_somewhere():
    for path, text in DOCS.items():
        for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", text):
            target = (path.parent / file).resolve() if file else path
            assert target.exists(), (path, file)
            headings = re.findall("^#+ (.*)", DOCS.get(target, ""), re.M)
            assert not anchor or anchor in [h.lower().replace(" ", "-") for h in headings], anchor
