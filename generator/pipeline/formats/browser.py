"""Finding the Chrome, Edge or Chromium that the user already has."""

import os
import shutil
import sys
from pathlib import Path

from generator.errors import ReportError

SETTING = "FITBOOK_BROWSER"

COMMANDS = (
    "google-chrome",
    "google-chrome-stable",
    "chromium",
    "chromium-browser",
    "microsoft-edge",
    "microsoft-edge-stable",
    "chrome",
    "msedge",
)
MAC_APPS = ("Google Chrome", "Microsoft Edge", "Chromium")
WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
    "Chromium/Application/chrome.exe",
)


def find_browser() -> str | None:
    if named := os.environ.get(SETTING):
        app = Path(named.strip('"')).expanduser()
        program = app / "Contents" / "MacOS" / app.stem if app.suffix == ".app" else app
        if found := shutil.which(str(program)):
            return found
        advice = "Give the path of Chrome, Edge or Chromium, or unset it."
        raise ReportError(f"{SETTING} is '{named}', and there is no such program. {advice}")
    for program_name in [*_installed(sys.platform), *COMMANDS]:
        if found := shutil.which(program_name):
            return found
    return None


def _installed(platform: str) -> list[str]:
    """Where the installers that leave PATH alone put a browser."""
    if platform == "darwin":
        folders = [Path("/Applications"), Path.home() / "Applications"]
        return [f"{f}/{app}.app/Contents/MacOS/{app}" for app in MAC_APPS for f in folders]
    folders = [Path(os.environ[name]) for name in WINDOWS_FOLDERS if name in os.environ]
    return [str(folder / program) for program in WINDOWS_PROGRAMS for folder in folders]
