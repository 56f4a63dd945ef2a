"""The works in references.yaml."""

import re
from importlib.resources import files

import yaml

from ccaudit_audit.measures.included.contamination.known import KNOWN
from ccaudit_audit.render.references import references

TEMPLATES = files("reports_templates")
# Users' theses cite these.
RELEASED_KEYS = """
    banarescu2013 barbaresi2020 barbaresi2021 blodgett2016 broder1997 brown2020 clark2019 cobbe2021
    commoncrawl datatrove dodge2021 efron1981 gebru2021 hamilton2016 hendrycks2021 holm1979 hutto2014 kim2018
    korn1998 ldnoobw lebret2016 li2020 lin2022 lui2012 mantel1959 mohammad2018 monroe2008 narayan2018
    paperno2016 pedregosa2011 penedo2024 petroni2019 rae2021 raffel2020 spacy wang2018 warriner2013
    wilson1927 woodruff1952 zellers2019 zou2008
"""
NEEDED_FIELDS = {
    "article": {"title", "journal", "volume", "pages", "year"},
    "inproceedings": {"title", "booktitle", "year"},
    "misc": {"title"},
}


def test_no_key_or_field_is_given_twice():
    """YAML would keep the later one in silence."""
    root = yaml.compose(TEMPLATES.joinpath("references.yaml").read_bytes(), yaml.BaseLoader)
    for mapping in (root, *(fields for _, fields in root.value)):
        names = [name.value for name, _ in mapping.value]
        assert [name for name in names if names.count(name) > 1] == []


def test_every_key_that_is_cited_or_was_released_exists():
    texts = [path.read_text("utf-8") for path in TEMPLATES.joinpath("sections").parent.rglob("*.j2")]
    cited = set(re.findall(r'cite\("(\w+)"', "".join(texts)))
    assert "dodge2021" in cited
    assert cited | {each.reference for each in KNOWN} | set(RELEASED_KEYS.split()) <= references().keys()


def test_each_work_says_where_to_find_it():
    for work in references().values():
        assert NEEDED_FIELDS[work.kind] <= work.fields.keys(), work.key
        assert work.address or "pages" in work.fields, work.key
