import pytest

from fzip.common.documents import parse_yaml
from fzip.errors import ConfigError


@pytest.mark.parametrize("last", ["ratio: *a30", "? *a30\n: 1"])
def test_nested_aliases_are_refused(last):
    lines = ["a0: &a0 [x, x]", *(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]" for i in range(30)), last]
    with pytest.raises(ConfigError, match=r"a\.yaml .*aliases"):
        parse_yaml("\n".join(lines), "a.yaml")


def test_an_alias_of_itself_is_refused():
    with pytest.raises(ConfigError, match="not valid YAML"):
        parse_yaml("a: &a [*a]", "a.yaml")


def test_an_ordinary_alias_works():
    assert parse_yaml("a: &size [1, 2]\nb: *size", "a.yaml") == {"a": ["1", "2"], "b": ["1", "2"]}
