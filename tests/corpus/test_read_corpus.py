import inspect

import pytest
from conftest import write_files

from textgain import InputError, read_corpus
from textgain.corpus.formats import FORMATS

ROWS = "label,text\na,salt\nb,goal\na,salt\nb,\n"
SHAPES = {
    "file": ("c.csv", {"c.csv": ROWS + ROWS}),
    "class folders": ("c", {"c/a/1": "salt", "c/a/2": "salt", "c/b/1": "goal", "c/b/2": "", "c/.hidden": ""}),
    "part folder": ("c", {"c/part-00000.csv": ROWS, "c/part-00001.csv": ROWS, "c/_SUCCESS": ""}),
}


@pytest.mark.parametrize("dedupe", [False, True])
@pytest.mark.parametrize("shape", SHAPES)
def test_a_second_pass_gives_the_same_documents_and_notes(tmp_path, shape, dedupe):
    path, files = SHAPES[shape]
    corpus = read_corpus(write_files(tmp_path, files) / path, dedupe=dedupe)

    def one_pass():
        return [(batch.texts, batch.labels) for batch in corpus.batches()], list(corpus.notes)

    assert one_pass() == one_pass()
    assert any("empty document" in note for note in corpus.notes)
    assert any("duplicate" in note for note in corpus.notes) == dedupe


def test_the_parameters_and_the_formats_are_listed():
    assert inspect.signature(read_corpus).parameters["encoding"].default == "utf-8"
    assert ", ".join(FORMATS) in read_corpus.__doc__


@pytest.mark.parametrize(("path", "options"), [(5, {}), ([None], {}), ("c", {"txt": 1}), ("c", {"input_format": "x"})])
def test_bad_arguments_are_refused(path, options):
    with pytest.raises(InputError):
        read_corpus(path, **options)
