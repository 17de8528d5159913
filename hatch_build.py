"""What pyproject.toml cannot say: the dependencies for this machine, and how an editable install finds the code."""

import platform
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.metadata.plugin.interface import MetadataHookInterface
from packaging.version import Version


def without_a_wheel() -> tuple[str, ...]:
    if platform.system() != "Linux":
        return ()
    library, version = platform.libc_ver()
    if library != "glibc":
        return ("markitdown",)  # it needs ONNX Runtime
    return ("office-oxide",) if Version(version) < Version("2.34" if platform.machine() == "x86_64" else "2.28") else ()


class Dependencies(MetadataHookInterface):
    """requirements.txt, less what has no wheel for this C library, which no marker names."""

    def update(self, metadata: dict) -> None:
        lines = Path(self.root, "requirements.txt").read_text(encoding="utf-8").splitlines()
        metadata["dependencies"] = [line for line in lines if line and not line.startswith(("#", *without_a_wheel()))]


class Editable(BuildHookInterface):
    """A .pth file in ASCII. Python before 3.13 reads it in the locale's encoding, and would garble a Chinese folder."""

    def initialize(self, version: str, build_data: dict) -> None:
        if version == "editable":
            file = Path(self.directory, "parakb.pth")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"import sys; sys.path.append({str(Path(self.root, 'scripts'))!a})\n", encoding="ascii")
            build_data["force_include_editable"] = {str(file): file.name}
