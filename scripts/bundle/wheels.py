"""Fetching every wheel that platctl needs on another machine.

pip picks a wheel for any platform, but judges a requirement's conditions by the machine that it
runs on: on Linux it would leave out Windows' tzdata. So the requirements are followed here.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from email import message_from_bytes
from pathlib import Path
from zipfile import ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from targets import BundleError, Target


@dataclass(frozen=True)
class Wheel:
    name: str
    version: str
    extras: frozenset[str]
    requirements: tuple[Requirement, ...]


@dataclass(frozen=True)
class Source:
    pip: Callable[..., None]
    target: Target
    constraints: Path
    torch_index: str | None = None
    gpu_libraries: bool = False

    def fetch(self, needs: Iterable[Requirement], folder: Path) -> None:
        pins, wanted, unpinned = read_pins(self.constraints), [], set()
        for need in needs:
            name = canonicalize_name(need.name)
            if name not in pins:
                unpinned.add(name)
                wanted.append(f"{name}{need.specifier}")
            elif name == "torch" and not (self.target.is_windows or self.gpu_libraries):
                self._fetch_cpu_torch(pins[name], folder)
            else:
                wanted.append(f"{name}=={pins[name]}")
        for name in sorted(unpinned):
            print(f"{self.constraints.name} has no {name}, so the newest that fits is taken.")
        remedy = f"If it found no wheel for {self.target}, choose another version with --python."
        if wanted:
            self._download(sorted(set(wanted)), folder, remedy)

    def _fetch_cpu_torch(self, version: str, folder: Path) -> None:
        index = ["--index-url", self.torch_index] if self.torch_index else []
        remedy = (
            "For Linux, PyPI's torch brings several GB of GPU libraries that platctl does not use. "
            "Give --torch-index the address that PyTorch's install page shows for Linux, pip and "
            "CPU, or accept those libraries with --gpu-libraries."
        )
        self._download([f"torch=={version}+cpu", *index], folder, remedy)

    def _download(self, words: list[str], folder: Path, remedy: str) -> None:
        options = "--no-deps", "--only-binary=:all:", *self.target.pip_options()
        try:
            self.pip("download", "--dest", folder, *options, *words)
        except BundleError as error:
            raise BundleError(f"{error} {remedy}") from None


def gather(folder: Path, extras: set[str], source: Source) -> None:
    """Add all that the folder's wheel of platctl needs. It returns only once nothing is missing."""
    asked: set[str] = set()
    while missing := missing_from(folder, extras, source.target):
        names = {canonicalize_name(need.name) for need in missing}
        if names & asked:
            raise BundleError(f"pip gave no wheel of {', '.join(sorted(names & asked))}.")
        asked |= names
        print(f"Fetching {len(names)} of its libraries.", flush=True)
        source.fetch(missing, folder)


def missing_from(folder: Path, extras: set[str], target: Target) -> set[Requirement]:
    """What the wheels at hand require and lack. One of a version that does not fit is refused."""
    wheels = {wheel.name: wheel for wheel in map(read_wheel, folder.glob("*.whl"))}
    if unknown := extras - (known := wheels["platctl"].extras):
        raise BundleError(
            f"platctl has no extra {min(unknown)}. Choose among {', '.join(sorted(known))}."
        )
    waiting = [("platctl", extra) for extra in {"", *extras}]
    seen, missing = set(waiting), set()
    while waiting:
        name, extra = waiting.pop()
        for need in wheels[name].requirements:
            if need.marker and not need.marker.evaluate(target.markers() | {"extra": extra}):
                continue
            if not (wheel := wheels.get(canonicalize_name(need.name))):
                missing.add(need)
                continue
            if not need.specifier.contains(wheel.version, prereleases=True):
                raise BundleError(
                    f"{name} needs {wheel.name}{need.specifier}, and not {wheel.version}. "
                    "Give a version that fits in constraints.txt."
                )
            further = {(wheel.name, extra) for extra in {"", *need.extras}} - seen
            seen |= further
            waiting += further
    return missing


def read_wheel(path: Path) -> Wheel:
    name, version, *_ = path.name.split("-")
    with ZipFile(path) as archive:
        # A wheel may carry the metadata of other packages deeper down.
        inside = (n for n in archive.namelist() if n.endswith(".dist-info/METADATA"))
        fields = message_from_bytes(archive.read(min(inside, key=lambda n: n.count("/"))))
    requirements = tuple(map(Requirement, fields.get_all("Requires-Dist", [])))
    extras = frozenset(fields.get_all("Provides-Extra", []))
    return Wheel(canonicalize_name(name), version, extras, requirements)


def read_pins(constraints: Path) -> dict[str, str]:
    lines = (line.partition("#")[0].strip() for line in constraints.read_text("utf-8").splitlines())
    pins = (line.split("==") for line in lines if line)
    return {canonicalize_name(name): version for name, version in pins}
