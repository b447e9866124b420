"""The machines that a bundle can be built for."""

from dataclasses import dataclass


class BundleError(Exception):
    """Its message gives the cause and the remedy."""


@dataclass(frozen=True)
class System:
    title: str
    platform: str  # as sys.platform
    machine: str  # as platform.machine()


SYSTEMS = {
    "windows": System("Windows on x86-64", "win32", "AMD64"),
    "linux": System("Linux on x86-64", "linux", "x86_64"),
    "linux-arm": System("Linux on 64-bit Arm", "linux", "aarch64"),
}
# The oldest that PyTorch is built for. This machine's own may be newer than the plant's.
GLIBC_MINOR = 28


@dataclass(frozen=True)
class Target:
    system: System
    python: str  # such as 3.11

    def __str__(self) -> str:
        return f"{self.system.title} with Python {self.python}"

    @property
    def is_windows(self) -> bool:
        return self.system.platform == "win32"

    def pip_options(self) -> list[str]:
        tags = ["win_amd64"]
        if not self.is_windows:
            names = [*(f"manylinux_2_{n}" for n in range(GLIBC_MINOR, 4, -1)), "manylinux2014"]
            tags = [f"{name}_{self.system.machine}" for name in names]
        python = [f"--python-version={self.python}", "--implementation=cp"]
        return [*python, *(f"--platform={tag}" for tag in tags)]

    def markers(self) -> dict[str, str]:
        """What a requirement's condition, such as `os_name == "nt"`, sees on that machine."""
        return {
            "implementation_name": "cpython",
            "implementation_version": f"{self.python}.0",
            "os_name": "nt" if self.is_windows else "posix",
            "platform_machine": self.system.machine,
            "platform_python_implementation": "CPython",
            "platform_release": "",
            "platform_system": "Windows" if self.is_windows else "Linux",
            "platform_version": "",
            "python_full_version": f"{self.python}.0",
            "python_version": self.python,
            "sys_platform": self.system.platform,
        }
