"""`ccaudit.lookup`."""

from typing import Unpack

from ccaudit.arguments import audit_settings, execution, takes_options, work_folder
from ccaudit.options.lookup import LookupOptions
from ccaudit_audit.lookup.run import LookupSummary, look_up
from ccaudit_audit.lookup.settings import INTERNET_ARCHIVE, LookupSettings, Resolver
from ccaudit_audit.sources.opening import open_subject
from ccaudit_core.files.storage import PathLike
from ccaudit_core.net.network import require_reachable


@takes_options
def lookup(
    corpus: PathLike, *, resolver: Resolver | None = None, **options: Unpack[LookupOptions]
) -> LookupSummary:
    """Ask when a seeded sample of the corpus's URLs was first archived, and where its hosts are.

    This sends the sampled URLs to the Internet Archive (or to the CDX endpoint `wayback_url`), `rate` a
    minute. Hosts with no recorded address go to DNS, except offline, or to `resolver`: your own function from
    a host to its address, or to None. Answers are kept in the cache as they come. Calling again asks only for
    what is missing, and `datasheet` finds them by itself.
    """
    asking = LookupSettings(
        options["wayback_url"] or INTERNET_ARCHIVE, options["rate"], options["timeout"], resolver
    )
    require_reachable(asking.endpoint, options["offline"])
    subject = open_subject(corpus, audit_settings(options), execution(options), what_if=False)
    return look_up(subject, asking, work_folder(options))
