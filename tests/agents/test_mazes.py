import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

from evorules import InputError
from evorules.agents.mazes import make_maze, plain_maze
from evorules.data.maze_layouts import LAYOUTS
from evorules.data.mazes import Maze

PUBLISHED_OPTIMA = {
    "Woods1": 27 / 16,
    "Woods2": 486 / 288,
    "Maze4": 3.5,
    "Maze5": 166 / 36,
    "Maze6": 187 / 36,
    "Woods14": 9.5,
    "Maze7": 39 / 9,
    "Woods101": 2.9,
    "Woods101half": 3.1,
    "Woods102": 84 / 26,
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", LAYOUTS)
@pytest.mark.parametrize("sensors", ["cells", "bits"])
def test_mazes_pass_gymnasiums_checker(name, sensors):
    check_env(gymnasium.make(f"evorules/{name}-v0", sensors=sensors).unwrapped)


@pytest.mark.parametrize(("name", "optimum"), PUBLISHED_OPTIMA.items())
def test_optima_are_the_published_ones(name, optimum):
    maze = Maze(LAYOUTS[name])
    assert maze.optimum == pytest.approx(optimum)
    assert maze.needs_memory == (name in list(LAYOUTS)[6:])


def test_movement_senses_and_reward():
    env = make_maze("####\n#.##\n##.#\n#F##", render_mode="ansi")
    observation, _ = env.reset(seed=0)
    assert observation.tolist() == [1, 1, 1, 0, 1, 1, 1, 1]
    assert env.step(0)[1:4] == (0.0, False, False)
    assert env.render() == "####\n#*##\n##.#\n#F##\n"
    assert env.step(3)[0].tolist() == [1, 1, 1, 1, 1, 2, 1, 0]  # between two walls
    assert env.step(5)[1:4] == (1000.0, True, False)
    with pytest.raises(InputError, match="0 to 7"):
        env.step(-1)


def test_edges_wrap_and_bits_follow_wilson():
    env = make_maze(".OF", sensors="bits")
    assert "".join(map(str, env.reset(seed=0)[0])) == "0010101000111111"
    assert env.step(6)[2]
    assert gymnasium.make("evorules/Woods2-v0", sensors="bits").observation_space.n == 24


def test_an_episode_is_cut_short_but_a_long_maze_gets_longer():
    env = gymnasium.make("evorules/Maze4-v0")
    env.reset(seed=0)
    assert [env.step(0)[3] for _ in range(50)] == [False] * 49 + [True]
    assert make_maze("#" + "." * 80 + "F").spec.max_episode_steps == 160


def test_too_much_aliasing_leaves_the_optimum_unknown():
    assert Maze("\n".join(["." * 30] * 29 + ["F" + "." * 29])).optimum is None


@pytest.mark.parametrize(
    ("layout", "message"),
    [
        ("", "line for each row"),
        ("..F\n..", "Row 2 of the maze has 2 cells"),
        (".xF", "'x'"),
        ("..#", "one food"),
        ("#F", "one empty cell"),
        ("#####\n#.#F#\n#####", "row 2, column 2"),
        ("." * 250_001, "limit"),
    ],
    ids=range(7),
)
def test_bad_layouts_are_explained(layout, message):
    with pytest.raises(InputError, match=message):
        make_maze(layout)


def test_only_a_maze_without_users_wrappers_is_compiled():
    env = gymnasium.make("evorules/Maze4-v0")
    assert plain_maze(env) is env.unwrapped
    assert plain_maze(gymnasium.wrappers.TransformReward(env, np.sign)) is None
