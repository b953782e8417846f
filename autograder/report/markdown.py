"""The one renderer for students' and staff's Markdown. The result runs no script and loads nothing."""

import functools
import html
import re
from collections.abc import Callable, Sequence
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from mdit_py_plugins.amsmath import amsmath_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin

MAX_FORMULA = 3000  # characters
TEXT_TAGS = """
    b i u s em strong sub sup small mark code pre br hr p div span center blockquote ul ol li
    h1 h2 h3 h4 h5 h6 table thead tbody tr th td
""".split()  # noqa: SIM905
MATH_TAGS = """
    math mrow mi mn mo mtext mspace mfrac msqrt mroot mstyle mpadded mphantom menclose
    msub msup msubsup munder mover munderover mtable mtr mtd
""".split()  # noqa: SIM905
MATH_ATTRIBUTES = {
    "display",
    "displaystyle",
    "mathvariant",
    "stretchy",
    "fence",
    "form",
    "accent",
    "width",
    "linethickness",
    "columnalign",
}
# Any other tag stays text, so that `a<b and c>d` loses nothing.
PLAIN_TAG = re.compile(
    rf"""(</?(?:{"|".join(TEXT_TAGS)})(?:\s+[\w-]+=(?:"[^"<>]*"|'[^'<>]*'))*\s*/?>)""", re.I
)
Pictures = Callable[[str], str | None]  # from a digest to a data: address


def render(text: str, pictures: Pictures = lambda _: None) -> Markup:
    text = (
        re.sub(r"\\\\?\((.{1,300}?)\\\\?\)", r"$\1$", text) if "`" not in text else text
    )  # LaTeX's other brackets
    if "picture:" not in text:
        return _without_pictures(text)
    return Markup(_cleaner().clean(_parser().render(text, {"pictures": pictures})))


@functools.lru_cache(maxsize=256)  # prompts and comments are the same on many pages
def _without_pictures(text: str) -> Markup:
    return Markup(_cleaner().clean(_parser().render(text, {"pictures": lambda _: None})))


@functools.cache
def _parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"])
    parser.use(dollarmath_plugin, double_inline=True, allow_digits=False, allow_labels=False).use(
        amsmath_plugin
    )
    parser.disable("html_block")  # so that Markdown and maths work inside tags, as in Jupyter
    for kind in ("math_inline", "math_inline_double", "math_block", "amsmath"):
        parser.add_render_rule(kind, _formula)
    parser.add_render_rule("html_inline", _tag)
    parser.add_render_rule("image", _picture)
    return parser


@functools.cache
def _cleaner() -> nh3.Cleaner:
    def only_own_pictures(tag: str, name: str, value: str) -> str | None:
        return (
            value
            if (name == "src") == value.startswith("data:image/")
            and (name == "src" or "data:" not in value.lower())
            else None
        )

    attributes = {
        "a": {"href"},
        "img": {"src", "alt"},
        "ol": {"start"},
        **dict.fromkeys(MATH_TAGS, MATH_ATTRIBUTES),
    }
    return nh3.Cleaner(
        tags={*TEXT_TAGS, *MATH_TAGS, "a", "img"},
        attributes=attributes | dict.fromkeys(("td", "th"), {"colspan", "rowspan"}),
        url_schemes={"http", "https", "mailto", "data"},
        attribute_filter=only_own_pictures,
    )


def _formula(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    token = tokens[index]
    source = re.sub(r"\\(begin|end)\{(?:aligned|align|eqnarray)\*?\}", r"\\\1{align*}", token.content)
    as_typed = f"<code>{html.escape(token.markup + token.content + token.markup)}</code>"
    # The converter does not escape what it is given.
    if len(source) > MAX_FORMULA or re.search(
        r"\\\w*(text|box|href|style|class|name)\w*\s*\{[^}]*[<&]", source
    ):
        return as_typed
    try:
        return convert(source, display="inline" if token.type == "math_inline" else "block")
    except Exception:  # its errors share no base class
        return as_typed


def _tag(_: Any, tokens: Sequence[Token], index: int, *__: Any) -> str:
    tag = tokens[index].content
    return tag if PLAIN_TAG.fullmatch(tag) else html.escape(tag)


def _picture(_: Any, tokens: Sequence[Token], index: int, __: Any, environment: dict[str, Pictures]) -> str:
    token = tokens[index]
    address = str(token.attrGet("src"))
    if address.startswith("picture:") and (data := environment["pictures"](address.removeprefix("picture:"))):
        return f'<img src="{html.escape(data)}" alt="{html.escape(token.content)}">'
    if address.startswith("data:image/"):
        return f'<img src="{html.escape(address)}" alt="{html.escape(token.content)}">'
    return f"<em>(A picture that is not shown: {html.escape(token.content or address[:200])})</em>"
