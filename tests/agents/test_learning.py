"""The updates against plain formulas, and the results that they lead to."""

from types import SimpleNamespace

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces

from evorules import XCSAgent, ZCSAgent
from evorules.systems.register import SET

TEXTBOOK = {"mam": False, "theta_ga": 1e18, "specify_rate": 0, "trace_decay": 0}


def corridor(agent):
    """An agent with three states and only one action."""
    env = SimpleNamespace(observation_space=spaces.Discrete(3), action_space=spaces.Discrete(1))
    return agent.prepare(env)


def per_state(agent, statistic):
    frame = agent.rules_.to_frame()
    return [frame[frame.rule.str.contains(f"= {n} ")][statistic].sum() for n in range(3)]


@pytest.mark.parametrize("trace_decay", [0, 0.6])
@pytest.mark.parametrize("terminated", [True, False])
def test_payoffs_follow_q_learning_and_only_termination_ends_the_future(trace_decay, terminated):
    settings = TEXTBOOK | {"trace_decay": trace_decay, "initial_prediction": 5}
    agent, values = corridor(XCSAgent(beta=0.3, gamma=0.9, **settings)), np.full(3, 5.0)
    for _ in range(4):
        agent.begin_episode(0)
        agent.step(1, -1)
        agent.step(2, 10, terminated=terminated, truncated=True)
        second = 10 + 0.9 * (0 if terminated else values[2])
        first = -1 + 0.9 * ((1 - trace_decay) * values[1] + trace_decay * second)
        values[:2] += 0.3 * (np.array([first, second]) - values[:2])
    assert per_state(agent, "prediction")[:2] == pytest.approx(values[:2])


@pytest.mark.parametrize("gradient", [False, True])
def test_the_two_step_update_gives_the_papers_values(gradient):
    agent = corridor(XCSAgent(beta=0.5, eta=0.7, gradient=gradient, **TEXTBOOK))
    for prediction, error in [(200, 500), (300, 650), (410, 825), (495, 902.5)]:
        agent.begin_episode(0)
        agent.step(0, 1000, terminated=True)
        assert per_state(agent, "prediction")[0] == pytest.approx(prediction)
        assert per_state(agent, "error")[0] == pytest.approx(error)


def test_the_gradient_moves_a_rule_by_its_share_of_fitness():
    env = gymnasium.make("evorules/Woods1-v0")
    agent = XCSAgent(random_state=0).learn(env, 500).set_params(gradient=True, mam=False)
    agent.begin_episode(env.reset(seed=0)[0], explore=False)
    before = agent.population_.rules.copy()
    agent.step(None, -500, terminated=True)
    acted = agent.population_.rules["experience"] > before["experience"]
    old, new = before[acted], agent.population_.rules[acted]
    change = 0.2 * (-500 - old["prediction"]) * old["fitness"] / old["fitness"].sum()
    assert len(old) > 1
    assert new["prediction"] == pytest.approx(old["prediction"] + change)


@pytest.mark.parametrize("terminated", [True, False])
def test_the_bucket_brigade(terminated):
    agent = corridor(ZCSAgent(population_size=30, ga_rate=0, spread=0, random_state=0))
    strengths = per_state(agent, "strength")
    for _ in range(3):
        agent.begin_episode(0)
        agent.step(1, 0)
        agent.step(2, 7, terminated=terminated, truncated=True)
        first, second, third = strengths
        strengths[0] = 0.8 * first + 0.71 * 0.2 * second
        strengths[1] = 0.8 * second + 0.2 * 1000 + (0 if terminated else 0.71 * 0.2 * third)
    assert per_state(agent, "strength") == pytest.approx(strengths)


@pytest.mark.parametrize(("variant", "bit"), [("xcsm", 1), ("xcsmh", 0), ("hybrid", 0)])
def test_memory_is_written_after_a_move_and_cleared_between_episodes(variant, bit):
    agent = corridor(XCSAgent(memory_bits=1, memory_variant=variant, random_state=0))
    agent.begin_episode(0)
    agent.episode_.trail["action"][0] = SET
    agent.step(0, 0)  # The sensation stays the same.
    assert agent.episode_.row[1] - 2 == bit
    agent.reset()
    agent.begin_episode(0)
    assert agent.episode_.row[1] - 2 == 0


def excess_steps(agent, name, n_episodes, n_settling=0):
    env = gymnasium.make(f"evorules/{name}-v0")
    agent.learn(env, n_episodes, n_settling=n_settling)
    return agent.evaluate(env).mean_steps / env.unwrapped.maze.optimum - 1


@pytest.mark.parametrize("name", ["Woods1", "Woods2", "Maze4", "Maze5", "Maze6", "Woods14"])
def test_defaults_solve_the_markov_mazes(name):
    assert excess_steps(XCSAgent(random_state=0), name, 5000) <= 0.05


@pytest.mark.parametrize("name", ["Woods101", "Maze7"])
def test_memory_solves_what_cannot_be_solved_without(name):
    assert excess_steps(XCSAgent(random_state=0), name, 2000) > 0.5
    agent = XCSAgent(memory_bits=1, random_state=0)
    assert excess_steps(agent, name, 10_000, n_settling=1000) <= 0.1
    assert agent.learning_curve_.greedy[-1002:].tolist() == [False] + [True] * 1001

    env, steps = gymnasium.make(f"evorules/{name}-v0"), 0
    for seed in range(n_starts := len(env.unwrapped.maze.starts)):
        agent.reset()
        observation, ends = env.reset(seed=seed)[0], [False]
        while not any(ends):
            observation, _, *ends, _ = env.step(agent.act(observation))
            steps += 1
    assert steps / n_starts <= 1.1 * env.unwrapped.maze.optimum


def test_zcs_learns_woods1():
    env = gymnasium.make("evorules/Woods1-v0")
    assert ZCSAgent(random_state=0).learn(env, 10_000).evaluate(env).mean_steps <= 4


def test_frozen_lake():
    env = gymnasium.make("FrozenLake-v1")
    assert XCSAgent(random_state=0).learn(env, 2500).evaluate(env, 300).mean_reward >= 0.65


def test_cart_pole():
    env = gymnasium.make("CartPole-v1")
    agent = XCSAgent(random_state=0).learn(env, 3000, target_reward=150)
    assert agent.evaluate(env, 20).mean_reward >= 140
    assert "pole_angular_velocity" in str(agent.policy(env, 5, max_rules=5))


def test_the_printed_policy_is_a_policy():
    env = gymnasium.make("evorules/Maze5-v0")
    policy, maze = XCSAgent(random_state=0).learn(env).policy(env), env.unwrapped.maze
    matches = policy.matches(np.array(maze.things, object)[maze.sensations[maze.starts]])
    names = env.metadata["action_names"]
    for cell, matched in zip(maze.starts, matches, strict=True):
        move = names.index(policy.outcomes[matched.argmax()] if matched.any() else policy.default)
        assert maze.distances[maze.moves[cell, move]] == maze.distances[cell] - 1
    assert len(policy) < len(maze.starts)
