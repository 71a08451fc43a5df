"""examples/pretrained.py, with the real model."""

import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

sys.path.insert(0, str(Path(__file__).parents[2] / "examples"))

import pretrained
import sentences


@pytest.fixture(scope="module")
def encoder():
    return sentences.Encoder()


def search(db, question):
    return [title for _, title in db.execute(pretrained.SEARCH, {"question": question})]


@pytest.mark.parametrize(
    ("question", "title"),
    [
        ("I want my money back", "ask for a refund"),
        ("too many newsletters", "stop marketing emails"),
        ('I\'ve got a "coupon"; --', "use a voucher code"),
    ],
)
def test_a_question_finds_an_article_that_shares_no_keyword(encoder, question, title):
    assert search(pretrained.open_articles(encoder), question)[0] == title


def test_each_row_and_each_question_is_embedded_once(encoder):
    counting = Mock(wraps=encoder)
    db = pretrained.open_articles(counting)
    assert counting.embed.call_count == len(sentences.ARTICLES)
    assert len(search(db, "late parcel")) == 3
    assert counting.embed.call_count == len(sentences.ARTICLES) + 1


def test_any_value_of_a_text_column_is_accepted(encoder):
    db = pretrained.open_articles(encoder)
    sql = "SELECT vec_dim(minilm(?))"
    values = (None, "", 404, "word " * 5000)
    assert [db.execute(sql, [value]).fetchone()[0] for value in values] == [None, 384, 384, 384]
    assert search(db, None) == []
