"""The pages of a match and of a ranking."""

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from ...envs.config import EnvConfig
from ...envs.results import Outcome
from ...evaluation.analysis import Analysis
from ...evaluation.matches.match import COUNTS, Match
from ...evaluation.matches.rules import rules_of, spelled
from ...evaluation.ratings.leaderboard import ENGINE_TITLES, Leaderboard
from ...evaluation.ratings.nash import best_payoffs
from ...evaluation.ratings.payoffs import worst_opponents
from ...evaluation.ratings.scores import Scores
from .analysis import TITLE, why_it_loses
from .examples import example_links
from .figures import counted
from .markup import Markup, section, table, tag, terms, write_document
from .standings import MEANINGS, heat_map, range_bars


def write_match_page(match: Match, found: Analysis, replays: Path, notes: Sequence[str], path: Path) -> None:
    a, counts, answers = match.a.name, match.outcomes, {}
    if total := match.estimate:
        (low, high), (least, most) = total.interval, total.elo_interval
        answers["Score"] = f"{a} scores {total.score:.3f}, with a 95% interval of {low:.3f} to {high:.3f}."
        answers["Elo"] = f"{total.elo:+.0f}, with a 95% interval of {least:+.0f} to {most:+.0f}."
    conduct = match.conduct(0)
    tally = {name: counts[outcome] for name, outcome in COUNTS.items()}
    tally |= {"forfeits": conduct.forfeits, "the opponent's forfeits": conduct.opponent_forfeits}
    answers["Games"] = ", ".join(f"{name} {count:,}" for name, count in tally.items() if count).capitalize()
    if not match.complete:
        notes = [f"Incomplete: {match.missing + counts[Outcome.FAILED]:,} games have no result.", *notes]
    content = [
        tag("p", f"{counted(len(match), 'game')} on {ENGINE_TITLES[match.config.engine]}", class_="muted"),
        *_notices(notes),
        tag("section", terms(answers, "verdict"), aria_label="Summary"),
        why_it_loses(found, example_links(found, replays, path)),
        _footer(match.config, match.terms.model_dump(mode="json", exclude_none=True)),
    ]
    write_document(path, f"Match: {a} against {match.b.name}", content)


def write_ranking_page(
    scores: Scores,
    board: Leaderboard,
    analyses: Sequence[Analysis],
    replays: Path,
    notes: Sequence[str],
    config: EnvConfig | None,
    path: Path,
) -> None:
    """`config` is None if the games are known only from results tables."""

    def content() -> Iterator[Markup]:
        yield from _notices(notes)
        if board.games:
            payoffs, nash = best_payoffs(scores, board)
            yield _leaderboard(scores, board, dict(zip(payoffs.names, nash.tolist(), strict=True)), analyses)
            yield heat_map(payoffs, nash, set(payoffs.names))
        else:
            yield tag("p", "No game has been played yet.")
        for place, found in enumerate(analyses):
            why = why_it_loses(found, example_links(found, replays, path), f"{TITLE}: {found.name}")
            yield tag("div", why, id=f"player-{place + 1}")
        if config:
            yield _footer(config, {})

    write_document(path, f"Ranking of {counted(len(board), 'player')}", content())


def _leaderboard(
    scores: Scores, board: Leaderboard, nash: Mapping[str, float], analyses: Sequence[Analysis]
) -> Markup:
    worst, bars, rows = worst_opponents(scores), range_bars(board.players, ["c0"] * len(board)), []
    analysed = {found.name: (f"#player-{place + 1}", found) for place, found in enumerate(analyses)}
    for place, (player, bar) in enumerate(zip(board, bars, strict=True), 1):
        why, against = "", worst.get(player.name)
        if player.name in analysed:
            address, found = analysed[player.name]
            said = list(found.loss_kinds)[:1] + [counted(len(found.findings), "finding")] * bool(
                found.findings
            )
            why = tag("a", ", ".join(said) or "details", href=address)
        rows.append(
            [
                str(place),
                player.name
                + f" ({player.spec})" * bool(board.mixed and player.spec)
                + f" (group {player.group})" * (board.groups > 1),
                why,
                bar,
                *(f"{value:.2f}" for value in (player.mu, player.sigma, player.rating)),
                f"{player.games:,}",
                f"{nash[player.name]:.0%}" if nash.get(player.name, 0) >= 0.005 else "",
                f"{against.name} ({against.score:.2f} in {against.games:,})" if against else "",
            ]
        )
    header = ("#", "Player", TITLE, "μ ± 2σ", "μ", "σ", "μ−3σ", "Games", "Nash", "Worst opponent")
    meanings = {term: meaning for term, meaning in MEANINGS.items() if term != "Worst opponent"}
    return section("Leaderboard", board.caption(), terms(meanings, "meanings"), table(header, rows, "board"))


def _notices(notes: Sequence[str]) -> list[Markup]:
    return [tag("div", (tag("div", note) for note in notes), class_="notice")] if notes else []


def _footer(config: EnvConfig, terms: Mapping[str, object]) -> Markup:
    rules = {key: value for key, value in rules_of(config).items() if value is not None}
    return tag("footer", spelled({**terms, **rules}, " · "), class_="muted")
