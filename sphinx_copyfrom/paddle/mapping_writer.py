"""Write the text of a new mapping page, in the site's stock wording."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

from ..core.names import top_level
from ..model.translation import marked
from ..porting.model.mapping import Category
from ..porting.model.pairing import Matched, Pair
from . import formats, notes
from .api_page import page_of
from .fix import conversions, summaries, tables
from .fix.lines import AmbiguousFixError

_PADDLE_DOCS = "https://www.paddlepaddle.org.cn/documentation/docs/zh/develop/"
_TORCH_DOCS = "https://docs.pytorch.org/docs/stable/generated/"
_TENSOR = "paddle.Tensor."


@dataclass(frozen=True)
class PageWriter:
    """A mapping page for two APIs whose parameters have been paired."""

    matched: Matched
    category: Category
    #: What the docstrings say of each parameter, in English.
    described: Mapping[str, str]
    #: What differed in a call, in English.
    difference: str = ""

    def with_difference(self, difference: str) -> PageWriter:
        """Return the page for the same APIs, which tells how a call differed."""
        return replace(self, category=Category.USAGE_DIFFERS, difference=difference)

    @property
    def page(self) -> str:
        """The name of the page, which is its path without the suffix."""
        return f"{formats.ROOT}/{formats.FOLDERS[self.category]}/{self._name}"

    @property
    def _name(self) -> str:
        return self.matched.source.description.name

    @property
    def _library(self) -> str:
        return formats.columns(top_level(self._name))[0]

    @cached_property
    def text(self) -> str:
        """The page as Markdown."""
        parts = [f"## [ {formats.label_of_folder(formats.FOLDERS[self.category])} ]{self._name}"]
        for live, shown in zip(
            (self.matched.source, self.matched.target), self.matched.shown, strict=True
        ):
            name = live.description.name
            escaped = name.replace("_", r"\_")
            parts += [f"### [{escaped}]({_url(name)})", f"```python\n{name}{shown}\n```"]
        if self.category is Category.IDENTICAL:
            blank = conversions.FENCE.format(*[f"# {marked('Show one call.')}"] * 2)
            parts.append(summaries.CALLED_OTHERWISE)
            parts += ["### 转写示例", conversions.call_conversion(self.matched) or blank]
        else:
            head = tables.HEAD.format(source=self._library)
            parts += [self._summary(), "\n".join((head, *self._rows()))]
            parts += ["### 转写示例", self._out_conversion] if self._out_conversion else []
        return "\n\n".join(parts) + "\n"

    def _summary(self) -> str:
        text = summaries.USUAL[self.category].format(source=self._library)
        if self.category is Category.USAGE_DIFFERS:
            text += f"，{marked(_inline(self.difference) or 'Say how the usage differs')}"
        return f"{text}，具体如下："

    @cached_property
    def _out_conversion(self) -> str:
        pairs = self.matched.pairing.pairs
        lacks_out = any(not pair.target and pair.source[0].name == "out" for pair in pairs)
        return conversions.out_conversion(self.matched) if lacks_out else ""

    def _rows(self) -> Iterator[str]:
        """Yield a row for each of the source's parameters, and then for the target's others."""
        pairing = self.matched.pairing
        assert pairing.source
        by_name = {pair.source[0].name: pair for pair in pairing.pairs if pair.source}
        for parameter in pairing.source.parameters:
            if parameter.name == pairing.receivers[0]:
                yield f"| {parameter.name} | self | 调用该方法的对象。 |"
            elif parameter.name in by_name:
                yield self._row(by_name[parameter.name])
            else:  # The checks ignore it, as they do `name`, but the site's table lists it.
                shared = self.matched.target.has(parameter.name)
                yield self._row(Pair((parameter,), (parameter,) if shared else ()))
        yield from (self._row(pair) for pair in pairing.pairs if not pair.source)

    def _row(self, pair: Pair) -> str:
        left, right = ("".join(p.starred_name for p in side) for side in (pair.source, pair.target))
        names = [parameter.name for parameter in (*pair.target, *pair.source)]
        english = next((self.described[name] for name in names if name in self.described), "")
        about = tables.STOCK.get(names[-1], ("", ""))[0]
        about = about or marked(_inline(_first_sentence(english)) or f"Describe {names[-1]}")
        claim = self._claim(pair) or (notes.ONLY_THE_NAME if left != right else "")
        note = notes.with_claim(about, claim, left == right) if claim else f"{about}。"
        return f"| {left or '-'} | {right or '-'} | {note} |"

    def _claim(self, pair: Pair) -> str:
        try:
            claim = tables.claim_of(pair, self._library)
        except AmbiguousFixError:
            return f"{self._library} 无此参数，{marked('Say what to pass')}"
        if self._out_conversion and pair.source and pair.source[0].name == "out":
            return claim
        return claim.replace(notes.NEEDS_CONVERSION, notes.NO_CONVERSION)


def _url(name: str) -> str:
    """Return the usual address of an API's page, or an empty string for another library's."""
    if name.startswith(_TENSOR):
        return f"{_PADDLE_DOCS}{page_of('paddle.Tensor__upper')}.html"
    urls = {
        "paddle": f"{_PADDLE_DOCS}{page_of(name)}.html#{name}",
        "torch": f"{_TORCH_DOCS}{name}.html#{name}",
    }
    return urls.get(top_level(name), "")


def _first_sentence(text: str) -> str:
    return re.split(r"(?<!\be\.g)(?<!\bi\.e)\.(?:\s|$)", text, maxsplit=1)[0]


def _inline(text: str) -> str:
    """Return reST or a message as Markdown for one cell of a table."""
    text = re.sub(r"(?::\w+:)?`+", "`", " ".join(text.split()))
    # The site's scripts split a row at every bar, even at an escaped one.
    return text.replace("|", "/").replace("<", "&lt;")
