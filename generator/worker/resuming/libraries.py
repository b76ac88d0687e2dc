"""The state that libraries keep in compiled objects, and in their global settings."""

from __future__ import annotations

import functools
import mmap
import os
import sys
import types
import warnings
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from generator.outputs.scalars import library_of


class CannotRestore(Exception):
    """The state can't be copied or put back. The message says why."""


class Saved(NamedTuple):
    parts: Sequence[object] = ()  # the objects that it holds, which are saved in their turn
    steps: Sequence[Callable[[], object]] = ()  # these put it back
    size: int = 0  # in bytes


Saver = Callable[[Any, int], "Saved | None"]  # given the object, and the room in bytes


def check_room(size: int, room: int) -> None:
    if size > room:
        raise CannotRestore("the variables are too large to copy")


@functools.cache
def library_saver(base: Any) -> Saver | None:
    """How to save an object of this compiled type, if we know."""
    package, name = library_of(base), base.__name__
    ancestors = {each.__name__ for each in base.__mro__}
    if package == "_random":
        return lambda value, _: _by_call(base.setstate, value, base.getstate(value))
    if package == "numpy":
        if "BitGenerator" in ancestors:
            return _bit_generator
        is_constant = name in NUMPY_CONSTANTS or not ancestors.isdisjoint({"generic", "dtype"})
        return NUMPY.get(name, _constant if is_constant else None)
    if package == "torch":
        return TORCH.get(name.lstrip("_"))
    if base.__module__ in ("pandas._libs.internals", "pandas._libs.arrays"):
        return functools.partial(_pandas_block, base)
    return None


def _constant(*_: object) -> Saved:
    return Saved()


def _by_call(setter: Callable[..., object], *arguments: object, **options: object) -> Saved:
    """State that this one call puts back."""
    return Saved((), [functools.partial(setter, *arguments, **options)])


def _bit_generator(generator: Any, _: int) -> Saved:
    state, seeds = generator.state, generator._seed_seq
    spawned = getattr(seeds, "n_children_spawned", 0)

    def restore() -> None:
        if getattr(seeds, "n_children_spawned", 0) != spawned:
            raise CannotRestore("a later cell spawned a random generator")
        generator.state = state

    return Saved((), [restore])


def _array(array: Any, room: int) -> Saved | None:
    """A view has only its shape to keep, as its memory is put back through the array it views."""
    numpy = sys.modules["numpy"]
    plain, layout = array.view(numpy.ndarray), (array.shape, array.strides, array.dtype)
    is_writeable, is_view = array.flags.writeable, isinstance(array.base, numpy.ndarray)
    if isinstance(array.base, mmap.mmap):
        return None if is_writeable else Saved()  # putting it back would write the author's file
    has_own_data = not is_view and (is_writeable or array.flags.owndata)
    data = None
    if has_own_data:
        check_room(array.nbytes, room)
        data = plain.copy(order="K")

    def restore() -> None:
        if (array.shape, array.strides, array.dtype) != layout:
            raise CannotRestore("a later cell reshaped an array in place")
        if data is not None:
            array.flags.writeable = True
            numpy.copyto(array.view(numpy.ndarray), data)
        if array.flags.writeable != is_writeable:
            array.flags.writeable = is_writeable

    parts = [array.base] if is_view else []
    if data is not None and array.dtype.kind == "O":
        parts += data.ravel().tolist()
    return Saved(parts, [restore], 0 if data is None else data.nbytes)


def _tensor(tensor: Any, room: int) -> Saved:
    alias, history, is_leaf = tensor.data, tensor.grad_fn, tensor.is_leaf
    gradient, needs_gradient = tensor.grad if is_leaf else None, tensor.requires_grad
    hooks = {*(tensor._backward_hooks or ())}

    def place(each: Any) -> object:
        return each.data_ptr(), each.shape, each.stride(), each.dtype

    def restore() -> None:
        if tensor.grad_fn is not history:
            raise CannotRestore("a later cell changed a tensor's history in place")
        if {*(tensor._backward_hooks or ())} != hooks:
            raise CannotRestore("a later cell changed a tensor's hooks")
        if place(tensor) != place(alias):
            tensor.data = alias
        if is_leaf:
            tensor.requires_grad, tensor.grad = needs_gradient, gradient

    return Saved([tensor.untyped_storage(), gradient], [restore])


def _storage(storage: Any, room: int) -> Saved:
    if storage.filename:
        raise ValueError("putting it back would write the author's file")
    check_room(storage.nbytes(), room)
    data = storage.clone() if storage.device.type == "cpu" else storage.cpu()
    return Saved((), [lambda: storage.copy_(data)], storage.nbytes())


def _pandas_block(base: type, value: Any, _: int) -> Saved:
    """pandas keeps a frame's columns in compiled blocks, whose fields Python can set."""
    members = (each for kind in base.__mro__[:-1] for each in vars(kind).values())
    names = [each.__name__ for each in members if isinstance(each, types.GetSetDescriptorType)]
    before = {name: getattr(value, name, None) for name in names if name in PANDAS_FIELDS}

    def restore() -> None:
        for name, field in before.items():
            if getattr(value, name, None) is not field:
                setattr(value, name, field)

    return Saved([field for name, field in before.items() if name != "refs"], [restore])


PANDAS_FIELDS = (
    *("axes", "blocks", "_blklocs", "_blknos", "_is_consolidated", "_known_consolidated"),
    *("_mgr_locs", "_ndarray", "refs", "values"),
)
NUMPY_CONSTANTS = ("ufunc", "_ArrayFunctionDispatcher", "_DTypeMeta", "busdaycalendar")
NUMPY: dict[str, Saver] = {
    "ndarray": _array,
    "Generator": lambda value, _: Saved([value.bit_generator]),
    "RandomState": lambda value, _: _by_call(value.set_state, value.get_state(legacy=False)),
}
TORCH: dict[str, Saver] = {
    "TensorBase": _tensor,
    "StorageBase": _storage,
    "Generator": lambda value, _: _by_call(value.set_state, value.get_state()),
    **dict.fromkeys(["device", "dtype", "layout", "memory_format"], _constant),
}


def _python_settings(_: object) -> Saved:
    def restore_variables(variables: dict[str, str]) -> None:
        os.environ.clear()
        os.environ.update(variables)

    steps = [
        functools.partial(os.chdir, Path.cwd()),
        functools.partial(restore_variables, os.environ.copy()),
        functools.partial(vars(sys).update, stdout=sys.stdout, stderr=sys.stderr),
        warnings._filters_mutated,  # type: ignore[attr-defined]
    ]
    return Saved([sys.path, sys.argv, warnings.filters], steps)


def _logging_settings(logging: Any) -> Saved:
    """A logger that a later cell asks for stays, as a library may hold it, but starts afresh."""
    loggers = logging.root.manager.loggerDict
    known = dict(loggers)

    def reset_new() -> None:
        for name, logger in loggers.items():
            is_authors = name.partition(".")[0] not in sys.modules or name == "__main__"
            if is_authors and isinstance(logger, logging.Logger) and known.get(name) is not logger:
                logger.handlers, logger.filters, logger.propagate = [], [], True
                logger.setLevel(logging.NOTSET)

    return Saved([logging.root, *known.values()], [reset_new])


def _decimal_settings(decimal: Any) -> Saved:
    context = decimal.getcontext().copy()
    return Saved((), [lambda: decimal.setcontext(context.copy())])


def _numpy_settings(numpy: Any) -> Saved:
    printing = functools.partial(numpy.set_printoptions, **numpy.get_printoptions())
    return Saved((), [printing, functools.partial(numpy.seterr, **numpy.geterr())])


def _torch_settings(torch: Any) -> Saved:
    steps = [
        functools.partial(torch.set_rng_state, torch.get_rng_state()),
        functools.partial(torch.set_default_dtype, torch.get_default_dtype()),
        functools.partial(torch.set_grad_enabled, torch.is_grad_enabled()),
        functools.partial(torch.set_num_threads, torch.get_num_threads()),
    ]
    if torch.cuda.is_initialized():
        steps.append(
            functools.partial(torch.cuda.set_rng_state_all, torch.cuda.get_rng_state_all())
        )
    return Saved([torch._tensor_str.PRINT_OPTS], steps)


# By module: the global generators, styles and options that a cell may change.
SETTINGS: dict[str, Callable[[Any], Saved]] = {
    "sys": _python_settings,
    "random": lambda random: _by_call(random.setstate, random.getstate()),
    "logging": _logging_settings,
    "decimal": _decimal_settings,
    "numpy": _numpy_settings,
    "numpy.random": lambda random: _by_call(random.set_state, random.get_state()),
    "pandas": lambda pandas: Saved([pandas._config.config._global_config]),
    "sklearn": lambda sklearn: _by_call(sklearn.set_config, **sklearn.get_config()),
    "matplotlib": lambda mpl: Saved(
        [mpl.rcParams, mpl.colormaps, mpl.colors.get_named_colors_mapping()]
    ),
    "matplotlib._pylab_helpers": lambda helpers: Saved([helpers.Gcf.figs]),  # the open figures
    "plotly.io._templates": lambda m: _by_call(
        setattr, m.templates, "default", m.templates.default
    ),
    "torch": _torch_settings,
}
KEEP_HIDDEN_STATE = ("keras", "tensorflow")  # such as their generators, and the names of layers
