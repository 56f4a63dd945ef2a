"""What each rule of the study's triage removes, so that a rule which hits the subject itself is seen."""

from ccaudit_audit import engine
from ccaudit_audit.measures.study.collected import BASELINE, TARGET, query_side_table, terms_of
from ccaudit_audit.stats.too_little import MIN_TO_RANK

# A hit that both tracks drew counts once. The rule '' stands for every hit.
_FIRED = """
    SELECT rule, role, "group", count(*) AS hits, count(*) FILTER (rules = 1) AS only_rule
    FROM (SELECT unnest(list_append(triage_rules, '')) AS rule, len(triage_rules) AS rules, role, "group"
          FROM (SELECT DISTINCT record, term, role, "group", triage_rules FROM hits))
    GROUP BY ALL ORDER BY ALL"""


@engine.register("triage_rules", view="excluded", place=24)
class TriageRules(engine.Measure):
    needs_study = True

    def finish(self, merged: engine.Merged, subject: engine.Subject) -> engine.Findings:
        groups = {term["group"] for term in terms_of(subject)}
        fired = query_side_table(subject, "hits", ["record", "term", "role", "group", "triage_rules"], _FIRED)
        if fired.empty:
            raise engine.NotApplicable
        fired = fired[fired["group"].isin(groups)]
        everything, by_group = fired[fired["rule"] == ""], fired[fired["rule"] != ""].reset_index(drop=True)
        by_group["candidate_hits"] = everything.groupby("group")["hits"].sum().loc[by_group["group"]].array
        by_group["share"] = by_group["hits"] / by_group["candidate_hits"]

        by_rule = by_group.groupby("rule")[["hits", "only_rule"]].sum()
        facts = {"min_hits": MIN_TO_RANK}
        for role in (TARGET, BASELINE):
            facts[f"{role}_hits"] = candidates = int(everything.loc[everything["role"] == role, "hits"].sum())
            removed = by_group[by_group["role"] == role].groupby("rule")["hits"].sum()
            by_rule[f"{role}_hits"] = removed.reindex(by_rule.index, fill_value=0)
            by_rule[f"{role}_share"] = by_rule[f"{role}_hits"] / (candidates or float("nan"))
        by_rule = by_rule.sort_values(["target_hits", "rule"], ascending=[False, True]).reset_index()
        return engine.Findings({"triage_rules": by_rule, "triage_rule_groups": by_group}, facts)
