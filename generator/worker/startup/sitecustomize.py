"""Python imports this as it starts, in each process that an author's code launches.

Its folder is on PYTHONPATH, and holds nothing else that could be imported by mistake.
"""

import importlib
import importlib.util
import os
import sys

NAME = "_fitbook_tracking"
HERE = os.path.dirname(__file__)

sys.path[:] = [folder for folder in sys.path if folder != HERE]
file = os.path.join(os.path.dirname(HERE), "tracking", "__init__.py")
spec = importlib.util.spec_from_file_location(NAME, file)
assert spec
sys.modules[NAME] = importlib.util.module_from_spec(spec)
importlib.import_module(f"{NAME}.hooks").install()

# Give way to the environment's own, if it has one.
ours = sys.modules.pop("sitecustomize")
if importlib.util.find_spec("sitecustomize"):
    importlib.import_module("sitecustomize")
else:
    sys.modules["sitecustomize"] = ours
