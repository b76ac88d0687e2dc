import tomllib
from collections import Counter

import pytest
from support import ROOT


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
    draft.write("glossary.toml", (ROOT / "content/glossary.toml").read_text())
    assert draft.text("zh-Hans") == "<p>协方差、方差、噪声、似然、贝叶斯、正则化、回归、“软件”</p>"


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
    counts = Counter(key for file in lists for key in tomllib.loads(file.read_text()))
    assert [key for key, count in counts.items() if count > 1] == []
