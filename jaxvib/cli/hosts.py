"""The flags that join several processes into one run."""

import argparse

from jaxvib.errors import InputError


def add_host_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("on several hosts (give each the same command, but for --host)")
    group.add_argument("--coordinator", metavar="ADDRESS:PORT", help="where host 0 listens")
    group.add_argument("--hosts", type=int, help="how many there are")
    group.add_argument("--host", type=int, help="this one's number, from 0; host 0 writes the results")


def join_if_asked(args: argparse.Namespace) -> bool:
    """Whether this process is the one that reports."""
    given = args.coordinator, args.hosts, args.host
    if given == (None, None, None):
        return True
    if None in given:
        raise InputError("give --coordinator, --hosts and --host together")

    from jaxvib.training.hosts import join_hosts

    join_hosts(*given)
    return args.host == 0
