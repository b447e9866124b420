"""The bundle for another machine, on made-up wheels."""

import hashlib
import importlib
import shutil
import sys
from pathlib import Path
from types import SimpleNamespace
from zipfile import ZipFile

import pytest

REQUIRED = {
    "platctl": ["driver[binary]>=1", "torch", 'odbc; extra == "mssql"', 'lint; extra == "dev"'],
    "driver": ['binary; extra == "binary"', 'tzdata; sys_platform == "win32"'],
    "binary": ['colorama; os_name == "nt"', 'backport; python_version < "3.12"'],
    "torch": ['nvidia; platform_system == "Linux"'],
}
LEAVES = "odbc", "lint", "tzdata", "colorama", "backport"


def write_wheel(folder, name, version="1.0"):
    lines = [f"Requires-Dist: {need}" for need in REQUIRED.get(name, []) if "+cpu" not in version]
    with ZipFile(Path(folder, f"{name}-{version}-py3-none-any.whl"), "w") as wheel:
        wheel.writestr(f"{name}/_vendor/other-1.dist-info/METADATA", "Requires-Dist: vendored")
        extras = "Provides-Extra: mssql", "Provides-Extra: dev"
        wheel.writestr(f"{name}-{version}.dist-info/METADATA", "\n".join([*extras, *lines]))


@pytest.fixture
def bundle(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts" / "bundle")
    names = "targets", "wheels", "folder"
    yield SimpleNamespace(**{name: importlib.import_module(name) for name in names})
    for name in names:
        del sys.modules[name]


@pytest.fixture
def build(bundle):
    def run(system, python="3.11", extras=(), pins=(), lost=None, **options):
        def pip(_, __, folder, *words):
            for name, _, version in (w.partition("==") for w in words if not w.startswith("-")):
                if name != lost:
                    write_wheel(folder, name, version or "9")

        pinned = dict.fromkeys([*REQUIRED, *LEAVES], "1.0") | dict(pins)
        Path("constraints.txt").write_text("".join(f"{n}=={v}\n" for n, v in pinned.items()))
        shutil.rmtree("new", ignore_errors=True)
        Path("new").mkdir()
        write_wheel("new", "platctl")
        target = bundle.targets.Target(bundle.targets.SYSTEMS[system], python)
        source = bundle.wheels.Source(pip, target, Path("constraints.txt"), **options)
        bundle.folder.check_replaceable(Path("out"))
        bundle.wheels.gather(Path("new"), set(extras), source)
        bundle.folder.fill(Path("out"), Path("new"), target)
        return dict(path.name.split("-")[:2] for path in Path("out").glob("*.whl"))

    return run


def test_conditions_are_judged_for_the_plants_machine(build):
    always = {"platctl", "driver", "binary", "torch"}
    assert set(build("windows", "3.12", ["mssql"])) == always | {"tzdata", "colorama", "odbc"}
    assert "py -3.12 -m venv" in Path("out/INSTALL.txt").read_text("utf-8")
    assert set(build("linux", "3.11")) == always | {"backport"}


def test_gpu_libraries_come_only_when_asked_for(build, capsys):
    assert build("linux")["torch"] == "1.0+cpu"
    assert "nvidia" in build("linux", gpu_libraries=True)
    assert "constraints.txt has no nvidia" in capsys.readouterr().out


def test_a_new_bundle_replaces_the_wheels_and_keeps_the_users_files(build):
    build("windows")
    Path("out/python-installer.exe").touch()
    assert build("windows", pins={"driver": "2.0"})["driver"] == "2.0"
    assert Path("out/python-installer.exe").exists()
    assert Path("out/requirements.txt").read_text("utf-8").splitlines()[1:] == [
        f"./{path.name} --hash=sha256:{hashlib.sha256(path.read_bytes()).hexdigest()}"
        for path in sorted(Path("out").glob("*.whl"))
    ]
    assert len(list(Path("out").glob("driver-*"))) == 1


@pytest.mark.parametrize(
    ("fault", "said"),
    [
        ({"lost": "colorama"}, "no wheel of colorama"),
        ({"pins": {"driver": "0.9"}}, "platctl needs driver>=1, and not 0.9"),
        ({"extras": ["db2"]}, "no extra db2. Choose among dev, mssql"),
    ],
)
def test_an_incomplete_bundle_is_refused_and_the_earlier_one_stays(build, bundle, fault, said):
    build("linux")
    before = {path: path.read_bytes() for path in Path("out").iterdir()}
    with pytest.raises(bundle.targets.BundleError, match=said):
        build("windows", **fault)
    assert {path: path.read_bytes() for path in Path("out").iterdir()} == before


def test_a_folder_of_other_wheels_is_left_alone(build, bundle):
    Path("out").mkdir()
    write_wheel("out", "own")
    Path("out/requirements.txt").write_text("own\n")
    with pytest.raises(bundle.targets.BundleError, match="is not a bundle"):
        build("windows")
