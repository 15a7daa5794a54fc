"""Both agents through every Python interface, beside xcsf, in a generated environment.

`python -m benchmarks.speed_agent_interfaces [CASE]...`
"""

import tempfile
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np
import xcsf

import evorules
from benchmarks.cases import chosen_cases
from benchmarks.costs import compare, cost_of

USUAL = {"sensors": 10, "actions": 2, "population": 2_000}
CASES = {
    "usual": {},
    "wide": {"sensors": 5_000},
    "actions": {"actions": 100},
    "small-population": {"population": 400},
    "large-population": {"population": 100_000},
}
N_EPISODES, EPISODE_STEPS, TEST_EPISODES = 1000, 10, 20
# xcsf plays only so many, and its time is scaled up. Its population starts full, as ZCS's does.
XCSF_EPISODES = 10


class Signals(gymnasium.Env):
    """Random bits, of which the first three name the action that pays."""

    def __init__(self, case):
        self.observation_space = gymnasium.spaces.MultiBinary(case["sensors"])
        self.action_space = gymnasium.spaces.Discrete(case["actions"])
        self._signals = np.random.default_rng(0).integers(
            2, size=(997, case["sensors"]), dtype="i1"
        )
        self._paying = (self._signals[:, :3] @ [1, 2, 4] % case["actions"]).tolist()

    def reset(self, *, seed=None, options=None):
        self._place, self._steps_left = (seed or 0) % len(self._signals), EPISODE_STEPS
        return self._signals[self._place], {}

    def step(self, action):
        reward = float(action == self._paying[self._place])
        self._place, self._steps_left = (self._place + 1) % len(self._signals), self._steps_left - 1
        return self._signals[self._place], reward, self._steps_left == 0, False, {}


def own_loop(agent, env):
    action = agent.begin_episode(env.reset()[0])
    while action is not None:
        action = agent.step(*env.step(action)[:4])


def our_costs(name, case):
    _agent_costs(name, USUAL)  # Compile, or load the compiled code, outside the clock.
    return _agent_costs(name, case)


def _agent_costs(name, case):
    env = Signals(case)
    agent = getattr(evorules, name)(population_size=case["population"], random_state=0)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "agent"
        return {
            "learn": cost_of(lambda: agent.prepare(env).learn(env, N_EPISODES)),
            "evaluate": cost_of(agent.evaluate, env, TEST_EPISODES),
            "act": cost_of(agent.act, env.reset()[0], warm=True),
            "policy": cost_of(agent.policy, env, TEST_EPISODES),
            "save": cost_of(evorules.save, agent, path),
            "load": cost_of(evorules.load, path),
            "an episode by `step`": cost_of(own_loop, agent, env),
        }


def xcsf_costs(case):
    env = Signals(case)
    peer = xcsf.XCS(
        x_dim=case["sensors"],
        y_dim=1,
        n_actions=case["actions"],
        omp_num_threads=1,
        random_state=1,
        pop_size=case["population"],
        condition={"type": "ternary", "args": {"bits": 1}},
        action={"type": "integer"},
        prediction={"type": "constant"},
    )

    def play(n_episodes):
        for episode in range(n_episodes):
            observation, is_over = env.reset(seed=episode)[0], False
            peer.init_trial()
            while not is_over:
                peer.init_step()
                action = peer.decision(observation.astype(float), episode % 2 == 0)
                observation, reward, is_over, _, _ = env.step(action)
                peer.update(reward, is_over)
                peer.end_step()
            peer.end_trial()

    with tempfile.TemporaryDirectory() as folder:
        path, state = str(Path(folder) / "agent"), env.reset()[0][None].astype(float)
        return {
            "learn": cost_of(play, XCSF_EPISODES, scale=N_EPISODES / XCSF_EPISODES),
            "act": cost_of(peer.predict, state),
            "save": cost_of(peer.save, path),
            "load": cost_of(peer.load, path),
            "an episode by `step`": cost_of(play, 1),
        }


def main():
    ours = {name: partial(our_costs, name) for name in ("XCSAgent", "ZCSAgent")}
    compare(chosen_cases(USUAL, CASES), ours, {"xcsf": xcsf_costs})


if __name__ == "__main__":
    main()
