"""The commands for what ccaudit keeps on this machine."""

from typing import Annotated, Unpack

import typer
from typer import Argument

import ccaudit
from ccaudit.options.machine import CacheOptions, ResourceOptions
from ccaudit.parameters import Commands

commands = Commands("This machine")


@commands.add("resources --fetch", "resources --check")
def resources(
    names: Annotated[
        list[str] | None, Argument(metavar="[NAME]...", help="Only these resources. Default: all.")
    ] = None,
    **options: Unpack[ResourceOptions],
) -> None:
    """List or fetch the blocklist, models and benchmarks.

    A datasheet fetches them by itself when it first needs them. --check tests the outside services.
    """
    from ccaudit_audit.render.wording import size
    from ccaudit_core.net.checks import ServiceChecks
    from ccaudit_core.net.resources import download_folder

    statuses = ccaudit.resources(names or (), **options)
    if isinstance(statuses, ServiceChecks):
        typer.echo(str(statuses))
        raise typer.Exit(0 if statuses.ok else 1)
    width = max(len(each.name) for each in statuses) + 2
    typer.echo(f"{'Name':{width}}{'State':14}{'Size':>9}  Licence")
    for each in statuses:
        state = "present" if each.path else "missing" if each.can_be_fetched else "not public"
        room = "unknown" if each.megabytes is None else size(round(each.megabytes * 1e6))
        typer.echo(f"{each.name:{width}}{state:14}{room:>9}  {each.licence}")
    typer.echo(f"\nDownloads are kept in {download_folder()}.")
    typer.echo("For a machine with no network, copy that folder and name it in CCAUDIT_RESOURCES.")
    if failures := [each.failure for each in statuses if each.failure]:
        typer.echo("\n".join(f"Error: {failure}" for failure in failures), err=True)
        raise typer.Exit(1)
    if not options["fetch"] and any(each.can_be_fetched and not each.path for each in statuses):
        typer.echo("Download missing ones now with `ccaudit resources --fetch [NAME]...`.")


@commands.add("cache --clear")
def cache(**options: Unpack[CacheOptions]) -> None:
    """Show or free the partial results that runs have stored."""
    print(ccaudit.cache(**options))
