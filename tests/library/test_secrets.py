"""What an example prints of a private variable or file reaches no page, log, report or cache."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from measurements import leaks
from sphinx_copyfrom.library.cache.results import sealed, unsealed
from sphinx_copyfrom.library.secrets import Secrets

from .test_cache import ran

TOKEN = "tok-zqxwvjkpmzqxwvjkpmbbbb"
_READ = ">>> import os, sys; t = os.environ['API_TOKEN']\n"


def test_no_file_and_no_message_holds_a_secret(project):
    project.env["API_TOKEN"] = TOKEN
    project.conf(preview_url="https://example.org/").examples(
        shown=_READ + ">>> {'token': t}\n{'token': None}",
        cut=_READ + ">>> print(t[:14] + '...')\nnone",
        raised=_READ + ">>> raise ValueError('x' * 375 + t)",
        logged=_READ + ">>> _ = sys.stderr.write(t)\n>>> 1 / 0",
        unheeded=_READ + ">>> t",
        right=_READ + ">>> t\n'tok-...'",
        plain=">>> 1\n1",
    )
    build = project.build()
    assert build.statuses() == ["failed"] * 4 + ["passed"] * 3
    assert build.findings[0]["actual"] is None
    for finding in build.findings[:3]:
        assert "rests on the environment variable API_TOKEN" in finding["message"]
    assert TOKEN[:12] not in build.stdout + build.stderr
    files = (file for file in project.root.rglob("*") if file.is_file())
    assert [file for file in files if TOKEN[:12].encode() in file.read_bytes()] == []
    assert "lib.plain" not in ran(project.build())


def test_no_generated_way_lets_a_secret_out(tmp_path):
    assert leaks.measure(tmp_path, count=len(leaks.OUTLETS)) == {}


def test_what_is_listed_as_public_is_shown(tmp_path):
    assert len(leaks.measure(tmp_path, count=4, are_public=True)) == 4


@given(st.text(), st.binary(min_size=1), st.binary(min_size=1))
def test_only_its_own_key_opens_a_sealed_text(text, key, other):
    assert unsealed(sealed(text, key), key) == text
    assert unsealed(sealed(text, key), key + b"/" + other) is None


@pytest.mark.parametrize(
    ("name", "value", "shown"),
    [
        ("PGPASSWORD", "letmein", "<$PGPASSWORD>"),
        ("aws_secret_access_key", "/no/such/place+x", "<$aws_secret_access_key>"),
        ("LICENCE", "a1b2c3d4e5f6a7b8c9d0e1", "<$LICENCE>"),
        ("INDEX", "https://me:letmein@example.org/", "https://me:<$INDEX>@example.org/"),
        ("SIGNING_KEY", "first line of it\nsecond line of it", "<$SIGNING_KEY>\n<$SIGNING_KEY>"),
        ("USE_TOKEN", "true", None),
        ("TOKENIZERS_PARALLELISM", "disabled", None),
        ("GIT_AUTHOR_NAME", "Somebody", None),
        ("TOX_ENV_NAME", "py311-sphinx8-numpy2-docs", None),
        ("GOOGLE_CREDENTIALS", __file__, None),
    ],
)
def test_what_counts_as_a_secret(name, value, shown):
    assert Secrets({name: value}).hidden(value) == (shown or value)


def test_the_projects_own_name_is_no_secret(tmp_path, monkeypatch):
    (tmp_path / "library").mkdir()
    monkeypatch.chdir(tmp_path / "library")
    assert not Secrets({"DB_PASSWORD": "library"})


@given(st.text("XYZ", min_size=6, max_size=150), st.text("ab \n"), st.text("ab \n"))
def test_only_the_secret_is_hidden(secret, before, after):
    secrets = Secrets({"KEY": secret})
    assert secrets.hidden(before + secret + after) == f"{before}<$KEY>{after}"
    assert not secrets.are_in(before + after)
