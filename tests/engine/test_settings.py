import pytest


@pytest.mark.parametrize(
    ("settings", "options", "says"),
    [
        ({"timout": 5}, (), "copyfrom_timout is not a setting. Did you mean 'copyfrom_timeout'?"),
        ({"timeout": "60"}, (), "copyfrom_timeout must be a number above 0"),
        ({"capabilities": "GPU"}, (), "copyfrom_capabilities must be a list"),
        ({"libraries": ["lib"]}, (), "copyfrom_libraries must be a dict"),
        ({"libraries": {"a.b": {}}}, (), "top-level name"),
        ({"libraries": {"a": {"setpu": ""}}}, (), "['a']['setpu'] is not a setting"),
        ({"libraries": {"a": {"require": "1.0"}}}, (), "['require'] must be a version specifier"),
        ({"libraries": {"a": {"normalize": [("(", "")]}}}, (), "['normalize'] must be"),
        ({"libraries": {"a": {"source": "nowhere"}}}, (), "nowhere does not exist"),
        ({}, ("-D", "copyfrom_jobs=many"), "copyfrom_jobs must be a whole number"),
        ({}, ("-D", "copyfrom_run=yes"), "copyfrom_run must be True or False"),
    ],
)
def test_a_bad_setting_stops_the_build_at_its_start(project, settings, options, says):
    project.conf(**settings).page("")
    build = project.build(*options)
    assert build.status == 2
    assert says in build.stderr
    assert "reading sources" not in build.stdout


def test_settings_from_the_command_line(project):
    project.examples(f=">>> # doctest: +REQUIRES(env:A, env:B)\n>>> import time; time.sleep(60)")
    values = ["capabilities=A,B", "timeout=0.5", "jobs=1", "report_dir=../r", "cache_dir=../c"]
    build = project.build(*(f"-Dcopyfrom_{value}" for value in values))
    assert "did not end within 0.5 s" in build.stderr
    assert (project.root / "r/report.json").exists()
    assert list((project.root / "c").iterdir())
