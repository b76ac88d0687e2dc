import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output
from playwright.sync_api import expect
from support import Draft

FILLER = "\n\n".join(["Nothing much happens in this paragraph. " * 8] * 8)
ENGLISH = f"""
## Covariance

Covariance, covariance and covariance. The noise is on the floor.

## Bias and variance

{FILLER}

A double helping.

{FILLER}

This is *double
descent*, above the noise floor.

{FILLER}

## Spelling

Pokémon, Bayes' rule, regularisation, colours, cross-validation, C++ `<b>` and overfitting.

The sigmoid is $\\frac{{1}}{{1 + e^{{-z}}}}$.

![A line.](figure:line)
Rising.

![](table:sum)
Totals.
"""
CHINESE = """
## 共變異數

## 偏差與變異數

## 拼法

這是五折交叉驗證誤差，以及過擬合與資料。

![線。](figure:line)
上升。

![](table:sum)
總和。
"""
GLOSSARY = """[terms]
"confidence interval" = ["信賴區間", "置信区间"]
"covariance" = ["共變異數", "协方差"]
"data" = ["資料", "数据"]
"""
AS_TYPED = {
    "en": {
        "lambda": "weight-decay",
        "\\kappa": "numerics",
        "eta": "gradient-descent",
        "bias-variance": "bias-variance",
        "bias variance tradeoff": "bias-variance",
        "difference between bias and variance": "bias-variance",
        "k-fold": "cross-validation",
        "crossvalidation": "cross-validation",
        "LOOCV": "cross-validation",
        "learning rates": "gradient-descent",
        "local minima": "gradient-descent",
        "posterior probabilities": "pokemon-types",
        "Bayes' theorem": "pokemon-types",
        "Bayes’s rule": "pokemon-types",
        "newtons basis": "numerics",
        "what is over-fitting?": "polynomial-fit",
        "L2 regularization": "weight-decay",
        "梯度下降法": "gradient-descent",
    },
    "zh-Hant": {
        "梯度下降法": "gradient-descent",
        "學習率太大": "gradient-descent",
        "過度擬合": "polynomial-fit",
        "什麼是常態分佈": "foundations",
        "共變異數矩陣的特徵值": "foundations",
        "K折交叉驗證": "cross-validation",
        "如何選擇lambda": "weight-decay",
        "綠毛蟲": "pokemon-cp",
    },
    "zh-Hans": {
        "学习率太大怎么办": "gradient-descent",
        "过度拟合": "polynomial-fit",
        "极大似然估计": "foundations",
        "偏差方差权衡": "bias-variance",
    },
}
MARKED = "[...CSS.highlights.get('found') ?? []].map((range) => range.toString())"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    draft = Draft(tmp_path_factory.mktemp("search")).started()
    draft.in_chinese_too(ENGLISH, CHINESE).with_experiment('name = "Pidgey"')
    draft.write("glossary.toml", GLOSSARY)
    for code, title in ("en", "Home"), ("zh-Hant", "首頁"):
        draft.write(f"{code}.md", f"# {title}\n\n" + "## Part\n\nAgain.\n\n" * 45)
    draft.build()
    return draft.site.as_uri()


def search(page, site, query, code="en"):
    page.goto(f"{site}/{code}/search.html")
    page.get_by_role("searchbox").fill(query)
    return page.locator(".hits a")


def test_any_spelling_finds_the_reports_own(site, page):
    for code, query, own in [
        ("en", "Pokemon", "Pokémon"),
        ("en", "Bayes' rule", "Bayes’ rule"),
        ("en", "regularization", "regularisation"),
        ("en", "color", "colours"),
        ("en", "cross validation", "cross-validation"),
        ("en", "c++", "C++"),
        ("en", "<b>", "<b>"),
        ("zh-Hant", "交叉驗證", "交叉驗證"),
        ("zh-Hant", "过拟合", "過擬合"),
        ("zh-Hant", "数据", "資料"),
        ("zh-Hans", "過擬合", "过拟合"),
    ]:
        search(page, site, query, code)
        expect(page.locator(".hits mark").first).to_have_text(own)


def test_the_book_is_found_as_people_type(book, page):
    """The chapter is among the first three places, and every word was found."""
    for code, queries in AS_TYPED.items():
        page.goto((book / code / "search.html").as_uri())
        for query, slug in queries.items():
            page.get_by_role("searchbox").fill(query)
            first = page.locator(".hits a").evaluate_all("all => all.slice(0, 3).map(a => a.href)")
            assert any(f"/{slug}.html" in address for address in first), (query, first)
            assert page.locator(".no-hits").is_hidden(), query


def test_a_short_name_is_not_found_inside_other_words(site, page):
    expect(search(page, site, "LOO")).to_have_count(0)  # "floor"


def test_no_query_breaks_the_search(site, page):
    errors = []
    page.on("pageerror", lambda error: errors.append(error))
    for query in r"\hat\beta", "(", "[a-", "...", "'", '" "', "𠀀😀":
        search(page, site, query)
    assert errors == []


def test_failing_all_the_words_the_places_with_some_are_offered(site, page):
    expect(search(page, site, "sigmoid zebra")).to_have_text(["One › Spelling"])
    expect(page.locator(".near-hits")).to_be_visible()


def test_what_is_typed_before_the_index_loads_is_kept(hosted_sample, page):
    waiting = []
    page.route("**/search-index.js", lambda route: waiting.append(route))
    with page.expect_request("**/search-index.js"):
        page.goto(f"{hosted_sample}en/search.html?q=old", wait_until="commit")
    page.get_by_role("searchbox").fill("figure")
    waiting[0].continue_()
    expect(page.locator(".hits mark").first).to_have_text("Figure")
    expect(page.get_by_role("searchbox")).to_have_value("figure")


def test_quotation_marks_ask_for_a_phrase(site, page):
    expect(search(page, site, "noise floor")).to_have_count(2)
    expect(search(page, site, '"noise floor"')).to_have_text(["One › Bias and variance"])


def test_exhibits_and_terms_are_found(site, page):
    expect(search(page, site, "Pidgey")).to_have_text(["One › Figure 1.1", "One › Table 1.1"])
    expect(search(page, site, "Table 1.1")).to_have_text(["One › Table 1.1"])
    expect(search(page, site, "表1.1", "zh-Hant")).to_have_text(["第一 › 表 1.1"])
    search(page, site, "confidence interval").click()
    expect(page.locator("tr:target")).to_contain_text("信賴區間")


def test_a_whole_word_comes_before_a_part_of_one(site, page):
    expect(search(page, site, "variance")).to_have_text(
        ["One › Bias and variance", "One › Covariance", "Terms"]
    )
    expect(search(page, site, "變異數", "zh-Hant").first).to_have_text("第一 › 偏差與變異數")


def test_every_hit_can_be_reached_and_is_there_after_going_back(site, page):
    hits = search(page, site, "again")
    expect(page.get_by_role("status")).to_have_text("Places found: 45")
    page.get_by_role("button", name="Show the rest").click()
    hits.last.click()
    page.go_back()
    expect(hits).to_have_count(45)


def test_an_excerpt_spells_out_a_formula(site, page):
    search(page, site, "sigmoid")
    expect(page.locator(".hits p")).to_have_text("The sigmoid is 1/(1+e^(−z)).")


def test_a_hit_opens_at_its_passage_with_the_words_marked(site, page):
    page.set_viewport_size({"width": 360, "height": 740})
    search(page, site, "double descent").click()
    expect(page.locator("main em")).to_be_in_viewport(ratio=1)
    assert page.evaluate(MARKED) == ["double\ndescent"]
    expect(page).to_have_url(f"{site}/en/one.html#bias-and-variance")


def test_a_search_that_finds_nothing_offers_the_other_languages(site, page):
    search(page, site, "誤差")
    page.locator(".no-hits").get_by_role("link", name="繁體中文").click()
    expect(page.locator(".hits mark")).to_have_text("誤差")


def test_a_notebooks_code_and_saved_outputs_are_found(draft, page):
    printed = [new_output("stream", name="stdout", text="accuracy 0.93")]
    cells = [new_markdown_cell("# One\n\n## Training"), new_code_cell("fit(X)", outputs=printed)]
    (draft.root / "content/one/en.md").unlink()
    draft.write("one/hw.ipynb", nbformat.writes(new_notebook(cells=cells)))
    draft.write("one/chapter.toml", 'script = "hw.ipynb"\nrun = false\n')
    draft.build()
    for query in ("fit(X)", "accuracy"):
        hits = search(page, draft.site.as_uri(), query)
        expect(hits).to_have_text(["One › Training"])
        hits.click()
        page.wait_for_function(f"query => {MARKED}.join() === query", arg=query)
    expect(page.locator(".opening")).to_contain_text("saved in hw.ipynb, and were not run again")
    expect(page.locator("figcaption")).to_have_count(0)
