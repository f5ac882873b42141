"""`openra-league match`."""

from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ...bridge.errors import EngineError, InputError
from . import options
from .engine import note_missing_art
from .faults import error_json, print_conduct
from .findings import print_breakdowns, print_findings
from .options import check_clock, chosen_rules, given
from .output import Grid, note, print_json, progress, results_only, say

if TYPE_CHECKING:
    from ...evaluation.intervals import Estimate
    from ...evaluation.matches.match import Match

SPRT_GAMES = 5000
TOP_ACTIONS = 6
_PLAYER = "bot:NAME, openra:NAME, champion, a checkpoint, DIR, DIR@NAME, DIR@last or py:module:name."
_FIXED, _TEST = "Fixing the games", "Stopping early"


def match(
    a: Annotated[str, typer.Argument(metavar="A", help=_PLAYER, show_default=False)],
    b: Annotated[str, typer.Argument(metavar="B", help="The opponent.", show_default=False)],
    games: Annotated[
        int | None,
        typer.Option(min=1, help="Rounded up to pairs.", show_default=f"100; {SPRT_GAMES} with --sprt"),
    ] = None,
    maps: options.MapsOption = None,
    stock_rules: options.StockRulesOption = None,
    handicap: Annotated[int, typer.Option(help="OpenRA's lobby handicap on A, in percent.")] = 0,
    greedy: Annotated[bool, typer.Option("--greedy", help="Networks take their likeliest action.")] = False,
    replays: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save each game as a page, and as an .orarep.")
    ] = None,
    report: options.ReportOption = None,
    games_csv: options.GamesCsvOption = None,
    figures: options.FiguresOption = None,
    as_json: options.JsonOption = False,
    engine: options.EngineOption = None,
    seed: options.SeedOption = 0,
    workers: options.WorkersOption = None,
    ray: options.RayOption = None,
    trust: options.TrustOption = None,
    max_ticks: options.MaxTicksOption = None,
    latency: options.LatencyOption = None,
    changes: options.RulesOption = None,
    move_timeout: options.MoveTimeoutOption = None,
    seat: Annotated[int | None, typer.Option(metavar="0|1", help="A's seat.", rich_help_panel=_FIXED)] = None,
    faction: Annotated[
        str | None, typer.Option(metavar="allies|soviet", help="A's faction.", rich_help_panel=_FIXED)
    ] = None,
    opponent_faction: Annotated[
        str | None, typer.Option(metavar="allies|soviet", help="B's faction.", rich_help_panel=_FIXED)
    ] = None,
    goal: Annotated[
        str | None, typer.Option(help="A's goal, such as economy or vehicles=10.", rich_help_panel=_FIXED)
    ] = None,
    opponent_goal: Annotated[str | None, typer.Option(help="B's goal.", rich_help_panel=_FIXED)] = None,
    sprt: Annotated[
        bool,
        typer.Option("--sprt", help="Stop once it is clear whether A is stronger.", rich_help_panel=_TEST),
    ] = False,
    elo0: Annotated[
        float | None,
        typer.Option(help="H0: A leads by at most this.", show_default="0", rich_help_panel=_TEST),
    ] = None,
    elo1: Annotated[
        float | None,
        typer.Option(help="H1: A leads by at least this.", show_default="50", rich_help_panel=_TEST),
    ] = None,
) -> None:
    """Play A against B in pairs of games, and give A's score with a 95% interval, and why it loses."""
    from ...envs.arena import PolicyError
    from ...envs.config import EnvConfig
    from ...evaluation.matches.match import Match
    from ...evaluation.matches.rules import training_notes
    from ...evaluation.outputs import check_output_folder
    from ..compute.backends import open_compute
    from ..players import close_players, load_player

    hypotheses = given(elo0=elo0, elo1=elo1)
    if hypotheses and not sprt:
        raise InputError("--elo0 and --elo1 belong to --sprt")
    if replays:
        check_output_folder(replays, "--replays")
    files = options.wanted_files(report, games_csv, None, figures)
    check_clock(move_timeout, ray)
    config = EnvConfig.parse(
        chosen_rules(
            changes, engine=engine, maps=maps, stock_rules=stock_rules, max_ticks=max_ticks, latency=latency
        )
    )
    with ExitStack() as stack:
        stack.enter_context(results_only())
        players = [load_player(name, greedy, move_timeout, note) for name in (a, b)]
        stack.callback(close_players, players)
        contest = Match(
            players[0],
            players[1],
            **given(games=games or (SPRT_GAMES if sprt else None), sprt=hypotheses if sprt else None),
            **given(seed=seed, handicap=handicap, seat=seat, faction=faction, goal=goal),
            **given(opponent_faction=opponent_faction, opponent_goal=opponent_goal),
        )
        contest.timed = move_timeout is not None
        for line in training_notes(players, config):
            note(line)
        if replays and config.engine == "openra" and not ray:
            note_missing_art()
        if games and games % 2:
            note(f"Games come in pairs, so {contest.terms.games} are played.")
        fault = None
        try:
            with open_compute(workers, ray, note) as compute, compute.executor(config) as executor:
                with progress("games", contest.terms.games) as update:
                    contest.play(executor, replays, lambda now: update(len(now), _standing(now)))
                if files:
                    files.record(contest, executor)
        except PolicyError as error:
            fault = error
            raise
        finally:
            if files and len(contest):  # after printing, whether or not that works
                stack.callback(files.write, contest)
            if as_json and (len(contest) or fault):
                print_json(contest.to_json() | error_json(fault))
            elif len(contest) or fault:
                _print(contest, replays)
    if errors := [game.result.error for game in contest.games if game.result.error]:
        raise EngineError(f"{len(errors)} of {len(contest)} games failed, the first with: {errors[0]}")


def _standing(contest: "Match") -> str:
    if contest.terms.sprt:
        lower, upper = contest.terms.sprt.bounds
        return f"LLR {contest.terms.sprt.llr(contest.pair_counts):+.2f} in ({lower:+.2f}, {upper:+.2f})"
    from ...evaluation.matches.sprt import PAIR_SCORES

    points = sum(count * score for count, score in zip(contest.pair_counts, PAIR_SCORES, strict=True))
    return f"score {points / pairs:.3f}" if (pairs := sum(contest.pair_counts)) else ""


def _print(contest: "Match", replays: Path | None) -> None:
    from ...evaluation.matches.match import COUNTS
    from ...evaluation.ratings.leaderboard import ENGINE_TITLES
    from ...evaluation.versions import spec_name

    terms, counts = contest.terms, contest.outcomes
    handicap = f" (handicap {terms.handicap}%)" * bool(terms.handicap)
    where = ENGINE_TITLES[contest.config.engine]
    mixed = len({spec_name(contest.a), spec_name(contest.b)} - {None}) > 1
    a, b = (each.name + f" ({spec_name(each)})" * mixed for each in (contest.a, contest.b))
    say(f"{a}{handicap} against {b}: {len(contest)} games on {where}")
    if not contest.complete:
        say(f"INCOMPLETE: {contest.missing + counts[COUNTS['failed']]} of {terms.games} games have no result")
    own = contest.conduct(0)
    forfeits = f"  forfeits {own.forfeits}  opponent's forfeits {own.opponent_forfeits}" * contest.timed
    say("  ".join(f"{name} {counts[outcome]}" for name, outcome in COUNTS.items()) + forfeits)
    if total := contest.estimate:
        low, high = total.elo_interval
        say(f"score {total.score:.3f}, 95% interval {_interval(total)}")
        say(f"Elo {total.elo:+.0f}, 95% interval {low:+.0f} to {high:+.0f}")
    if terms.sprt:
        verdict = {
            "H1": f"H1 accepted: {contest.a.name} leads by more than {terms.sprt.elo0:g} Elo",
            "H0": f"H0 accepted: {contest.a.name} leads by less than {terms.sprt.elo1:g} Elo, if at all",
            None: "undecided",
        }[contest.verdict]
        say(f"SPRT {verdict}; {_standing(contest)}")
    if total:
        print_breakdowns(found := contest.analysis())
        _print_play(contest)
        print_findings(found)
    if contest.timed:
        print_conduct([(contest.a.name, own), (contest.b.name, contest.conduct(1))])
    if replays:
        say(f"Replays are in {replays}")


def _print_play(contest: "Match") -> None:
    names, first, second = (contest.a.name, contest.b.name), contest.measures(0), contest.measures(1)
    rows = [
        (name.replace("_", " "), _number(first[name]), _number(second[name]))
        for name in first
        if first[name] is not None or second[name] is not None
    ]
    if not rows:  # every game was forfeited
        return
    say("")
    Grid(("mean per game", *names), rows).print()
    say("")
    for side, name in enumerate(names):
        mix = sorted(contest.action_mix(side).items(), key=lambda item: -item[1])[:TOP_ACTIONS]
        if mix:
            say(f"{name}: " + ", ".join(f"{action} {share:.1%}" for action, share in mix if share))


def _interval(each: "Estimate") -> str:
    return f"{each.interval[0]:.3f} to {each.interval[1]:.3f}"


def _number(value: float | None) -> str:
    return "-" if value is None else f"{value:,.0f}" if abs(value) >= 100 or not value else f"{value:.3f}"
