{# The parts of the reference document from which Pandoc takes a Word file's page and styles.
   Word measures lengths in twentieths of a point, and type in halves. It wants each element's
   children in the order that they have here. #}

{% macro namespaces() -%}
xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main" xmlns:r="http://schemas.openxmlformats.org/officeDocument/2006/relationships"
{%- endmacro %}

{% macro twips(points) %}{{ (20 * points) | round | int }}{% endmacro %}

{% macro document(page) %}
<w:document {{ namespaces() }}><w:body>{{ section(page, page.columns, true) }}</w:body></w:document>
{% endmacro %}

{% macro section(page, columns, has_footer=false) %}
{% set margin = twips(page.margin) %}
<w:sectPr>
{% if has_footer %}<w:footerReference w:type="default" r:id="footer"/>{% endif %}
<w:type w:val="continuous"/>
<w:pgSz w:w="{{ twips(page.width) }}" w:h="{{ twips(page.height) }}"/>
<w:pgMar w:top="{{ margin }}" w:right="{{ margin }}" w:bottom="{{ margin }}" w:left="{{ margin }}" w:header="{{ twips(page.margin / 3) }}" w:footer="{{ twips(page.margin / 3) }}" w:gutter="0"/>
<w:cols w:num="{{ columns }}" w:space="{{ twips(page.gap) }}"/>
</w:sectPr>
{% endmacro %}

{% macro relationships() %}
<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">
<Relationship Id="footer" Type="http://schemas.openxmlformats.org/officeDocument/2006/relationships/footer" Target="footer1.xml"/>
</Relationships>
{% endmacro %}

{% macro footer() %}
<?xml version="1.0" encoding="UTF-8"?>
<w:ftr {{ namespaces() }}><w:p><w:pPr><w:pStyle w:val="Footer"/></w:pPr><w:fldSimple w:instr="PAGE"><w:r><w:t>1</w:t></w:r></w:fldSimple></w:p></w:ftr>
{% endmacro %}

{% macro spacing(before, after, line=none) %}
<w:spacing w:before="{{ twips(before) }}" w:after="{{ twips(after) }}"{% if line %} w:line="{{ (240 * line) | int }}" w:lineRule="auto"{% endif %}/>
{% endmacro %}

{% macro bar(colour) %}
<w:pBdr><w:left w:val="single" w:sz="18" w:space="6" w:color="{{ colour }}"/></w:pBdr>
{% endmacro %}

{% macro font(latin, chinese) %}
<w:rFonts w:ascii="{{ latin }}" w:hAnsi="{{ latin }}" w:cs="{{ latin }}" w:eastAsia="{{ chinese }}"/>
{% endmacro %}

{# The call's body holds the paragraph's own properties. #}
{% macro paragraph(name, base="Normal", face="", size=none, bold=false, colour="", next="") %}
<w:style w:type="paragraph" w:styleId="{{ name | title | replace(' ', '') }}"><w:name w:val="{{ name }}"/><w:basedOn w:val="{{ base }}"/>{% if next %}<w:next w:val="{{ next }}"/>{% endif %}<w:qFormat/>
<w:pPr>{{ caller() }}</w:pPr>
<w:rPr>{{ face }}{% if bold %}<w:b/>{% endif %}{% if colour %}<w:color w:val="{{ colour }}"/>{% endif %}{% if size %}<w:sz w:val="{{ (2 * [size, 7] | max) | round | int }}"/>{% endif %}</w:rPr>
</w:style>
{% endmacro %}

{% macro character(name) %}
<w:style w:type="character" w:styleId="{{ name | title | replace(' ', '') }}"><w:name w:val="{{ name }}"/><w:rPr>{{ caller() }}</w:rPr></w:style>
{% endmacro %}

{% macro styles(page, code, colours) %}
{% set size, muted = page.font_size, "646B78" %}
{% set song, hei, region = ("SimSun", "Microsoft YaHei", "CN") if code == "zh-Hans" else ("PMingLiU", "Microsoft JhengHei", "TW") %}
{% set sans, mono = font("Calibri", hei), font("Consolas", hei) %}
<w:styles {{ namespaces() }}>
<w:docDefaults>
<w:rPrDefault><w:rPr>{{ font("Cambria", song) }}<w:sz w:val="{{ (2 * size) | round | int }}"/><w:lang w:val="en-GB" w:eastAsia="zh-{{ region }}"/></w:rPr></w:rPrDefault>
<w:pPrDefault><w:pPr><w:widowControl/>{{ spacing(0, 7, 1.1) }}</w:pPr></w:pPrDefault>
</w:docDefaults>
<w:style w:type="paragraph" w:default="1" w:styleId="Normal"><w:name w:val="Normal"/><w:qFormat/></w:style>
{% call paragraph("Body Text") %}{% endcall %}
{% call paragraph("First Paragraph", "BodyText", next="BodyText") %}{% endcall %}
{% call paragraph("Compact", "BodyText") %}{{ spacing(0, 4) }}{% endcall %}
{% call paragraph("Centred", "BodyText") %}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("Flush Right", "BodyText") %}<w:jc w:val="right"/>{% endcall %}
{% call paragraph("Equation", "Centred") %}{{ spacing(2, 2) }}{% endcall %}
{% call paragraph("Equation Number", "FlushRight") %}{{ spacing(2, 2) }}{% endcall %}
{% call paragraph("Title", face=sans, size=2 * size, bold=true, next="BodyText") %}<w:keepNext/>{{ spacing(0, 6, 1) }}{% endcall %}
{% call paragraph("Subtitle", face=sans, size=1.15 * size, colour=muted) %}<w:keepNext/>{% endcall %}
{% call paragraph("Author", face=sans) %}<w:keepNext/>{{ spacing(0, 3) }}{% endcall %}
{% call paragraph("Date", face=sans, colour=muted) %}{{ spacing(0, 10) }}{% endcall %}
{% for scale in (1.5, 1.25, 1.1, 1, 1, 1) %}
{% call paragraph("heading %d" % loop.index, face=sans, size=scale * size, bold=true, next="BodyText") %}<w:keepNext/><w:keepLines/>{{ spacing(11 * scale, 5, 1) }}<w:outlineLvl w:val="{{ loop.index0 }}"/>{% endcall %}
{% endfor %}
{% call paragraph("toc 1", face=sans) %}{{ spacing(3, 1) }}{% endcall %}
{% call paragraph("Block Text", "BodyText") %}{{ bar("D0D3D9") }}<w:ind w:left="280"/>{% endcall %}
{% for name, colour in {"Box": "9AA0AB", "Box Info": "1F6FC5", "Box Success": "18804F", "Box Warning": "C75B00", "Box Danger": "C62F3E"}.items() %}
{% call paragraph(name, "BodyText") %}{{ bar(colour) }}<w:ind w:left="170"/>{% endcall %}
{% call paragraph(name ~ " Kept", name | replace(" ", "")) %}<w:keepNext/>{% endcall %}
{% endfor %}
{% call paragraph("Notice", face=sans, size=0.85 * size, colour=muted) %}{{ bar("C75B00") }}<w:ind w:left="170"/>{% endcall %}
{% call paragraph("Definition Term", bold=true) %}<w:keepNext/>{{ spacing(0, 0) }}{% endcall %}
{% call paragraph("Definition") %}<w:ind w:left="360"/>{% endcall %}
{% call paragraph("Bibliography") %}{{ spacing(0, 4) }}<w:ind w:left="480" w:hanging="480"/>{% endcall %}
{% call paragraph("Source Code", face=mono, size=0.77 * size) %}<w:shd w:val="clear" w:color="auto" w:fill="F4F4F1"/>{{ spacing(4, 6, 1) }}{% endcall %}
{% call paragraph("Output", face=mono, size=0.77 * size) %}{{ spacing(0, 7, 1) }}{% endcall %}
{% call paragraph("Wide Output", "Output", size=7) %}{% endcall %}
{% call paragraph("File Name", face=mono, size=0.77 * size, colour=muted) %}<w:keepNext/>{{ spacing(4, 0) }}{% endcall %}
{% call paragraph("Picture") %}{{ spacing(4, 6, 1) }}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("Figure", "Picture", face=sans, size=0.85 * size) %}<w:keepNext/>{{ spacing(2, 3, 1) }}{% endcall %}
{% call paragraph("caption", face=sans, size=0.9 * size, colour="40454F", next="BodyText") %}<w:keepLines/>{{ spacing(2, 10, 1) }}{% endcall %}
{% call paragraph("Image Caption", "Caption") %}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("Table Caption", "Caption") %}<w:keepNext/>{{ spacing(8, 4, 1) }}<w:jc w:val="center"/>{% endcall %}
{% call paragraph("Table Note", "Caption", size=0.8 * size) %}{% endcall %}
{% for name, scale in {"Table Text": 0.9, "Table Small": 0.73}.items() %}
{% call paragraph(name, face=sans, size=scale * size) %}<w:keepLines/>{{ spacing(1.5, 1.5, 1) }}{% endcall %}
{% call paragraph(name ~ " Kept", name | replace(" ", "")) %}<w:keepNext/>{% endcall %}
{% endfor %}
{% call paragraph("Gap") %}<w:spacing w:after="0" w:line="160" w:lineRule="exact"/>{% endcall %}
{% call paragraph("footnote text", size=0.85 * size) %}{{ spacing(0, 3, 1) }}{% endcall %}
{% call paragraph("Footnote Block Text", "FootnoteText") %}<w:ind w:left="280"/>{% endcall %}
{% call paragraph("footer", face=sans, size=9, colour=muted) %}{{ spacing(0, 0, 1) }}<w:jc w:val="center"/>{% endcall %}

{% call character("footnote reference") %}<w:vertAlign w:val="superscript"/>{% endcall %}
{% call character("Hyperlink") %}<w:color w:val="1A62B0"/>{% endcall %}
{% call character("Verbatim Char") %}{{ mono }}<w:sz w:val="{{ (1.8 * size) | round | int }}"/>{% endcall %}
{% call character("Marked") %}<w:shd w:val="clear" w:color="auto" w:fill="FFF0A8"/>{% endcall %}
{% call character("Best") %}<w:b/><w:bdr w:val="single" w:sz="4" w:space="0" w:color="18804F"/><w:shd w:val="clear" w:color="auto" w:fill="DFEDE6"/>{% endcall %}
{% for name, colour in {"Keyword": "8436B8", "Name": "1A62B0", "String": "147044", "Number": "A84C00", "Comment": muted}.items() %}
{% call character("Code " ~ name) %}<w:color w:val="{{ colour }}"/>{% endcall %}
{% endfor %}
{% for name, (ink, paper) in colours.items() %}
{% call character(name) %}{% if ink %}<w:color w:val="{{ ink }}"/>{% endif %}{% if paper %}<w:shd w:val="clear" w:color="auto" w:fill="{{ paper }}"/>{% endif %}{% endcall %}
{% endfor %}

<w:style w:type="table" w:default="1" w:styleId="TableNormal"><w:name w:val="Normal Table"/></w:style>
<w:style w:type="table" w:styleId="Table"><w:name w:val="Table"/><w:basedOn w:val="TableNormal"/><w:qFormat/>
<w:tblPr><w:jc w:val="center"/>
<w:tblBorders><w:top w:val="single" w:sz="8" w:color="40454F"/><w:bottom w:val="single" w:sz="8" w:color="40454F"/><w:insideH w:val="single" w:sz="2" w:color="D0D3D9"/></w:tblBorders>
<w:tblCellMar><w:left w:w="80" w:type="dxa"/><w:right w:w="80" w:type="dxa"/></w:tblCellMar>
</w:tblPr>
</w:style>
</w:styles>
{% endmacro %}
