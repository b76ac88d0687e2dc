"""A program that prints the versions of the libraries behind some modules, and of all they need."""

from __future__ import annotations

import json
import re
import sys
from importlib import metadata

# What only some systems need would not install on another.
IS_OPTIONAL = re.compile(r";.*\b(extra|sys_platform|platform_\w+|os_name)\b")


def canonical(requirement: str) -> str:
    return re.sub(r"[-_.]+", "-", re.split(r"[^\w.-]", requirement.strip())[0]).lower()


def versions(modules: set[str]) -> dict[str, str]:
    everything = [each for each in metadata.distributions() if each.metadata["Name"]]
    installed = {canonical(each.metadata["Name"]): each for each in reversed(everything)}
    wanted = [name for name, each in installed.items() if modules & _modules(name, each)]
    for name in wanted:  # which grows
        for line in installed[name].requires or ():
            needed = canonical(line)
            if needed in installed and needed not in wanted and not IS_OPTIONAL.search(line):
                wanted.append(needed)
    # A local version, as in 2.9+cpu, is on no index.
    return {name: installed[name].version.partition("+")[0] for name in sorted(wanted)}


def _modules(name: str, distribution: metadata.Distribution) -> set[str]:
    declared = (distribution.read_text("top_level.txt") or "").split()
    files = (distribution.read_text("RECORD") or "").splitlines()
    return {
        name.replace("-", "_"),
        *declared,
        *re.findall(r"(?m)^(\w+)(?:/__init__)?\.py,", "\n".join(files)),
    }


if __name__ == "__main__":
    print("\n" + json.dumps(versions(set(sys.argv[1:]))))
