"""What every agent must do."""

import pickle
import threading
from _thread import interrupt_main
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium import spaces, wrappers

from evorules import InputError, XCSAgent, ZCSAgent, load, save

both = pytest.mark.parametrize("kind", [XCSAgent, ZCSAgent])


def maze(name="Woods1"):
    return gymnasium.make(f"evorules/{name}-v0")


class Quiz(gymnasium.Env):
    """One step: a random observation, and a reward for giving `answer` of it."""

    def __init__(self, space, answer, n_actions=2, first_action=0):
        self.observation_space, self.answer = space, answer
        self.action_space = spaces.Discrete(n_actions, start=first_action)
        space.seed(0)
        self.questions = [space.sample() for _ in range(50)]

    def reset(self, *, seed=None, options=None):
        self.question = self.questions[seed % len(self.questions)]
        return self.question, {}

    def step(self, action):
        assert self.action_space.contains(action)
        return self.question, float(self.answer(self.question) in (action, None)), True, False, {}


@pytest.mark.parametrize(
    "agent",
    [XCSAgent(), XCSAgent(memory_bits=2, beta=0.5, eta=0.7), ZCSAgent()],
    ids=["xcs", "memory", "zcs"],
)
def test_compiled_stepped_resumed_and_own_loops_agree(agent, tmp_path):
    def fresh():
        return type(agent)(**agent.get_params() | {"random_state": 3})

    env = maze("Maze4")
    expected = fresh().learn(env, 120).export_state()
    assert fresh().learn(gymnasium.Wrapper(env), 120).export_state() == expected

    half = fresh().learn(env, 51)
    save(half, tmp_path / "agent.json")
    for copy in (load(tmp_path / "agent.json"), pickle.loads(pickle.dumps(half)), half):
        assert copy.learn(env, 69).export_state() == expected

    class Recorder(gymnasium.Wrapper):
        def reset(self, *, seed=None, options=None):
            seeds.append(seed)
            return super().reset(seed=seed)

    seeds, own = [], fresh().prepare(env)
    fresh().learn(Recorder(env), 120)
    for number, seed in enumerate(seeds):
        action = own.begin_episode(env.reset(seed=seed)[0], explore=number % 2 == 0)
        while action is not None:
            action = own.step(*env.step(action)[:4])
    assert own.export_state() == expected


@both
def test_acting_and_evaluating_change_nothing(kind):
    env = maze()
    agent = kind(random_state=0).learn(env, 200)
    before, score = agent.export_state(), agent.evaluate(env)
    agent.act(np.full(8, 2))
    agent.policy(env)
    assert agent.evaluate(gymnasium.Wrapper(env)) == score
    assert agent.export_state() == before


def test_tied_actions_are_chosen_equally():
    env = Quiz(spaces.Discrete(1), lambda _: None, n_actions=4)
    agent = XCSAgent(random_state=0).learn(env, 400)
    counts = Counter(agent.act(0) for _ in range(4000))
    assert all(800 <= counts[action] <= 1200 for action in range(4))


@both
def test_misuse_is_explained_and_harmless(kind):
    env, agent, fine = maze(), kind(random_state=0), np.zeros(8, int)
    with pytest.raises(InputError, match="has not met an environment"):
        agent.act(fine)
    agent.prepare(env)
    with pytest.raises(InputError, match="begin_episode"):
        agent.step(fine, 1.0)
    with pytest.raises(InputError, match=r"shape \(8,\)"):
        agent.begin_episode([0, 1])
    agent.begin_episode(fine)
    before = agent.export_state()
    for call, message in [
        (lambda: agent.begin_episode(fine), "still under way"),
        (lambda: agent.learn(env, 1), "still under way"),
        (lambda: agent.step(fine + 3, 0.0), "'north' takes whole numbers from 0 to 2, not 3"),
        (lambda: agent.step("north", 0.0), "does not fit"),
        (lambda: agent.step(fine, float("nan")), "finite"),
        (lambda: agent.step(fine, None), "finite"),
        (lambda: agent.evaluate(gymnasium.make("FrozenLake-v1")), "other observations"),
    ]:
        with pytest.raises(InputError, match=message):
            call()
    assert agent.export_state() == before
    assert agent.step(fine, 1.0, terminated=True) is None
    agent.begin_episode(fine)
    agent.reset()
    assert len(agent.learn(env, 5).learning_curve_) == 6


@pytest.mark.parametrize(
    ("agent", "env", "message"),
    [
        (XCSAgent(), gymnasium.make("Pendulum-v1"), "Discrete action space"),
        (XCSAgent(), "CartPole-v1", "gymnasium.make"),
        (XCSAgent(), Quiz(spaces.Text(3), len), "cannot observe"),
        (XCSAgent(), Quiz(spaces.Discrete(10**6), int), "limit"),
        (XCSAgent(gamma=2), maze(), "gamma"),
        (XCSAgent(beta=0.2, eta=0.8), maze(), "does not converge"),
        (XCSAgent(memory_bits=9), maze(), "memory_bits"),
        (XCSAgent(action_names=["a"]), maze(), "8 different names"),
        (XCSAgent(random_state="abc"), maze(), "random_state"),
        (ZCSAgent(gamma=1), maze(), "gamma"),
        (ZCSAgent(population_size=1), maze(), "population_size"),
    ],
)
def test_bad_settings_are_refused(agent, env, message):
    with pytest.raises(InputError, match=message):
        agent.learn(env, 1)
    assert not hasattr(agent, "population_")


@pytest.mark.parametrize(
    ("space", "answer"),
    [
        (spaces.Discrete(5, start=-2), lambda o: o > 0),
        (spaces.MultiDiscrete([[2, 3], [3, 2]], start=[[0, 5], [0, 0]]), lambda o: o[0, 1] == 6),
        (spaces.MultiBinary(4), lambda o: o[0] ^ o[3]),
        (spaces.Box(0, 9, (2,), np.uint8), lambda o: o[1] > 3),
        (spaces.Box(-np.inf, np.inf, (2,)), lambda o: o[0] > 0),
        (spaces.Tuple([spaces.Discrete(2), spaces.Box(0, np.inf, ())]), lambda o: o[0]),
        (
            spaces.Dict(a=spaces.Box(-1, 1), b=spaces.Tuple([spaces.Discrete(2)])),
            lambda o: o["b"][0],
        ),
    ],
    ids=["discrete", "multi", "binary", "integers", "unbounded", "tuple", "dict"],
)
def test_every_kind_of_observation(space, answer, tmp_path):
    env = Quiz(space, lambda observation: 7 + int(answer(observation)), first_action=7)
    save(XCSAgent(random_state=0).learn(env, 2000), tmp_path / "agent.json")
    agent = load(tmp_path / "agent.json")
    assert agent.evaluate(env).mean_reward >= 0.9
    assert np.mean([agent.act(each) == env.answer(each) for each in env.questions]) >= 0.9


@both
@pytest.mark.parametrize("factor", [2.0**-40, 2.0**40])
def test_the_scale_of_rewards_changes_nothing(kind, factor):
    scaled = wrappers.TransformReward(maze(), lambda reward: reward * factor)
    steps = [kind(random_state=0).learn(env, 400).learning_curve_.steps for env in (maze(), scaled)]
    assert steps[0].tolist() == steps[1].tolist()


@pytest.mark.parametrize(("kind", "most_steps"), [(XCSAgent, 1.75), (ZCSAgent, 4)])
def test_negative_rewards(kind, most_steps):
    env = wrappers.TransformReward(maze(), lambda _: -1)
    assert kind(random_state=0).learn(env, 3000).evaluate(env).mean_steps <= most_steps


@both
def test_an_endless_run_can_be_interrupted(kind):
    env = maze()
    agent = kind(random_state=0).learn(env, 1)
    timer = threading.Timer(0.1, interrupt_main)
    with pytest.raises(KeyboardInterrupt):
        timer.start()
        agent.learn(env, 10**8)
    assert agent.learn(env, 1).evaluate(env).n_episodes == 112


@both
def test_a_tiny_population_keeps_to_its_size(kind):
    agent = kind(population_size=5, random_state=0).learn(maze(), 200)
    assert agent.population_.census.n_copies <= 5


def test_an_environment_without_a_limit_still_ends():
    env = maze().unwrapped
    agent = XCSAgent(random_state=0).prepare(env)
    stuck = wrappers.TransformAction(env, lambda _: 2, env.action_space)
    assert agent.evaluate(stuck, 1).mean_steps == 10_000


def test_learning_stops_at_a_target_or_by_callback():
    env = maze()
    assert len(XCSAgent().learn(env, 10**6, callback=lambda *_: True).learning_curve_) <= 1000
    agent = XCSAgent(random_state=0).learn(env, 5000, target_reward=1000)
    assert len(agent.learning_curve_) < 5000
    assert agent.evaluate(env).mean_reward == 1000


def test_thousands_of_sensors_give_short_rules_and_a_policy():
    class Signals(gymnasium.Env):
        observation_space = gymnasium.spaces.MultiBinary(2000)
        action_space = gymnasium.spaces.Discrete(2)

        def reset(self, *, seed=None, options=None):
            return np.random.default_rng(seed).integers(2, size=2000), {}

        def step(self, action):
            return np.zeros(2000, int), float(action), True, False, {}

    agent = ZCSAgent(random_state=0).learn(Signals(), 20)
    assert 15 < agent.rules_.to_frame()["n_conditions"].mean() < 25
    assert all(len(rule.condition) < 30 for rule in agent.policy(Signals(), 50))


@pytest.mark.parametrize(
    "damage",
    [
        lambda state: state["interface"]["sensors"].update(form=["array", [9]]),
        lambda state: state["interface"].update(moves=["north"]),
        lambda state: state["population"].update(memory_size=1, memory=""),
        lambda state: state.update(payoffs=[1, 0]),
    ],
)
def test_a_state_that_does_not_add_up_is_refused(damage):
    state = XCSAgent(random_state=0).learn(maze(), 20).export_state()
    damage(state)
    with pytest.raises(InputError):
        XCSAgent().restore_state(state)
