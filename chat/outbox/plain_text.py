"""A Markdown message as it is written in a plain-text mail."""

import re
from textwrap import indent
from urllib.parse import unquote

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode

_parser = MarkdownIt("js-default")  # as in the chat window, HTML is only text
BARE_ADDRESS = re.compile(r"(?<!\S)https?://[\w./%?=&~+,:;@#-]+(?!\S)", re.ASCII)


def without_markdown(text: str) -> str:
    marked = BARE_ADDRESS.sub(r"<\g<0>>", text)  # or its underscores could be read as emphasis
    try:
        return _written(SyntaxTreeNode(_parser.parse(marked)))
    except RecursionError:  # hundreds of asterisks in a row
        return text


def _written(node: SyntaxTreeNode) -> str:
    parts = [_written(child) for child in node.children]
    match node.type:
        case "root":
            return "\n\n".join(parts)
        case "blockquote":
            return indent("\n\n".join(parts), "> ")
        case "bullet_list":
            return "\n".join(_item("• ", part) for part in parts)
        case "ordered_list":
            first = int(node.attrs.get("start", 1))
            return "\n".join(_item(f"{n}. ", part) for n, part in enumerate(parts, first))
        case "list_item" | "table" | "thead" | "tbody":
            return "\n".join(parts)
        case "tr":
            return " | ".join(parts)
        case "softbreak" | "hardbreak":
            return "\n"
        case "hr":
            return "———"
        case "link" | "image":
            return _link("".join(parts), str(node.attrs.get("href") or node.attrs.get("src", "")))
    return "".join(parts) if parts else node.content.rstrip("\n")


def _item(mark: str, text: str) -> str:
    return mark + indent(text, " " * len(mark)).lstrip()


def _link(words: str, address: str) -> str:
    """In angle brackets, where mail programs find an address's end in any language."""
    bare = address.removeprefix("mailto:").removeprefix("tel:")
    if not bare or unquote(words) == unquote(bare):
        return bare or words
    return f"{words} <{bare}>".lstrip()
