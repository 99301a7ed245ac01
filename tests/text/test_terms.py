import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import TfidfVectorizer

from forewarn.features.text.config import TextConfig
from forewarn.features.text.features import TOKENS_COLUMN, text_tables
from forewarn.features.text.terms import TermSelector
from forewarn.models.hybrid.branches import TokenSequences
from forewarn.watchlist.model_file import load_model, save_model
from tests.in_memory import parameters


def frame(texts):
    return pd.DataFrame({"financial__roa__t0": 0.1, TOKENS_COLUMN: pd.Series(texts, dtype=object)})


@pytest.fixture(scope="module")
def corpus():
    """Words of falling frequency that say nothing, and a rare one that marks the events."""
    rng = np.random.default_rng(0)
    chance = 1 / np.arange(1, 301)
    words = rng.choice([f"w{number}" for number in range(300)], (450, 30), p=chance / chance.sum())
    y = np.arange(450) < 30
    return [" ".join(row) + " 逾期" * (at < 12) for at, row in enumerate(words)], y


def test_telling_terms_come_first_and_chance_ones_do_not(corpus):
    texts, y = corpus
    assert TermSelector(max_terms=4).fit(frame(texts), y).terms_ == ["逾期", "w0", "w1", "w2"]


def test_the_weights_are_scikit_learns(corpus, tmp_path):
    texts, y = corpus
    save_model(TermSelector(max_terms=20).fit(frame(texts), y), tmp_path / "terms.skops")
    selector = load_model(tmp_path / "terms.skops")
    theirs = TfidfVectorizer(analyzer=str.split, vocabulary=selector.terms_, sublinear_tf=True)
    ours = selector.transform(frame(texts))[[f"text__{term}__t0" for term in selector.terms_]]
    np.testing.assert_allclose(ours, theirs.fit_transform(texts).toarray(), atol=1e-6)


def test_new_words_are_ignored_and_no_text_is_flagged(corpus):
    selector = TermSelector(max_terms=1).fit(frame(corpus[0]), corpus[1])
    scored = selector.transform(frame(["逾期 unseen", "unseen", None]))
    assert list(scored) == ["financial__roa__t0", "text__逾期__t0", "text__tokens__t0__missing"]
    assert scored.iloc[:, 1:].to_numpy().tolist() == [[1, 0], [0, 0], [0, 1]]
    without = selector.transform(frame([None]).assign(**{TOKENS_COLUMN: np.nan}))
    assert without.iloc[0, 1:].tolist() == [0, 1]


def test_training_rows_without_text_give_no_terms():
    selector = TermSelector().fit(frame([None] * 10), np.arange(10) % 2)
    assert list(selector.transform(frame(["some words"]))) == ["financial__roa__t0"]


def test_a_condensed_corpus_gives_the_same_features(monkeypatch):
    rng = np.random.default_rng(0)
    words = ["loss", "weak", "sales", "strong", "debt", "plant"]
    texts = ["loss sales loss loss", *(" ".join(rng.choice(words, 8)) for _ in range(39))]
    rows = {"firm_id": [f"{n:02}" for n in range(40)], "fiscal_year": 2019, "text": texts}
    documents, y = pd.DataFrame(rows).assign(available_on=pd.Timestamp("2020")), np.arange(40) < 9
    monkeypatch.setattr("forewarn.features.text.features.LARGE_CORPUS", 100)
    whole, condensed = (
        text_tables(documents, "04-30", TextConfig(keep_order=keep))[1]["tokens"]
        for keep in (True, False)
    )
    assert (whole[0], condensed[0]) == (texts[0], "loss ×3 sales")
    tfidf = [TermSelector().fit_transform(frame(tokens), y) for tokens in (whole, condensed)]
    pd.testing.assert_frame_equal(*tfidf, check_exact=True)
    sequences = [TokenSequences(tokens, y, 4, 3).transform(tokens) for tokens in (whole, condensed)]
    assert sequences[0].shape == (40, 3)
    np.testing.assert_array_equal(*sequences)


def test_a_users_own_reader_of_tokens_gets_them_in_order():
    mine = {"estimator": "my_models.Reader", "raw": True, "features": {"sets": ["text"]}}
    assert not parameters().text.keep_order
    assert parameters(models={"mine": mine}).text.keep_order
