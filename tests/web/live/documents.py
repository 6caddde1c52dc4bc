"""Markdown for property tests, dense with the lines whose meaning depends on their neighbours."""

from hypothesis import strategies as st

LINES = [
    *[
        "words",
        "*open",
        "shut*",
        "`tick",
        "a\\",
        "two  ",
        "www.example.com",
        "\ufeff",
        "\xa0",
        "\x0c",
        "\ufdd0",
    ],
    *["```", "```python", "````", "~~~", "    indented", "\ttabbed"],
    *["- item", "-", "* star", "+ plus", "1. one", "2. two", "1) bracket", "1."],
    *["| a | b |", "|---|:-:|", "a | b", "-|-", "| 1 |", "|-|"],
    *["# Title", "#", "===", "---", "***", "> quoted", ">"],
    *[
        "[ref]",
        "[text][ref]",
        "[ref]: /there",
        "[ref]:",
        "/there",
        '"title"',
        "[two",
        "lines]: /x",
        "[two lines]",
    ],
    *[
        "![alt](https://example.com/a.png)",
        "[![alt](/a.png)](/b)",
        "[a](javascript:alert(1))",
        "[a](",
        "<b>)",
    ],
    *[
        "<div>",
        "</div>",
        "<script>",
        "</script>",
        "<pre>",
        "<!--",
        "-->",
        "<?php",
        "<![CDATA[",
        "<!DOCTYPE x>",
    ],
    *[
        '<a hx-get="/x">',
        "<hr/>",
        "<https://example.com>",
        "[<https://example.com>](/b)",
        "a < b > c",
        "\x00",
    ],
]
BLOCKS = [
    "```js\nlet a;\n\nlet b;\n```",
    "- loose\n\n- list\n\n  more",
    "1. outer\n   - inner\n\n     deeper\n2. next",
    "- item\n  ```\n  code\n\n  ```",
    "| a | b |\n|---|---|\n| 1 | 2 |",
    "> quote\nlazy\n>\n> - item",
    "Heading\n-------",
]
PREFIXES = ["", "", "", "", "", " ", "  ", "   ", "\t", "> ", "- ", "1. ", "> - ", "\ufeff"]
BREAKS = ["\n", "\n", "\n\n", "\n\n", "\n\n", "\n\n\n", "\n \n", "\r\n", "\r\n\r\n", "\r"]

_piece = st.tuples(st.sampled_from(PREFIXES), st.sampled_from(LINES + BLOCKS * 2), st.sampled_from(BREAKS))
documents = st.lists(_piece.map("".join), min_size=2, max_size=12).map("".join)
