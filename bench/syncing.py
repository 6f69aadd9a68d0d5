"""The scenarios of `sync`, `--resume` and `--jobs`."""

import json
import subprocess
import sys
import time
from functools import partial

import workloads
from relay import relay
from setting import MOST_MEGABYTES, Bench, small_enough
from timing import Contender, Run, at_least, at_most, measure, race

SLOW_LINK = 10e6
JOBS = 4


def sync(bench: Bench) -> bool:
    """Syncing, beside a first copy"""
    source, changed = bench.postgresql_events, min(1000, bench.rows)
    kept = bench.source("kept", "")
    report = bench.folder / "report.json"

    def synced(written: int, ends: tuple[str, str] = (source, kept)) -> Run:
        measured = measure([bench.typehop, "sync", *ends, "--table=events", "--json"], printed=report)
        if json.loads(report.read_text())["rows"] != written:
            sys.exit(f"the sync did not write {written} rows")
        return measured

    def scatter() -> None:
        bench.postgresql.sql("kept", f"UPDATE events SET price = price + 1 WHERE id % {bench.rows // changed} = 0")

    def mend() -> Run:
        scatter()
        return synced(changed)

    synced(bench.rows)
    bench.postgresql.sql("kept", "VACUUM ANALYZE events")
    copy = bench.ours(source, bench.into_postgresql())
    idle, mending = Contender("sync, nothing changed", partial(synced, 0)), Contender(f"sync, {changed:,} differ", mend)
    race([copy, idle, mending], bench.repeats)
    with relay(bench.postgresql.port) as counter:
        bench.into_postgresql().clear()
        measure([bench.typehop, "copy", counter.url(source), counter.url(bench.postgresql.url("target"))])
        whole = counter.take_count()
        synced(0, (counter.url(source), counter.url(kept)))
        share = counter.take_count() / whole
    scatter()
    peer = bench.reladiff(kept, changed)
    race([peer], 1)
    verdicts = [
        at_most("unchanged, times a first copy's time", idle.seconds / copy.seconds, 0.6),
        at_most("unchanged, % of a first copy's bytes", share * 100, 1),
        at_most("changed, times a first copy's time", mending.seconds / copy.seconds, 1.6),
        at_least("changed, times as fast as reladiff", peer.seconds / mending.seconds, 6),
        small_enough(idle, mending),
    ]
    return all(verdicts)


def resume(bench: Bench) -> bool:
    """Resuming after a kill at 90%"""
    target = bench.into_postgresql()
    with relay(bench.postgresql.port, SLOW_LINK * 10) as counter:
        command = [bench.typehop, "copy", counter.url(bench.postgresql_events), target.location, "--table=events"]
        target.clear()
        measure(command)
        whole = counter.take_count()
        target.clear()
        with subprocess.Popen([*command, "--resume"], stdout=subprocess.DEVNULL) as doomed:
            while sum(counter.pieces) < whole * 0.9 and doomed.poll() is None:
                time.sleep(0.005)
            doomed.kill()
        counter.take_count()
        race([Contender("the second run", partial(measure, [*command, "--resume"]))], 1)
        share = counter.take_count() / whole
    if target.count_events() != bench.rows:
        sys.exit("the resumed copy lacks rows")
    return at_most("% of the rows' bytes that the second run reads", share * 100, 30)


def jobs(bench: Bench) -> bool:
    """Several jobs, where each connection carries 10 MB a second"""
    target = bench.into_postgresql()
    with relay(bench.postgresql.port, SLOW_LINK) as slow:
        command = [
            bench.typehop,
            "copy",
            slow.url(bench.postgresql_events),
            slow.url(target.location),
            "--table=events",
        ]
        one, several = (bench.copier(f"--jobs {count}", [*command, f"--jobs={count}"], target) for count in [1, JOBS])
        race([one, several], 1)
    is_small = at_most("peak MB a job", several.megabytes / JOBS, MOST_MEGABYTES)
    return at_least("times as fast as one job", one.seconds / several.seconds, 3) & is_small


def large_sync(bench: Bench) -> bool:
    """Syncing ten times the rows, with several jobs and with one"""
    source, kept = bench.source("tenfold", workloads.postgresql_events(bench.rows * 10)), bench.source("kept", "")
    command = [bench.typehop, "sync", source, kept]
    first = Contender(f"the first sync, --jobs {JOBS}", partial(measure, [*command, f"--jobs={JOBS}"]))
    idle, mending = (Contender(name, partial(measure, command)) for name in ["nothing changed", "a tenth differs"])
    race([first, idle], 1)
    bench.postgresql.sql("kept", "UPDATE events SET price = price + 1 WHERE id % 10 = 0")
    race([mending], 1)
    for database in ["tenfold", "kept"]:
        bench.postgresql.renew(database)
    return at_most("peak MB a job", first.megabytes / JOBS, MOST_MEGABYTES) & small_enough(idle, mending)


SCENARIOS = [sync, resume, jobs, large_sync]
