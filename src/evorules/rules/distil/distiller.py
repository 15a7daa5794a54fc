"""Grow, revise and prune a set of rules, to lower its misfit plus the price of describing it."""

import math
from collections.abc import Iterator

import numpy as np

from evorules.rules.distil.ensemble import Ensemble
from evorules.rules.distil.search import Found, Searcher
from evorules.rules.distil.shards import Shards

# The price of a nat of description, in deviance, for a table of typical size and dispersion 1.
_PRICE, _TYPICAL_ROWS = 0.9, 500
# Many weak rules of one test each do little harm, unlike many chance combinations of tests.
_FIRST_TEST_REBATE = 0.7
# The most deviance that a search explains by luck, for each nat of the rules that it finds.
_LUCK = 2.0
# Fewer observations than this could not outweigh the full ridge penalty.
_FEW_ROWS = 125
# An output gets no more rules after this many searches in a row found none worth its price.
_PATIENCE = 2
_THOROUGH_SEARCHES = 3
# A limit on rules below this one is tight.
_ROOMY = 20
# A round is quiet if revision gains less than this share of the deviance with no rules.
_WORTH_ANOTHER_ROUND, _MOST_ROUNDS = 0.03, 12
# Tests in a long rule, and the quiet rounds in a row that such rules are given.
_LONG_RULE, _PERSISTENCE = 3.2, 3
_FINE_TOLERANCE = 0.01


class Distiller:
    def __init__(self, loss: Shards, searcher: Searcher, max_rules: int) -> None:
        self._searcher, self._max_rules = searcher, max_rules
        self._outputs = np.arange(loss.n_outputs)
        # Under a tight limit it pays to grow past it, and cut back.
        self._first_size = max(max_rules, min(2 * max_rules, _ROOMY))
        self.n_searches = 2 * self._first_size + max_rules * (self._first_size > max_rules)
        """About how many searches it takes to fill the budget of rules."""
        always = searcher.blank(1)
        self.rules = Ensemble(loss, always, searcher.covers_of(always))
        self.rules.refit(self._outputs, _FINE_TOLERANCE)
        self._first_deviance, self._first_dispersion = loss.deviance(), loss.dispersion()
        self._price, self._thorough_left = 0.0, _THOROUGH_SEARCHES

    def searches(self) -> Iterator[None]:
        """Improve `rules`, pausing after each search."""
        size, n_quiet = self._first_size, 0
        for _ in range(_MOST_ROUNDS):
            yield from self._grow(size)
            before = self._objective(self.rules)
            yield from self._revise()
            gain = before - self._objective(self.rules)
            n_quiet = 0 if gain > _WORTH_ANOTHER_ROUND * self._first_deviance else n_quiet + 1
            was_cut = self.rules.n_rules > self._max_rules
            while self.rules.n_rules > self._max_rules:
                self._remove_weakest(self.rules)
            if n_quiet >= self._quiet_rounds_allowed():
                break
            size = max(size, self._max_rules + min(self._max_rules, _ROOMY) // 2)
        yield from self._revise() if was_cut else self._grow(self._max_rules)

    def _quiet_rounds_allowed(self) -> int:
        """Long rules that fill the limit may be poor guesses at a deeper pattern: persist."""
        rules = self.rules
        n_tests = np.count_nonzero(rules.drafts.costs)
        return _PERSISTENCE if n_tests > _LONG_RULE * self._max_rules else 1

    def shrinking(self) -> Iterator[Ensemble]:
        """The final rules, and then ever fewer, down to none. Each is fitted anew."""
        self._adapt()
        rules = self.rules
        rules.refit(self._outputs)
        while rules.n_rules > self._max_rules or (self._worths(rules) <= 0).any():
            self._remove_weakest(rules)
        rules.refit(self._outputs, _FINE_TOLERANCE)
        while rules.n_rules:
            yield rules
            self._remove_weakest(rules)
        rules.refit(self._outputs, _FINE_TOLERANCE)
        yield rules

    def surplus(self, rules: Ensemble, is_exact: bool) -> float:
        """The deviance that rules explain, beyond what as long a description could in noise."""
        # Only shrinkage keeps rules that get every row right from explaining it all.
        left = 0 if is_exact else rules.loss.deviance()
        explained = (self._first_deviance - left) / self._first_dispersion
        nats = rules.drafts.costs.sum() + rules.output_cost * rules.gives[1:].sum() / 2
        return explained - _LUCK * nats

    def _remove_weakest(self, rules: Ensemble) -> None:
        rules.remove(1 + int(self._worths(rules).argmin()))

    def _worths(self, rules: Ensemble) -> np.ndarray:
        return rules.stakes[1:].sum(axis=1) - self._prices(rules)

    def _objective(self, rules: Ensemble) -> float:
        return rules.misfit() + self._prices(rules).sum()

    def _prices(self, rules: Ensemble) -> np.ndarray:
        costs = rules.drafts.costs[1:]
        first_tests = costs.min(axis=1, where=costs > 0, initial=self._searcher.threshold_cost)
        outputs = rules.output_cost * rules.gives[1:].sum(axis=1)
        return self._price * (costs.sum(axis=1) - _FIRST_TEST_REBATE * first_tests + outputs)

    def _adapt(self) -> None:
        """The noisier the residuals, the more a rule must gain, and the more its points shrink."""
        loss = self.rules.loss
        dispersion = loss.dispersion()
        # In a large table nearly anything is significant. The price keeps to what also matters.
        self._price = _PRICE * dispersion * math.cbrt(loss.n_observations / _TYPICAL_ROWS)
        self.rules.ridge = loss.kind.ridge * dispersion * min(loss.n_observations / _FEW_ROWS, 1)

    def _grow(self, size: int) -> Iterator[None]:
        """Add rules, each for the output whose last rule gained most."""
        gains, misses = np.full(len(self._outputs), np.inf), np.zeros_like(self._outputs)
        self._adapt()
        while self.rules.n_rules < size and misses.min() < _PATIENCE:
            output = np.where(misses < _PATIENCE, gains, -np.inf).argmax(axis=0, keepdims=True)
            # Attributes that only matter together hide from a quick search.
            is_stuck = misses[output].item() > 0 or not self.rules.n_rules
            thorough = is_stuck and self._thorough_left > 0
            self._thorough_left -= thorough
            found = self._searcher.new_rule(self.rules, output, self._price, thorough)
            trial = self._extended(self.rules, found, output)
            gains[output] = gain = self._objective(self.rules) - self._objective(trial)
            misses[output] = 0 if gain > 0 else misses[output] + 1
            if gain > 0:
                self.rules = trial
                if trial.n_rules % len(self._outputs) == 0:
                    self._adapt()
            yield

    def _revise(self) -> Iterator[None]:
        """Take each rule out in turn, and put back the best rule, if any, for the gap."""
        self.rules.refit(self._outputs)
        rule, lowest = 1, self._objective(self.rules)
        for _ in range(self.rules.n_rules):
            before, without = self.rules, self.rules.clone()
            without.remove(rule)
            found = self._searcher.replacement(without, before, rule, self._price)
            leading = np.abs(before.points[rule]).argmax(keepdims=True)
            for option in without, self._extended(without, found, leading):
                if (objective := self._objective(option)) < lowest:
                    self.rules, lowest = option, objective
            # A change moves the later rules up by one.
            rule += self.rules is before
            yield

    def _extended(self, rules: Ensemble, found: Found | None, output: np.ndarray) -> Ensemble:
        if found is None:
            return rules
        extended = rules.clone()
        extended.add(found.draft, found.cover, output)
        extended.widen(extended.n_rules, self._price)
        return extended
