"""Citing variables as a page does, without a build."""

import pickle
from pathlib import Path

from generator.outputs import Outputs
from generator.pages.article.sources import Prose
from generator.pages.languages.language import Language
from generator.pages.markup.stash import Stash
from generator.pages.values.scope import Scope
from generator.pages.values.substitution import substitute
from generator.worker.variables import snapshot


def script_with(**variables):
    """The outputs of a script that left these, as they come back from its process."""
    return pickle.loads(pickle.dumps(Outputs(variables=snapshot(variables), cells=[[]])))


def shown(text, outputs=None, **others):
    scope, stash = Scope("one", 0, {"one": outputs or Outputs(), **others}), Stash()
    return stash.as_text(substitute(Prose(Path("en.md"), text, ""), scope, Language("en"), stash))
