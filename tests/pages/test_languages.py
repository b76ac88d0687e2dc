import re
import tomllib
from collections import Counter

import pytest
from support import ROOT

from generator.pages.fragments import typeset
from generator.pages.languages.language import Language, read_glossary
from generator.pages.languages.simplified import simplify
from generator.text import named

BUILT_IN = read_glossary(ROOT / "templates/words/glossary.toml").usage


def test_a_translation_has_the_originals_anchors(draft):
    draft.in_chinese_too("## Overfitting\n\n## Fit {#ridge}", "## 過擬合\n\n## 擬合")
    assert '<h2 id="overfitting">過擬合</h2>' in draft.text("zh-Hant")
    assert '<h2 id="ridge">拟合</h2>' in draft.text("zh-Hans")


def test_a_line_break_is_a_space_only_in_english(draft):
    draft.in_chinese_too("training\nerror", "訓練\n誤差，\n**訓練**\n誤差\nMSE")
    assert draft.text() == "<p>training\nerror</p>"
    assert draft.text("zh-Hant") == "<p>訓練誤差，<strong>訓練</strong>誤差\nMSE</p>"


def test_bold_works_beside_chinese_punctuation(draft):
    draft.in_chinese_too(chinese="**提示：**先標準化")
    assert draft.text("zh-Hant") == "<p><strong>提示：</strong>先標準化</p>"


def test_simplified_chinese_has_mainland_usage(draft):
    draft.in_chinese_too(chinese="共變異數、變異數、雜訊、概似、貝氏、正則化、迴歸、「軟體」")
    assert draft.text("zh-Hans") == "<p>协方差、方差、噪声、似然、贝叶斯、正则化、回归、“软件”</p>"


@pytest.mark.parametrize(
    ("taiwan", "mainland"),
    [
        ("最小平方法的正規方程式與正規化", "最小二乘法的正规方程与归一化"),
        ("白努利單純貝氏的信賴區間", "伯努利朴素贝叶斯的置信区间"),
        ("資料夾裡有 3 筆資料，儲存格預設空白", "文件夹里有 3 条数据，单元格默认空白"),
        # Rows and columns change places, but other senses of the same characters do not.
        ("第 2 列的最後一欄，各列的行向量", "第 2 行的最后一列，各行的列向量"),
        ("表 1 列出下列數值，逐一列出各欄位", "表 1 列出下列数值，逐一列出各字段"),
        ("每一列是一筆資料，每一行是一個特徵", "每一行是一条数据，每一列是一个特征"),
        ("第三列第2行。共 5 行程式碼", "第三行第2列。共 5 行代码"),
        (
            "每列是一人。略。略。矩陣有三行。第一行會很慢",
            "每行是一人。略。略。矩阵有三列。第一行会很慢",
        ),
        ("它占一列。方法是迴圈的第一行", "它占一行。方法是循环的第一行"),
        ("列數與行數", "行数与列数"),
        ("行列式、平行向量與排列數", "行列式、平行向量与排列数"),
        # OpenCC alone finds computing terms in these.
        ("這幾行程式改變數值", "这几行程序改变数值"),
        ("直線上的資料包含時間序列", "直线上的数据包含时间序列"),
        ("很多工具建立在評估指標上", "很多工具建立在评估指标上"),
    ],
)
def test_the_built_in_glossary_corrects_opencc(taiwan, mainland):
    assert simplify(taiwan, BUILT_IN) == mainland


def test_a_reports_glossary_overrides_the_built_in_one(draft):
    draft.in_chinese_too(chinese="正規化、雜訊")
    draft.write("glossary.toml", '[usage]\n"正規化" = "正则化"')
    assert draft.text("zh-Hans") == "<p>正则化、噪声</p>"


def test_the_page_of_terms_lists_the_words_that_the_book_uses():
    prose = "".join(file.read_text("utf-8") for file in (ROOT / "content").rglob("zh-Hant.md"))
    terms = read_glossary(ROOT / "content/glossary.toml").terms
    assert [taiwan for taiwan, _ in terms.values() if taiwan not in prose] == []


def test_users_text_and_file_names_are_not_simplified(draft):
    prose = '<%= datasets.sample["體重"][0] %><%= name %>[a](體重.txt)'
    draft.in_chinese_too(prose, f"體重{prose}").with_experiment('name = "體重"')
    draft.write("one/體重.txt", "")
    assert draft.text("zh-Hans") == '<p>体重1體重<a href="../files/one/體重.txt">a</a></p>'


def test_a_figure_is_drawn_once_and_worded_in_each_language(draft):
    figure = "![A.](figure:line)"
    draft.in_chinese_too(figure, figure).with_experiment()
    draft.edit("one/experiment.py", "y=result.name", "y=say('R&D error')")
    draft.edit("one/experiment.py", "class Params", "from generator.text import say\nclass Params")
    assert draft.error().startswith("one/zh-Hant.md:3: The label 'R&D error' has no zh-Hant")
    draft.write("one/zh-Hant.toml", '"R&D error" = "誤差"')
    # As live text, which needs no Chinese font on the machine that builds it.
    assert ">R&amp;D error</text>" in draft.text()
    assert ">誤差</text>" in draft.text("zh-Hant")
    assert ">误差</text>" in draft.text("zh-Hans")


def test_a_chapter_can_word_its_simplified_labels_itself(draft):
    draft.in_chinese_too(*["![](table:sum)"] * 2).with_experiment('name = "mass"')
    draft.write("one/zh-Hant.toml", '"mass" = "質量"')
    draft.write("one/zh-Hans.toml", '"mass" = "重量"')
    assert "質量" in draft.text("zh-Hant")
    assert "重量" in draft.text("zh-Hans")


def test_a_missing_translation_is_named(draft):
    draft.in_chinese_too()
    (draft.root / "content/one/zh-Hant.md").unlink()
    assert draft.error().startswith("one/zh-Hant.md: This page's zh-Hant text is missing")


@pytest.mark.parametrize(
    ("chinese", "message"),
    [
        ("## 甲\n\n<%= seed %>\n\n![](table:sum)", ":5: This section cites <%= seed %>, which"),
        ("## 甲\n\n6\n\n![](table:sum)", ":3: This section lacks <%= total %> of en.md:5"),
        ("<%= total %>\n\n## 甲\n\n![](table:sum)", ":3: This section cites <%= total %>"),
        ("## 甲\n\n<%= total %>", ":3: This section shows nothing, but en.md:3 shows table:sum"),
        ("<%= total %>\n\n![](table:sum)", ":1: The sections differ"),
    ],
)
def test_a_translation_cannot_drift(draft, chinese, message):
    draft.in_chinese_too("## A\n\n<%= total %>\n\n![](table:sum)", chinese)
    assert draft.with_experiment().error().startswith(f"one/zh-Hant.md{message}")


def test_no_label_has_two_translations():
    lists = (ROOT / "templates/words/zh-Hant").glob("*.toml")
    counts = Counter(key for file in lists for key in tomllib.loads(file.read_text("utf-8")))
    assert [key for key, count in counts.items() if count > 1] == []


def test_code_and_names_are_not_simplified(draft):
    code = 'df["資料"]'
    chinese = f"王乾的資料 `{code}` $\\text{{資料}}$\n\n```\n{code}\n```\n\n    {code}"
    draft.in_chinese_too(chinese=chinese)
    draft.edit("report.toml", "chapters", 'author = { en = "Wang", zh-Hant = "王乾" }\nchapters')
    page = draft.text("zh-Hans")
    assert (page.count(code), page.count("数据"), page.count("王乾")) == (3, 2, 1)
    assert "<span>王乾</span>" in (draft.site / "zh-Hans/index.html").read_text(encoding="utf-8")


def test_only_the_wording_in_a_tag_is_simplified():
    tag = '<%= "較{0}" if a["體重"] == "體重" and b.share("體重 > 1") else c | join("與") %>'
    assert simplify(tag, BUILT_IN) == tag.replace("較", "较").replace("與", "与")


def test_all_of_a_translations_faults_are_listed_at_once(draft):
    english = "<%= total %>\n\n![A.](figure:line)\n\n## A\n\n<%= seed %>"
    draft.in_chinese_too(english, "六\n\n![A.](figure:line)\n\n## 甲\n\n零").with_experiment()
    draft.edit("one/experiment.py", "y=result.name", "x=say('Up'), y=say('Down')")
    draft.edit("one/experiment.py", "class Params", "from generator.text import say\nclass Params")
    faults = re.findall(r"zh-Hant\.md:(\d+): .*?(total|seed|Up|Down)", draft.error())
    assert sorted(faults) == [("1", "total"), ("5", "Down"), ("5", "Up"), ("7", "seed")]


def test_a_name_keeps_its_typeset_power():
    label = typeset(named("η < 10⁻⁸"))
    assert Language("en").translate_html(label) == "η &lt; 10<sup>−8</sup>"
