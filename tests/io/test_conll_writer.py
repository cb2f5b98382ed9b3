import numpy as np
import pytest

from sklearn_lssvm.io import Document, read_conll, write_conll

TOKENS = ["Ada", "fed", "her", "cat"]
SPANS = [(0, 0), (2, 2), (2, 3)]


@pytest.fixture
def path(tmp_path):
    return tmp_path / "out.conll"


def fields(document):
    plain = document.name, document.part, document.tokens, document.pos, document.speakers
    return *plain, document.sentences.tolist(), document.mention_labels()


def headers(path):
    return [line for line in path.read_text().splitlines() if line.startswith("#begin")]


def random_document(rng, part):
    n = rng.integers(1, 15)
    words = ["a", "Zoé", "猫", "-", "_", "*", "#", "(1)", "2)", "7", "|"]
    spans = {tuple(sorted(rng.integers(n, size=2).tolist())) for _ in range(rng.integers(1, 12))}
    entities = {}
    for first, last in sorted(spans):
        label = int(rng.integers(3))
        if not any(a < first < b < last and label == k for (a, b), k in entities.items()):
            entities[first, last] = label
    return Document(
        rng.choice(words, n),
        list(entities),
        list(entities.values()),
        name=str(rng.choice(["", "a b", "#é", "12", "(x); part 1"])),
        part=part,
        sentences=np.cumsum([0, *(rng.random(n - 1) < 0.3)]),
        pos=rng.choice(["NN", ",", "verb"], n) if rng.random() < 0.5 else None,
        speakers=rng.choice(["Ann", "Speaker#1"], n) if rng.random() < 0.5 else None,
    )


@pytest.mark.parametrize("name", ["out.conll", "out.conll.gz"])
def test_writing_then_reading_returns_the_same_documents(tmp_path, name):
    rng = np.random.default_rng(0)
    documents = [random_document(rng, part) for part in range(300)]
    write_conll(tmp_path / name, documents)
    assert list(map(fields, read_conll(tmp_path / name))) == list(map(fields, documents))


def test_litbank_survives_writing_and_reading(data_dir, path):
    sources = sorted((data_dir / "clustering" / "litbank" / "conll").iterdir())[:5]
    documents = [document for source in sources for document in read_conll(source)]
    write_conll(path, documents)
    assert list(map(fields, read_conll(path))) == list(map(fields, documents))


@pytest.mark.parametrize(
    ("labels", "written"),
    [
        (np.array([8, 8, 3]), [8, 8, 3]),
        (["b", "b", "a"], [0, 0, 1]),
        ([5, -1, 5], [0, 1, 0]),
        ([2.5, 1.0, 1.0], [0, 1, 1]),
        ([True, False, True], [0, 1, 0]),
    ],
)
def test_predicted_labels_replace_the_documents_own(path, labels, written):
    document = Document(TOKENS, SPANS, [1, 2, 3])
    for arguments in [([document], [labels]), (document, labels)]:
        write_conll(path, *arguments)
        assert read_conll(path)[0].labels.tolist() == written


@pytest.mark.parametrize("header", ["(a); part 0", "(a); ", "a.xml"])
def test_a_header_is_written_as_it_was_read_until_the_name_changes(save, path, header):
    (document,) = read_conll(save(f"#begin document {header}\na 0 0 Ada (1)\n#end document"))
    write_conll(path, document)
    assert headers(path) == [f"#begin document {header}"]
    document.name = "b"
    write_conll(path, document)
    assert headers(path) == ["#begin document (b); part 000"]


def test_documents_that_share_a_name_get_distinct_headers(path):
    write_conll(path, [Document(TOKENS, [], part=part) for part in (None, None, 1)])
    assert headers(path) == [f"#begin document (); part 00{part}" for part in (0, 2, 1)]


def test_tabs_and_newlines_cannot_break_a_record(path):
    tokens = ["a\tb", "\n", "", "New York"]
    write_conll(path, Document(tokens, SPANS, [0, 0, 1], name="x\ty\r\nz", speakers=tokens))
    (document,) = read_conll(path)
    assert document.name == "x y  z"
    assert document.tokens == ["a_b", "_", "_", "New_York"]
    assert document.mentions.tolist() == [list(span) for span in SPANS]


@pytest.mark.parametrize(
    ("documents", "labels", "message"),
    [
        ([], None, "no documents"),
        ([TOKENS], None, r"documents\[0\] must be a Document"),
        ([Document(TOKENS, SPANS)], None, "has no labels"),
        ([Document(TOKENS, SPANS)], [0, 0, 1], "3 entries for 1 documents"),
        ([Document(TOKENS, SPANS, name="a")], [[0, 1]], "'a': .* for 3 mentions"),
        ([Document(TOKENS, [(0, 2), (1, 3)])], [[0, 0]], r"\(0, 2\) and \(1, 3\) cross"),
    ],
)
def test_what_cannot_be_written_leaves_no_file(tmp_path, path, documents, labels, message):
    with pytest.raises(ValueError, match=message):
        write_conll(path, documents, labels)
    assert not list(tmp_path.iterdir())
