"""Check the parameter aliases (别名) that an API page lists, by calling the live function."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from ..core.names import is_dotted_name
from ..core.text import UNDERLINE
from ..engine.check import Check, Context, Entry
from ..library.description import Detail
from ..model.findings import Place, Problem, Status, Verdict
from ..model.kinds import SIGNATURE
from ..model.settings import Settings
from ..porting.model.mapping import Keyword

_OBJECT = re.compile(r"\s*\.\. +py:(function|class|method) ?:: *([\w.]+)(.*)")
_METHOD_TITLE = re.compile(r"([A-Za-z_]\w*) ?([(（].*[)）])\s*")
_ENTRY = re.compile(r"\s*[-*+] +\*\*([A-Za-z_]\w*)\*\*")
_NAME = r"``[A-Za-z_]\w*``"
_NAMES = rf"{_NAME}(?: *(?:（[^（）]*）)? *[,，、和与或] *{_NAME}(?! *(?:可替代|是|为)))*"
#: Each alternative captures the aliases, the parameter, or both. The name of the current list entry
#: stands in for the part that is not captured.
_CLAIMS = re.compile(
    rf"(?P<instead>{_NAME}(?: *[、和与或] *{_NAME})*) *可以?[替代]{{2}} *(?P<of>{_NAME})"
    rf"|(?:(?P<this>{_NAME}) *[是为]|-) *(?P<whose>{_NAME}) *的别名"
    rf"|别名[为是]? *[:：]? *(?P<listed>{_NAMES}|[A-Za-z_]\w*(?= *(?:。|$)))",
    re.ASCII,
)


@dataclass(frozen=True, slots=True)
class AliasRequest:
    """A page's claim that an API takes a keyword as an alias of a parameter."""

    place: Place
    keyword: Keyword


def read_aliases(top: Place, lines: Sequence[str]) -> list[AliasRequest]:
    """Return one request for each alias that a page claims, even if the page repeats the claim."""
    found: dict[Keyword, AliasRequest] = {}
    api = owner = signature = entry = ""
    for number, (line, below) in enumerate(zip(lines, [*lines[1:], ""], strict=True), 1):
        if directive := _OBJECT.match(line):
            kind, name, signature = directive.groups()
            api = f"{owner}.{name}" if "." not in name else name
            entry = ""
            if kind == "class":
                owner = api
        elif line.strip() and UNDERLINE.fullmatch(below):
            entry = ""
            if owner and (method := _METHOD_TITLE.fullmatch(line)):
                api, signature = f"{owner}.{method[1]}", method[2]
        elif listed := _ENTRY.match(line):
            entry = listed[1]
        elif line[:1].strip():
            entry = ""
        if ("别名" in line or "可替代" in line) and is_dotted_name(api):
            for alias, parameter in _claims(line, entry, signature):
                # A layer's page also lists what its instances are called with.
                is_input = api == owner and parameter not in re.findall(r"\w+", signature)
                keyword = Keyword(f"{api}.forward" if is_input else api, alias, parameter)
                found.setdefault(keyword, AliasRequest(replace(top, line=number), keyword))
    return list(found.values())


def _claims(line: str, entry: str, signature: str) -> Iterator[tuple[str, str]]:
    """Yield each ``(alias, parameter)`` that a line claims."""
    for claim in _CLAIMS.finditer(line):
        aliases = re.sub(
            "（.*?）", "", claim["instead"] or claim["this"] or claim["listed"] or entry
        )
        parameter = (claim["of"] or claim["whose"] or entry).strip("`")
        # The same words also say that one API is another's alias, or may be used in its place.
        is_of_parameters = claim["listed"] or (claim["of"] and "别名" in line)
        if parameter and (is_of_parameters or parameter in re.findall(r"\w+", signature)):
            yield from (
                (a, parameter) for a in re.findall(r"\w+", aliases, re.ASCII) if a != parameter
            )


class Aliases(Check[AliasRequest, Verdict]):
    """The check that an API accepts each alias that its page lists."""

    request_types = (AliasRequest,)
    order = 450
    section = "aliases"
    nouns = ("alias", "aliases")

    def is_on(self, settings: Settings) -> bool:
        return settings.check_signatures

    def asks(self, request: AliasRequest) -> Iterator[tuple[str, Detail]]:
        yield request.keyword.api, Detail.SIGNATURE

    def judge(
        self, requests: Sequence[AliasRequest], context: Context
    ) -> Mapping[AliasRequest, Verdict]:
        from ..porting.calls.keywords import try_keywords

        verdicts = try_keywords({request.keyword: request.place for request in requests}, context)
        for request in requests:
            keyword, verdict = request.keyword, verdicts[request.keyword]
            if verdict.status is Status.FAILED:
                message = (
                    f"{keyword.api} does not take '{keyword.name}' as an alias of "
                    f"'{keyword.parameter}': {verdict.reason}.\nCorrect the alias, or remove it."
                )
                problem = Problem(SIGNATURE, message, f"alias:{keyword.name}:{keyword.parameter}")
                context.reporter.add(request.place, _ref(keyword), problem)
            elif verdict.status is not Status.VERIFIED:
                context.coverage.skip(request.place, _ref(keyword))
        return {request: verdicts[request.keyword] for request in requests}

    def entry(self, request: AliasRequest, result: Verdict) -> Entry:
        return Entry.of(request.place, _ref(request.keyword), result)


def _ref(keyword: Keyword) -> str:
    return f"{keyword.api}({keyword.name}=)"
