"""Grow, revise and prune a set of rules, to lower its misfit plus the price of describing it."""

from collections.abc import Iterator

import numpy as np

from evorules.rules.distil.ensemble import Ensemble
from evorules.rules.distil.knobs import K
from evorules.rules.distil.losses import Loss
from evorules.rules.distil.search import Found, Searcher

# An output gets no more rules after this many searches in a row found none worth its price.
_PATIENCE = 2
_TYPICAL_ROWS = 500
_FINE_TOLERANCE = 0.01


class Distiller:
    def __init__(self, loss: Loss, searcher: Searcher, max_rules: int) -> None:
        self._searcher, self._max_rules = searcher, max_rules
        self._outputs = np.arange(loss.n_outputs)
        self._overgrown = int(max_rules * K.over)
        self.n_searches = self._overgrown + max_rules
        """About how many searches it takes to fill the budget of rules."""
        always = searcher.blank(1)
        self.rules = Ensemble(loss, always, searcher.covers_of(always))
        self.rules.refit(self._outputs, _FINE_TOLERANCE)
        self._first_deviance, self._first_dispersion = loss.deviance(), loss.dispersion()
        self._price = 0.0

    def searches(self) -> Iterator[None]:
        """Improve `rules`, pausing after each search."""
        yield from self._grow(self._max_rules)
        yield from self._revise()
        yield from self._grow(self._overgrown)

    def shrinking(self) -> Iterator[Ensemble]:
        """The final rules, and then ever fewer, down to none. Each is fitted anew."""
        self._adapt()
        rules = self.rules
        rules.refit(self._outputs)
        while rules.n_rules > self._max_rules or not self._pays_its_way(rules):
            rules.remove(1 + int(self._worths(rules).argmin()))
        rules.refit(self._outputs, _FINE_TOLERANCE)
        while rules.n_rules:
            yield rules
            rules.remove(1 + int(self._worths(rules).argmin()))
        rules.refit(self._outputs, _FINE_TOLERANCE)
        yield rules

    def _pays_its_way(self, rules: Ensemble) -> bool:
        """Whether each rule is worth its price, and together they explain more than chance."""
        if not rules.n_rules:
            return True
        explained = (self._first_deviance - rules.loss.deviance()) / self._first_dispersion
        by_chance = K.gate * rules.drafts.costs.sum()
        return explained > by_chance and self._worths(rules).min() > 0

    def _worths(self, rules: Ensemble) -> np.ndarray:
        return (rules.stakes.sum(axis=1) - K.final * self._price * rules.costs())[1:]

    def _objective(self, rules: Ensemble) -> float:
        return rules.misfit() + self._price * rules.costs().sum()

    def _adapt(self) -> None:
        """The noisier the residuals, the more a rule must gain, and the more its points shrink."""
        loss = self.rules.loss
        dispersion, size = loss.dispersion(), loss.n_rows / _TYPICAL_ROWS
        # In a large table nearly anything is significant. The price keeps to what also matters.
        self._price = K.price * dispersion * size**K.pow
        self.rules.ridge = loss.ridge * dispersion**K.rpow * min(4 * size, 1)

    def _grow(self, size: int) -> Iterator[None]:
        """Add rules, each for the output whose last rule gained most."""
        gains, misses = np.full(len(self._outputs), np.inf), np.zeros_like(self._outputs)
        self._adapt()
        while self.rules.n_rules < size and misses.min() < _PATIENCE:
            output = np.where(misses < _PATIENCE, gains, -np.inf).argmax(keepdims=True)
            is_stuck = misses[output].item() > 0 or not self.rules.n_rules
            found = self._searcher.new_rule(self.rules, output, self._price, thorough=is_stuck)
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
