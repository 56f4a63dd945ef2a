import json
import shutil

import mlcroissant
import pytest
from huggingface_hub import DatasetCard

from audit.render.card import size_category


def test_the_card_has_the_hubs_fields(sheet):
    card = DatasetCard.load(sheet / "card/README.md")
    assert (card.data.license, card.data.size_categories) == ("cc-by-4.0", ["10K<n<100K"])
    assert "7,654,321 tokens" in card.text


@pytest.mark.parametrize(
    ("documents", "name"), [(999, "n<1K"), (1000, "1K<n<10K"), (364_868_892, "100M<n<1B")]
)
def test_size_categories(documents, name):
    assert size_category(documents) == name


def test_croissant_validates_and_loads_the_corpus(sheet, tmp_path):
    (tmp_path / "a_b.jsonl").write_text(json.dumps({"text": "One page."}) + "\n")
    described = mlcroissant.Dataset(shutil.copy(sheet / "croissant.json", tmp_path))
    assert [creator.name for creator in described.metadata.creators] == ["One", "Two"]
    assert described.metadata.date_published.year == 2025
    assert [list(record.values()) for record in described.records("files_1_records")] == [[b"One page."]]
