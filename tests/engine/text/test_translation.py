import gettext
import json
import re
import sys
from string import Formatter

import pytest

import main
from engine.lessons.lesson import built_in_lessons, read_lesson
from engine.text.translation import _, language, use_language
from scripts.catalogues import TRANSLATED, compiled, forms, po_path, untranslated, updated


@pytest.fixture(scope="module", params=TRANSLATED)
def catalogue(request):
    return updated(request.param)


def pairs(catalogue):
    return [(forms(each.id)[-1], text) for each in catalogue if each.id for text in forms(each.string) if text]


def test_every_text_in_the_source_is_translated_and_none_is_fuzzy(catalogue):
    assert len(catalogue) > 500
    assert [each.id for each in untranslated(catalogue)] == [], "Run scripts/translate, and fill these in."


def test_the_compiled_catalogue_is_up_to_date(catalogue):
    path = po_path(str(catalogue.locale)).with_suffix(".mo")
    assert path.read_bytes() == compiled(catalogue), "Run scripts/translate."
    with path.open("rb") as file:
        translations = gettext.GNUTranslations(file)
    assert translations.ngettext("{count:,} row", "{count:,} rows", 1) not in ("{count:,} row", "{count:,} rows")


def test_translations_keep_the_fields_the_options_and_the_mnemonics(catalogue):
    def parts(text):
        fields = {tuple(field) for _literal, *field in Formatter().parse(text) if field[0] is not None}
        return fields, sorted(re.findall(r"%\(\w+\)\w|%s|--[a-z-]+|&[A-Z]", re.sub("&.", lambda m: m[0].upper(), text)))

    assert [(english, text) for english, text in pairs(catalogue) if parts(english) != parts(text)] == []


def texts_of(lesson):
    steps = (text for step in lesson.step for text in (step.text, step.hint, step.after, *step.choices) if text)
    return [lesson.title, lesson.ending, *steps]


def test_lessons_quote_labels_as_the_window_has_them():
    japanese = dict(pairs(updated("ja")))
    labels = {text.replace("{row}", "8") for text in japanese.values()} | {"users", "views"}
    for lesson in map(read_lesson, built_in_lessons()):
        for text in texts_of(lesson):
            assert set(re.findall("「(.*?)」", text["ja"])) <= labels
            for quoted in set(re.findall("“(.*?)”", text["en"])) & set(japanese):
                assert f"「{japanese[quoted]}」" in text["ja"]


@pytest.mark.parametrize(("setting", "expected"), [("ja_JP.UTF-8", "ja"), ("de_DE.UTF-8", "en"), ("C", "en")])
def test_the_locale_chooses_the_language(monkeypatch, setting, expected):
    monkeypatch.delenv("LANGUAGE")
    monkeypatch.setenv("LC_ALL", setting)
    use_language()
    assert (language(), _("Target")) == (expected, {"ja": "目的変数", "en": "Target"}[expected])


@pytest.fixture
def planefit(japanese_file, monkeypatch, capsys):
    monkeypatch.chdir(japanese_file.parent)

    def run(line, language="ja"):
        monkeypatch.setattr(sys, "argv", ["planefit", *line.split(), "--language", language])
        try:
            main.main()
        except SystemExit as end:
            assert end.code in (0, 2)
        return "".join(capsys.readouterr())

    return run


@pytest.mark.parametrize(
    "line",
    [
        "describe 売上.csv",
        "fit 売上.csv --diagnostics --method adam --compare features",
        "fit 売上.csv --features 気温 曜日 --interactions --errors hc3 --compare degrees --folds loo",
        "fit 売上.csv --penalty lasso --path --no-intercept --weights 客数",
        "fit 売上.csv --log 売上 --method minibatch --steps 20",
        "fit 売上.csv --method batch --alpha 9",
        "fit 売上.csv --target 利益",
        "fit 不在.csv",
    ],
)
def test_the_command_line_answers_in_japanese(planefit, english_in, line):
    printed = planefit(line)
    assert re.search("[ぁ-ん]", printed)
    assert english_in([printed]) == {}


@pytest.mark.parametrize(
    "line", ["-h", "fit -h", "report -h", "describe -h", "fit", "fit 売上.csv --degree 零 --method"]
)
def test_help_and_wrong_usage_are_japanese_but_for_what_is_typed(planefit, english_in, line):
    typed = r"--?[a-z-]+|\{.*?\}|\b[A-Z]+\b|既定: \w+|planefit \w+"
    values = {
        "cv",
        "loo",
        "pdf",
        "momentum",
        "nesterov",
        "utf",
        "cp",
        "zip",
        "xlsx",
        "logistic",
        "linear",
        "newey",
        "poisson",
        "generate",
        "tab",
    }
    printed = planefit(line)
    assert printed.startswith("使い方" if "-h" in line else "planefit fit: エラー")
    assert set(english_in([re.sub(typed, "", printed)])) <= values


def test_json_differs_only_in_its_sentences(planefit):
    def without_sentences(value):
        if isinstance(value, dict):
            return {
                key: without_sentences(item)
                for key, item in value.items()
                if key not in ("message", "reason", "sentence")
            }
        return list(map(without_sentences, value)) if isinstance(value, list) else value

    for line in ("describe 売上.csv --json", "fit 売上.csv --json --diagnostics --method batch"):
        japanese, english = (json.loads(planefit(line, code)) for code in ("ja", "en"))
        assert japanese["problems"] != english["problems"]
        assert without_sentences(japanese) == without_sentences(english)
