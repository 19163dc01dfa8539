import pytest
from jinja2 import DictLoader, UndefinedError

from optseg.files.cache import cache_folder
from optseg.files.report import prose


@pytest.fixture
def render(monkeypatch):
    def render(source, **facts):
        monkeypatch.setattr(prose._TEMPLATES, "loader", DictLoader({"text.txt.j2": source}))
        return prose.render_text("text.txt.j2", **facts)

    return render


def test_only_the_templates_own_empty_lines_divide_paragraphs(render):
    source = (
        "{# A comment. #}\n\n"
        "One\n  {% if no %}\nnever\n{% endif %}\n{{ '' }}\n"
        "{% set names = [\n\n1] %}\n  two.\n\n\n"
        "{% if no %}Never.{% endif %}\n\n"
        "Three."
    )
    assert render(source, no=False) == ["One two.", "Three."]


def test_punctuation_closes_up_but_a_decimal_point_does_not(render):
    source = "It held\n{% if yes %}\n, as *p* < .05\n{% endif %}\n. A & B (both\n)."
    assert render(source, yes=True) == ["It held, as *p* < .05. A & B (both)."]


def test_filters(render):
    source = (
        "{{ 1200 | counted('word') }}; {{ -0.2 | number }}; {{ -1234.56 | number(1) }}; "
        "{{ -0.456 | proportion }}; {{ -0.001 | proportion }}; {{ 'ab' | listing('or') }}"
    )
    assert render(source) == ["1,200 words; 0; -1,234.6; -.46; .00; a or b"]
    assert render("{{ range(12) | listing }}")[0].endswith("9, 10 and 11")


def test_a_fact_that_is_not_given_is_an_error(render):
    with pytest.raises(UndefinedError):
        render("{{ absent }}")


def test_a_quotation_keeps_the_space_before_its_colon(render):
    paragraphs = render('{{ a | in_quotes }} , and "{{ b }}" .', a="Il dit : non", b="Oui ; bien")
    assert paragraphs == ['“Il dit : non”, and "Oui ; bien".']


def test_a_template_that_changed_is_not_taken_from_the_cache(render, empty_cache):
    assert render("One {{ n }}.", n=1) == ["One 1."]
    assert len(list(cache_folder().glob("templates/*"))) == 1
    assert render("Two {{ n }}.", n=2) == ["Two 2."]


def test_a_cache_that_cannot_be_written_costs_no_paragraph(render, tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("OPTSEG_CACHE", str(tmp_path / "file" / "cache"))
    assert render("Three {{ n }}.", n=3) == ["Three 3."]
