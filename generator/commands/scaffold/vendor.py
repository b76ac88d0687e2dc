"""This installation of fitbook, packed so that a report's Pages workflow can install it too.

fitbook is on no package index, and installing it by name could fetch a stranger's package.
"""

import base64
import hashlib
import io
import re
import zipfile
from contextlib import suppress
from importlib import metadata

from generator.project.inputs import files_under
from generator.project.program import PACKAGE, TEMPLATES

WHEEL = "Wheel-Version: 1.0\nGenerator: fitbook\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


def installation_files() -> dict[str, bytes]:
    """A wheel, and a requirements file that pins its libraries to the versions used here."""
    installed = metadata.distribution("fitbook")
    wheel = f"vendor/fitbook-{installed.version}-py3-none-any.whl"
    pins = []
    for line in installed.requires or []:
        if ";" not in line or re.search(r"extra == .charts.", line):
            name = re.split(r"[^\w-]", line)[0]
            with suppress(metadata.PackageNotFoundError):  # the extra is optional
                pins.append(f"{name}=={metadata.version(name)}")
    return {
        wheel: _wheel(installed),
        "vendor/requirements.txt": "\n".join([f"./{wheel}", *pins, ""]).encode(),
    }


def _wheel(installed: metadata.Distribution) -> bytes:
    info = f"fitbook-{installed.version}.dist-info"
    files = {
        f"{prefix}/{file.relative_to(folder).as_posix()}": file.read_bytes()
        for prefix, folder in [(PACKAGE.name, PACKAGE), (f"{PACKAGE.name}/templates", TEMPLATES)]
        for file in files_under(folder)
    }
    for name in ("METADATA", "entry_points.txt", "licenses/LICENSE"):
        files[f"{info}/{name}"] = (installed.read_text(name) or "").encode()
    files[f"{info}/WHEEL"] = WHEEL.encode()
    record = [f"{name},sha256={_hash(data)},{len(data)}" for name, data in files.items()]
    files[f"{info}/RECORD"] = "\n".join([*record, f"{info}/RECORD,,\n"]).encode()

    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _hash(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()
