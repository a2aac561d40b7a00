import ast
import re
import sys
import tomllib
from collections import Counter
from importlib.metadata import packages_distributions

from tests.servers import ROOT

PACKAGES = ("cli", "components", "ingest", "models", "store", "workflows")
MODULES = [file for package in PACKAGES for file in (ROOT / package).rglob("*.py")]
NODES = [node for file in MODULES for node in ast.walk(ast.parse(file.read_text("utf-8")))]


def test_no_public_class_name_has_two_meanings():
    names = Counter(node.name for node in NODES if isinstance(node, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1 and name[0] != "_"] == []


def test_every_imported_library_is_declared():
    def plain(requirement):
        return re.split(r"[^\w.-]", requirement)[0].lower().replace("_", "-")

    extras = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    extras = extras["optional-dependencies"]
    lines = (ROOT / "requirements.txt").read_text("utf-8").splitlines()
    declared = set(map(plain, lines + extras["chem"] + extras["server"]))
    imported = {node.module for node in NODES if isinstance(node, ast.ImportFrom)}
    imported |= {each.name for node in NODES if isinstance(node, ast.Import) for each in node.names}
    libraries = {name.split(".")[0] for name in imported} - {*PACKAGES, *sys.stdlib_module_names}
    providers = packages_distributions()
    assert [name for name in libraries if not declared & set(map(plain, providers[name]))] == []


def test_the_architecture_page_points_at_files_that_exist():
    page = (ROOT / "docs" / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`((?:%s)/[\w/.]*)`" % "|".join(PACKAGES), page)  # noqa: UP031
    assert len(paths) > 20
    assert [path for path in paths if not (ROOT / path).exists()] == []


def test_the_image_is_given_the_source_and_nothing_else_that_a_clone_can_hold():
    lines = (ROOT / ".dockerignore").read_text("utf-8").splitlines()
    everything, *wanted = (each for each in lines if not each.startswith("#"))
    given = {file for pattern in wanted for file in ROOT.glob(pattern.removeprefix("!"))}
    source = {f for each in (*PACKAGES, "assets") for f in (ROOT / each).rglob("*") if f.is_file()}
    assert everything == "*"
    assert {each.suffix for each in source - given} <= {".pyc"}
    assert all(
        "*" not in each
        or each.endswith((".py", ".html", ".txt", ".css", ".js", ".svg", ".json.gz"))
        for each in wanted
    )
