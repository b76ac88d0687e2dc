"""The six homework experiments in two languages, as each peer's user would write them."""

# Parameters live in the pages, where the peers' caches can see them.
ARGS = {
    1: "LINE",
    2: "LINE, degrees=[1]",
    3: "LINE, degrees=[5, 10, 14]",
    4: "SINE, degrees=[1, 5, 10, 14]",
    5: "SINE, sizes=[10, 80, 320], degrees=[14]",
    6: "SINE, degrees=[14], lams=[0, 0.001, 1, 1000]",
}
TEXT = {
    "en": ("Experiment", "Polynomial regression with regularization reduces overfitting. Draft 0."),
    "zh": ("實驗", "使用多項式迴歸時，調高正則化係數可減輕過度擬合，並以交叉驗證評估。Draft 0."),
}
IMPORTS = "from peer_experiments import LINE, SINE, run"
MATH = r"w = (X^T X + \lambda I)^{-1} X^T y"


def pages():
    for lang, (word, prose) in TEXT.items():
        for n, args in ARGS.items():
            code = f"{IMPORTS}\nfigs, table = run({lang!r}, {args})\n"
            yield lang, n, f"{word} {n}", prose, code


def quarto():
    yield (
        "_quarto.yml",
        """\
project: {type: website, output-dir: site}
website: {title: Regression, sidebar: {contents: auto}}
execute: {freeze: auto, cache: true, echo: false}
format:
  html: {html-math-method: mathml, fig-format: png, fig-dpi: 100, fig-width: 6.4, fig-height: 4.8}
""",
    )
    yield "index.qmd", "# Regression\n"
    yield "zh/_metadata.yml", "lang: zh-TW\n"
    for lang, n, title, prose, code in pages():
        yield (
            f"{lang}/p{n}.qmd",
            (
                f"---\ntitle: {title}\n---\n\n{prose}\n\n$${MATH}$$\n\n"
                f"```{{python}}\n{code}table\n```\n"
            ),
        )


def mkdocs():
    yield (
        "mkdocs.yml",
        """\
site_name: Regression
site_dir: site
use_directory_urls: false
theme: {name: material, font: false}
markdown_extensions: [pymdownx.superfences, {pymdownx.arithmatex: {generic: true}}]
plugins:
  - search: {separator: '[\\s\\u200b\\-]'}
  - markdown-exec
  - i18n:
      docs_structure: folder
      languages:
        - {locale: en, name: English, default: true}
        - {locale: zh-TW, name: 中文}
""",
    )  # No maths engine ships with it: a user adds MathJax or KaTeX under extra_javascript.
    show = """\
import base64, io, matplotlib.pyplot as plt
for fig in figs:
    fig.savefig(png := io.BytesIO()); plt.close(fig)
    print(f'<img src="data:image/png;base64,{base64.b64encode(png.getvalue()).decode()}">')
print(table)
"""
    for lang, n, title, prose, code in pages():
        folder = {"en": "docs/en", "zh": "docs/zh-TW"}[lang]
        yield f"{folder}/index.md", "# Regression\n"
        yield (
            f"{folder}/p{n}.md",
            (
                f"# {title}\n\n{prose}\n\n$${MATH}$$\n\n"
                f'```python exec="on" html="on"\n{code}{show}```\n'
            ),
        )


def myst_nb():
    yield (
        "conf.py",
        """\
project = "Regression"
extensions = ["myst_nb"]
myst_enable_extensions = ["dollarmath"]
nb_execution_mode = "cache"
nb_execution_raise_on_error = True
nb_remove_code_source = True
""",
    )
    for lang, n, title, prose, code in pages():
        yield f"{lang}/index.md", "# Regression\n\n```{toctree}\n:glob:\np*\n```\n"
        yield (
            f"{lang}/p{n}.md",
            (
                "---\nfile_format: mystnb\nkernelspec: {name: python3, display_name: Python}\n---\n"
                f"# {title}\n\n{prose}\n\n$${MATH}$$\n\n```{{code-cell}} ipython3\n"
                f"%config InlineBackend.print_figure_kwargs = {{'bbox_inches': None}}\n"
                f"{code}table\n```\n"
            ),
        )


def gallery():
    yield (
        "conf.py",
        """\
project = "Regression"
extensions = ["sphinx_gallery.gen_gallery"]
exclude_patterns = ["src"]
sphinx_gallery_conf = {
    "examples_dirs": "src", "gallery_dirs": "auto", "filename_pattern": "/p", "reset_modules": (),
    "download_all_examples": False, "write_computation_times": False, "min_reported_time": 999,
}
""",
    )
    for lang, n, title, prose, code in pages():
        yield f"{lang}/index.rst", "Regression\n==========\n\n.. toctree::\n\n   auto/index\n"
        yield f"{lang}/src/GALLERY_HEADER.rst", "Experiments\n===========\n"
        yield (
            f"{lang}/src/p{n}.py",
            (f'r"""\n{title}\n{"=" * 20}\n\n{prose}\n\n.. math:: {MATH}\n"""\n{code}table\n'),
        )
