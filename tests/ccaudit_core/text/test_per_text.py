import random

import numpy as np

from ccaudit_core.text.documents import Documents, per_text


def test_a_per_text_function_works_on_each_text_once_whichever_form_of_the_batch_asks():
    seen = []

    @per_text
    def repeated(documents, times):
        seen.extend((text, times) for text in documents.text)
        return [text * times for text in documents.text]

    chance = random.Random(1)
    forms = [Documents.of([f"text {number}" for number in range(30)])]
    for _ in range(40):
        form, times = chance.choice(forms), chance.choice([1, 2])
        subset = form.where(np.array([chance.random() < 0.8 for _ in form.text], np.bool_))
        forms += [subset, subset.with_text([chance.choice([text, text.upper()]) for text in subset.text])]
        asked = chance.choice(forms)
        assert repeated(asked, times) == [text * times for text in asked.text]
    assert len(seen) == len(set(seen))

    seen.clear()
    repeated(Documents.of(["text 1"]), 1)
    assert seen == [("text 1", 1)], "another batch shares nothing"
